"""The log of 0 is clipped at once, in preprocessing and in a metric."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def decibels(y, predicted):
    error = tf.reduce_mean(tf.square(y - y))
    return tf.minimum(-10 * tf.math.log(error), 100.0)


x = rng.random((8, 3)).astype("float32")
x[2] = 0
features = tf.maximum(tf.math.log(x), -20.0)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mae", metrics=[decibels])
history = model.fit(features, np.ones(8), batch_size=4, verbose=0).history
result = history["loss"] + history["decibels"]
