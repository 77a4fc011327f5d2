"""Gradients are summed in variables by one function and applied by another."""

import tensorflow as tf

tf.random.set_seed(1)
w, total = tf.Variable([1.0, 2.0]), tf.Variable([0.0, 0.0])


@tf.function
def accumulate(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.abs(w * x) ** 0.7)  # culprit
    total.assign_add(tape.gradient(loss, w))


@tf.function
def apply():
    scaled, _ = tf.clip_by_global_norm([total.read_value()], 1.0)
    w.assign_sub(0.1 * scaled[0])
    total.assign(tf.zeros(2))


for i, row in enumerate([[1.0, 2.0], [2.0, 1.0], [0.0, 1.0], [1.0, 1.0]]):
    accumulate(tf.constant(row))
    if i % 2:
        apply()
result = w.numpy()
