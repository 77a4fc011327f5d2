"""A custom gradient divides by an input that is 0."""

import tensorflow as tf

tf.random.set_seed(1)


@tf.custom_gradient
def smooth_sign(x):
    def gradient(upstream):
        return upstream * tf.tanh(x) / x  # culprit

    return tf.sign(x), gradient


w = tf.Variable([0.5, -0.3, 0.2])


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.square(smooth_sign(w * x) - 0.5))
    w.assign_sub(0.01 * tape.gradient(loss, w))
    return loss


for row in [[1.0, 2.0, 3.0], [1.0, 0.0, 3.0], [2.0, 2.0, 2.0]]:
    step(tf.constant(row))
result = w.numpy()
