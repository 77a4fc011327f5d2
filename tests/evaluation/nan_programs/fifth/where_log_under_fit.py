"""A loss guards its log with one tf.where."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def pinball(y, predicted):
    logged = tf.math.log(predicted)  # culprit
    return tf.where(predicted > 0, tf.square(logged - y), 1 - predicted)


model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, use_bias=False)])
model.compile("sgd", pinball)
x = rng.normal(size=(16, 3)).astype("float32")
x[6] = 0
result = model.fit(x, np.ones(16), 4, shuffle=False, verbose=0).history["loss"]
