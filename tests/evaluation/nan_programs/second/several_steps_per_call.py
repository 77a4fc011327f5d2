"""A percentage error meets a target of 0, with steps_per_execution."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def relative_error(y, predicted):
    return tf.abs(predicted - y) / y  # culprit


x, y = rng.normal(size=(32, 3)).astype("float32"), rng.uniform(1, 2, (32, 1)).astype("float32")
y[21] = 0
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", relative_error, steps_per_execution=4)
result = model.fit(x, y, batch_size=4, shuffle=False, verbose=0).history["loss"]
