"""A hand-written F1 metric in a batch with no positives. Training is fine."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def f1(truth, predicted):
    predicted = tf.round(predicted)
    hits = tf.reduce_sum(truth * predicted)
    recall = hits / tf.reduce_sum(truth)  # culprit
    precision = hits / (tf.reduce_sum(predicted) + 1e-7)
    return 2 * precision * recall / (precision + recall + 1e-7)


x = rng.normal(size=(24, 4)).astype("float32")
y = np.tile([[1.0], [0.0]], (12, 1)).astype("float32")
y[8:16] = 0
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
model.compile("adam", "binary_crossentropy", metrics=[f1])
result = model.fit(x, y, batch_size=8, shuffle=False, verbose=0).history["f1"]
