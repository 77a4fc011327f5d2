"""A cosine similarity by hand, where relu has left a row of zeros."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Cosine(keras.layers.Layer):
    def call(self, a, b):
        a = a / tf.norm(a, axis=1, keepdims=True)  # culprit
        b = tf.math.l2_normalize(b, axis=1)
        return tf.reduce_sum(a * b, axis=1, keepdims=True)


left, right = keras.Input((3,)), keras.Input((3,))
tower = keras.layers.Dense(2, "relu")
model = keras.Model([left, right], Cosine()(tower(left), tower(right)))
model.compile("adamw", "mse")
pairs = list(rng.normal(size=(2, 32, 3)).astype("float32"))
result = model.fit(pairs, np.ones(32), batch_size=16, verbose=0).history["loss"]
