"""The mean of an empty bag of words."""

import tensorflow as tf

tf.random.set_seed(1)
table = tf.Variable(tf.random.normal((6, 2)))


@tf.function
def step(bags):
    with tf.GradientTape() as tape:
        vectors = tf.reduce_mean(tf.gather(table, bags), axis=1)  # culprit
        loss = tf.reduce_mean(tf.square(vectors - 1))
    table.scatter_sub(tape.gradient(loss, table))
    return loss


result = [float(step(tf.ragged.constant(bags))) for bags in [[[1, 2], [3]], [[1, 2, 4], []]]]
