"""Flags alone, under fit: a harmless log mask, then a root of a negative number."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Masked(keras.layers.Layer):
    def call(self, x):
        return tf.nn.softmax(x + tf.math.log([1.0, 1.0, 0.0]))


def root_loss(y, predicted):
    return tf.square(tf.sqrt(y) - predicted[:, :1])  # culprit


tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="CURT_HEALTH", circular_buffer_size=-1
)
x, y = rng.normal(size=(16, 3)).astype("float32"), rng.random((16, 1)).astype("float32")
y[10] = -1
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3), Masked()])
model.compile("sgd", root_loss)
result = model.fit(x, y, batch_size=4, shuffle=False, verbose=0).history["loss"]
