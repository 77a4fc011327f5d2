"""Returns are standardised eagerly, and one episode has a single step."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
policy = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
optimizer = keras.optimizers.Adam(0.01)
result = []
for length in [4, 3, 1, 4]:
    states = rng.normal(size=(length, 3)).astype("float32")
    returns = tf.cumsum(tf.ones(length), reverse=True)
    advantage = (returns - tf.reduce_mean(returns)) / tf.math.reduce_std(returns)  # culprit
    with tf.GradientTape() as tape:
        log_probs = tf.nn.log_softmax(policy(states))
        chosen = tf.gather(log_probs, rng.integers(0, 2, length), batch_dims=1)
        loss = -tf.reduce_mean(chosen * advantage)
    gradients = tape.gradient(loss, policy.trainable_variables)
    optimizer.apply(gradients, policy.trainable_variables)
    result.append(float(loss))
