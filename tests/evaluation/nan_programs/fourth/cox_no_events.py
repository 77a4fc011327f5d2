"""A Cox loss divides by the number of events, and a validation batch has none."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def cox_loss(events, risks):
    partial = risks - tf.math.cumulative_logsumexp(risks)
    return -tf.reduce_sum(partial * events) / tf.reduce_sum(events)  # culprit


x, events = rng.normal(size=(16, 3)).astype("float32"), np.tile([[1.0], [0.0]], (8, 1))
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", cox_loss)
stop = keras.callbacks.EarlyStopping(patience=3)
held_out = x[:4], np.zeros((4, 1))
history = model.fit(x, events, 16, 2, verbose=0, callbacks=[stop], validation_data=held_out)
result = history.history["val_loss"]
