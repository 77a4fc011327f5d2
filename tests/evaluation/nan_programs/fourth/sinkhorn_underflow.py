"""Sinkhorn iterations divide by a kernel that has underflowed."""

import tensorflow as tf

tf.random.set_seed(1)


@tf.function
def transport(cost):
    kernel = tf.exp(-cost / 0.01)
    v = tf.ones(3)
    for _ in tf.range(4):
        u = 1 / tf.linalg.matvec(kernel, v)  # culprit
        v = 1 / tf.linalg.matvec(kernel, u, transpose_a=True)
    return tf.reduce_sum(v * tf.reduce_sum(kernel * cost, 0))


result = [float(transport(tf.random.uniform((3, 3), low, low + 0.1))) for low in [0.0, 0.1, 2.0]]
