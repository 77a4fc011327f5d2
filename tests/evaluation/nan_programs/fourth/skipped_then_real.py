"""A loss scaler skips its first steps. Later the loss takes the log of a negative target."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def log_error(y, predicted):
    return tf.square(tf.math.log1p(y) - predicted)  # culprit


keras.mixed_precision.set_global_policy("mixed_float16")
y = rng.uniform(50, 90, (24, 1)).astype("float32")
y[21] = -3
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", log_error)
result = model.fit(rng.normal(size=(24, 3)), y, 4, shuffle=False, verbose=0).history["loss"]
