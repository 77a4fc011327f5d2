"""A squashed Gaussian policy corrects by log(1 - tanh²), which saturates."""

import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
actor = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
optimizer = keras.optimizers.Adam()


@tf.function
def update(states):
    with tf.GradientTape() as tape:
        raw = actor(states) + 0.1 * tf.random.normal((4, 2))
        action = tf.tanh(raw)
        correction = tf.math.log(1 - action**2)  # culprit
        loss = tf.reduce_mean(-0.2 * correction - action)
    optimizer.apply_gradients(zip(tape.gradient(loss, actor.weights), actor.weights, strict=True))
    return loss


result = [float(update(tf.random.normal((4, 3)) * scale)) for scale in [1, 1, 60, 1]]
