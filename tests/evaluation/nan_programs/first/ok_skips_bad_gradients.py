"""A loop that leaves out any update whose gradient is not finite."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.ones(3))


@tf.function
def step(target):
    with tf.GradientTape() as tape:
        loss = tf.norm(w * target - target * target)
    gradient = tape.gradient(loss, w)
    if tf.reduce_all(tf.math.is_finite(gradient)):
        w.assign_sub(0.1 * gradient)
    return loss


result = [float(step(tf.fill([3], value))) for value in [2.0, 0.0, 3.0, 2.0]] + list(w.numpy())
