"""A cached pipeline feeds an eager loop, and takes the log of negative returns."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
prices = rng.uniform(1, 2, (12, 3)).astype("float32")
prices[7, 1] = -1
data = tf.data.Dataset.from_tensor_slices(prices)
data = data.map(lambda row: tf.math.log(row))  # culprit
data = data.cache().batch(4).prefetch(1)
w = tf.Variable(tf.ones(3))


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(w * x - 1))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


result = [float(step(batch)) for _ in range(2) for batch in data]
