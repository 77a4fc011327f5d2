"""A physics loss takes the second derivative of x to the power 1.5, at 0."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(1.0)


@tf.function
def step(x):
    with tf.GradientTape() as outer:
        with tf.GradientTape() as second:
            second.watch(x)
            with tf.GradientTape() as first:
                first.watch(x)
                u = w * tf.pow(x, 1.5)  # culprit
            slope = first.gradient(u, x)
        loss = tf.reduce_mean(tf.square(second.gradient(slope, x) - 1))
    w.assign_sub(0.01 * outer.gradient(loss, w))
    return loss


result = [float(step(tf.linspace(0.0, 1.0, 4))) for _ in range(2)]
