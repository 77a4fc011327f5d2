"""A hand-written RMS norm squares large activations in float16."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class RmsNorm(keras.layers.Layer):
    def call(self, x):
        power = tf.reduce_mean(tf.square(x), axis=-1, keepdims=True)  # culprit
        return x * tf.sqrt(power) / (power + 1e-3)


keras.mixed_precision.set_global_policy("mixed_float16")
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(4), RmsNorm()])
model.add(keras.layers.Dense(1, dtype="float32"))
model.compile("adam", "mse")
x = rng.normal(size=(16, 4)).astype("float32")
x[9] *= 3000
result = model.fit(x, x[:, :1] * 0, batch_size=4, shuffle=False, verbose=0).history["loss"]
