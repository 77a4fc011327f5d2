"""Hand-written attention under fit meets a sequence that is all padding."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Attend(keras.layers.Layer):
    def call(self, x):
        present = tf.reduce_any(x != 0, axis=-1)
        scores = tf.where(present, tf.reduce_sum(x, -1), -np.inf)  # culprit
        shares = tf.nn.softmax(scores)  # culprit
        return tf.reduce_sum(shares[..., None] * x, 1)


x = rng.normal(size=(16, 4, 2)).astype("float32")
x[:, 3] = 0
x[9] = 0
model = keras.Sequential([keras.Input((4, 2)), Attend(), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(x, np.ones(16), batch_size=4, shuffle=False, verbose=0).history["loss"]
