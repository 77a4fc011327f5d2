"""A square root is guarded on both sides, and a logged copy is not."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([0.0, 1.0, -2.0])


@tf.function
def step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.where(w > 0, tf.sqrt(tf.where(w > 0, w, 1.0)), 0.0))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss, tf.experimental.numpy.nanmean(tf.sqrt(w))


result = [step() for _ in range(3)]
