"""Bessel's correction for a last batch of one spoils only inference."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class RunningNorm(keras.layers.Layer):
    def build(self, shape):
        self.variance = self.add_weight(shape=shape[-1:], initializer="ones", trainable=False)

    def call(self, x, training=False):
        if not training:
            return x * tf.math.rsqrt(self.variance + 1e-3)
        count = tf.cast(tf.shape(x)[0], tf.float32)
        variance = tf.math.reduce_variance(x, 0)
        unbiased = variance * count / (count - 1)  # culprit
        self.variance.assign(0.9 * self.variance + 0.1 * unbiased)
        return x * tf.math.rsqrt(variance + 1e-3)


x, y = rng.normal(size=(17, 3)).astype("float32"), rng.normal(size=(17, 1)).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), RunningNorm()])
model.add(keras.layers.Dense(1))
model.compile("sgd", "mse")
model.fit(x, y, batch_size=8, verbose=0)
result = model.predict(x[:4], verbose=0)
