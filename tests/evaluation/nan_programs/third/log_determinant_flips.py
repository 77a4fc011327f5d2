"""A flow takes the log of a determinant that is negative."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([[0.0, 1.0], [1.0, 0.2]])


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        volume = tf.math.log(tf.linalg.det(w))  # culprit
        loss = tf.reduce_mean(tf.square(x @ w)) - volume
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


result = [float(step(tf.random.normal((4, 2)))) for _ in range(2)]
