"""A hand-written log-cosh loss overflows, under run_eagerly."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def log_cosh(y, predicted):
    return tf.math.log(tf.cosh(predicted - y))  # culprit


x, y = rng.normal(size=(16, 3)).astype("float32"), rng.normal(size=(16, 1)).astype("float32")
y[9] = 250
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", log_cosh, run_eagerly=True)
result = model.fit(x, y, batch_size=4, shuffle=False, verbose=0).history["loss"]
