"""A logged ratio is NaN on purpose early on; later the loss takes a bad root."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="CONCISE_HEALTH", circular_buffer_size=-1
)
w = tf.Variable([1.0, 1.0])


@tf.function
def step(x, groups):
    with tf.GradientTape() as tape:
        values = w * x
        variance = tf.reduce_mean(values**2) - 1.5 * tf.reduce_mean(values) ** 2
        loss = tf.sqrt(variance)  # culprit
    w.assign_sub(0.01 * tape.gradient(loss, w))
    counts = tf.math.unsorted_segment_sum(tf.ones(2), groups, 3)
    return loss, tf.math.unsorted_segment_sum(values, groups, 3) / counts


result = []
for row in [[1.0, -1.0], [2.0, -1.0], [1.0, 1.0], [1.0, -2.0]]:
    loss, by_group = step(tf.constant(row), tf.constant([0, 1]))
    result.append(float(loss) + np.nanmean(by_group))
