"""A mixture density underflows at an outlier, and its log is taken."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def mixture_loss(y, parameters):
    means, log_scales, logits = tf.split(parameters, 3, axis=1)
    scales = tf.exp(log_scales)
    density = tf.exp(-0.5 * tf.square((y - means) / scales)) / scales
    return -tf.math.log(tf.reduce_sum(tf.nn.softmax(logits) * density, axis=1))  # culprit


x, y = rng.normal(size=(32, 2)).astype("float32"), rng.normal(size=(32, 1)).astype("float32")
x *= 0.1
y[18] = 400
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(6)])
model.compile("adam", mixture_loss)
result = model.fit(x, y, batch_size=8, shuffle=False, verbose=0).history["loss"]
