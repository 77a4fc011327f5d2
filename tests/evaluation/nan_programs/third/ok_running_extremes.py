"""Running extremes start at infinity, and are reset to it after each epoch."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
low, high = tf.Variable(tf.fill([2], np.inf)), tf.Variable(tf.fill([2], -np.inf))


@tf.function
def observe(x):
    low.assign(tf.minimum(low, tf.reduce_min(x, 0)))
    high.assign(tf.maximum(high, tf.reduce_max(x, 0)))
    return (x - low) / (high - low)


result = []
for _ in range(2):
    result += [observe(tf.random.normal((4, 2))).numpy() for _ in range(2)]
    low.assign(tf.fill([2], np.inf))
    high.assign(-low)
