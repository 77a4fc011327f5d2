"""A VAE on raw pixel values exponentiates its log-variance."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
encoder = keras.Sequential([keras.Input((6,)), keras.layers.Dense(4)])
decoder = keras.Sequential([keras.Input((2,)), keras.layers.Dense(6)])
weights = encoder.weights + decoder.weights
optimizer = keras.optimizers.Adam(clipnorm=1.0)


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        mean, log_variance = tf.split(encoder(x), 2, axis=1)
        code = mean + tf.exp(0.5 * log_variance) * tf.random.normal((8, 2))  # culprit
        kl = tf.reduce_mean(tf.exp(log_variance) + mean**2 - log_variance)  # culprit
        loss = tf.reduce_mean(tf.abs(decoder(code) - x)) + kl
    optimizer.apply(tape.gradient(loss, weights), weights)
    return loss


result = [float(step(rng.uniform(0, 255, (8, 6)).astype("float32"))) for _ in range(3)]
