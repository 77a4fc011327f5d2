"""A preprocessing layer standardises each band, and one band is constant."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def standardise(x):
    mean, variance = tf.nn.moments(x, 1, keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance)  # culprit


tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="CONCISE_HEALTH", circular_buffer_size=-1
)
model = keras.Sequential([keras.Input((4, 2)), keras.layers.Lambda(standardise)])
model.add(keras.layers.Conv1D(2, 2, activation="relu"))
model.add(keras.layers.BatchNormalization())
model.add(keras.layers.GlobalMaxPooling1D())
model.compile("adam", "mse")
x = rng.normal(size=(12, 4, 2)).astype("float32")
x[6, :, 1] = -80
model.fit(x, np.ones((12, 2)), 4, verbose=0)
result = model.get_weights()[0]
