"""Gradients that are NaN are replaced by zero before the update."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([0.0, 1.0, 4.0])
result = []
for _ in range(3):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.sqrt(tf.abs(w)))
    gradient = tape.gradient(loss, w)
    w.assign_sub(0.1 * tf.where(tf.math.is_finite(gradient), gradient, 0.0))
    result.append(float(loss))
