"""An eager loop passes over a batch whose loss is NaN."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([1.0, 2.0])
result = []
for row in [[1.0, 2.0], [0.0, 0.0], [2.0, 1.0]]:
    with tf.GradientTape() as tape:
        x = tf.constant(row)
        loss = tf.reduce_sum(tf.square(w * x / tf.reduce_sum(x) - 1))
    if tf.math.is_nan(loss):
        continue
    w.assign_sub(0.1 * tape.gradient(loss, w))
    result.append(float(loss))
