"""A loss drops missing labels after squaring, which leaves its gradient NaN."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def masked_loss(y, predicted):
    errors = tf.square(y - predicted)  # culprit
    return tf.reduce_mean(tf.where(tf.math.is_nan(y), 0.0, errors))  # culprit


x, y = rng.normal(size=(16, 3)).astype("float32"), rng.normal(size=(16, 2)).astype("float32")
y[[5, 12], 1] = np.nan
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
model.compile("sgd", masked_loss)
result = model.fit(x, y, batch_size=4, shuffle=False, verbose=0).history["loss"]  # culprit
