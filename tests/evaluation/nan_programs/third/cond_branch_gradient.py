"""A penalty that only later steps add is the norm of a vector of zeros."""

import tensorflow as tf

tf.random.set_seed(1)
w, offset = tf.Variable([1.0, 2.0]), tf.Variable([0.0, 0.0])


@tf.function
def step(x, number):
    with tf.GradientTape() as tape:
        loss = tf.sqrt(tf.reduce_sum(tf.square(w - x)))
        if number > 1:
            loss += tf.norm(offset)  # culprit
    gradients = tape.gradient(loss, [w, offset])
    w.assign_sub(0.1 * gradients[0])
    offset.assign_sub(0.1 * gradients[1])
    return loss


result = [float(step(tf.ones(2) * 5, tf.constant(i))) for i in range(4)]
