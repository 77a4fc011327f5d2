"""An eager loop guards a division with tf.where, and its gradient is NaN."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([1.0, 2.0, 3.0])
for row in [[1.0, 1.0, 2.0], [1.0, 0.0, 2.0]]:
    with tf.GradientTape() as tape:
        x = w * row
        ratio = tf.sin(x) / x  # culprit
        scaled = ratio / 2
        loss = tf.reduce_sum(tf.where(x == 0, 0.5, scaled))
    w.assign_sub(0.1 * tape.gradient(loss, w))
result = w.numpy()
