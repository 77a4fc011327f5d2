"""A capsule's squashed length has no gradient at a vector of zeros."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Squash(keras.layers.Layer):
    def call(self, x):
        length = tf.norm(x, axis=-1, keepdims=True)  # culprit
        return length / (1 + length)


block = keras.Sequential([keras.layers.Dense(2), Squash()], name="capsule")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3), block, keras.layers.Dense(1)])
model.compile("adam", "mse")
x = rng.normal(size=(16, 3)).astype("float32")
x[0] = 0
result = model.fit(x, np.ones(16), 8, shuffle=False, verbose=0).history["loss"]
