"""Depth maps have infinite pixels, which the loss picks out first."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def depth_loss(depth, predicted):
    valid = tf.math.is_finite(depth)
    return tf.reduce_mean(tf.abs(tf.math.log(depth)[valid] - predicted[valid]))


depth = rng.uniform(1, 9, (8, 4)).astype("float32")
depth[:, 0] = np.inf
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(4)])
model.compile("adam", depth_loss)
result = model.fit(rng.normal(size=(8, 3)), depth, 4, verbose=0).history["loss"]
