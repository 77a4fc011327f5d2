"""A VAE whose scale head ends in relu, so the KL term takes the log of 0."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Sampler(keras.layers.Layer):
    def call(self, mean, sigma):
        log_variance = tf.math.log(tf.square(sigma))  # culprit
        self.add_loss(0.5 * tf.reduce_mean(tf.square(mean) + tf.square(sigma) - log_variance - 1))
        return mean + sigma * tf.random.normal(tf.shape(mean))


inputs = keras.Input((6,))
code = Sampler()(keras.layers.Dense(2)(inputs), keras.layers.Dense(2, "relu")(inputs))
model = keras.Model(inputs, keras.layers.Dense(6)(code))
model.compile("adam", "mse")
x = rng.normal(size=(24, 6)).astype("float32")
result = model.fit(x, x, batch_size=8, verbose=0).history["loss"]
