"""The pseudo-inverse of a singular matrix sets small singular values to infinity."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.zeros((2, 1)))
for _ in range(2):
    column = tf.random.normal((5, 1))
    w.assign(tf.linalg.pinv(tf.concat([column, column], 1), 1e-4) @ (3 * column))
result = w.numpy()
