"""A gradient penalty takes the norm of a gradient that dead units made zero."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
critic = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, "relu"), keras.layers.Dense(1)])
optimizer = keras.optimizers.RMSprop(0.01)


@tf.function
def step(real, fake):
    with tf.GradientTape() as outer:
        mixed = 0.5 * (real + fake)
        with tf.GradientTape() as inner:
            inner.watch(mixed)
            score = critic(mixed)
        slope = tf.sqrt(tf.reduce_sum(inner.gradient(score, mixed) ** 2, axis=1))  # culprit
        loss = tf.reduce_mean(critic(fake) - critic(real)) + tf.reduce_mean((slope - 1) ** 2)
    optimizer.apply(outer.gradient(loss, critic.weights), critic.weights)
    return loss


result = [float(step(*rng.normal(size=(2, 16, 3)).astype("float32"))) for _ in range(3)]
result += [float(np.sum(weight)) for weight in critic.get_weights()]
