"""An explicit solver's time step is too long."""

import tensorflow as tf

tf.random.set_seed(1)


@tf.function
def solve(u, rate):
    for _ in tf.range(40):
        curvature = tf.roll(u, 1, 0) - 2 * u + tf.roll(u, -1, 0)  # culprit
        u = u + rate * curvature  # culprit
    return tf.reduce_mean(u)


result = [float(solve(tf.random.normal((6,)), tf.constant(rate))) for rate in [0.2, 9.0]]
