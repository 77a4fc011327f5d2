"""Inverse class frequencies are taken within a batch that lacks a class."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def balanced(y, logits):
    weights = tf.math.reciprocal(tf.reduce_sum(y, axis=0))  # culprit
    return -tf.reduce_sum(weights * y * tf.nn.log_softmax(logits), axis=1)


labels = np.eye(3)[[0, 1, 2, 0, 1, 2, 2, 0, 1, 1, 0, 0]]
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3)])
model.compile("adagrad", balanced, metrics=["accuracy"])
result = model.fit(rng.normal(size=(12, 3)), labels, 4, shuffle=False, verbose=0).history["loss"]
