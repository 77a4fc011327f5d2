"""Infinite inverse degrees are set to 0, as graph libraries do."""

import tensorflow as tf

tf.random.set_seed(1)
edges = tf.constant([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]])
w = tf.Variable(tf.ones((3, 1)))
result = []
for _ in range(2):
    with tf.GradientTape() as tape:
        scale = tf.math.rsqrt(tf.reduce_sum(edges, 1, keepdims=True))
        scale = tf.where(tf.math.is_inf(scale), 0.0, scale)
        loss = tf.reduce_sum(tf.square(scale * edges @ w - 2))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    result.append(float(loss))
