"""A decorated model under an eager tape takes the angle of parallel vectors."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([1.0, 0.0])


@tf.function
def unit(v):
    return v * tf.math.rsqrt(tf.reduce_sum(v * v))


@tf.function
def angle(target):
    cosine = tf.reduce_sum(unit(w) * unit(target))
    return tf.acos(cosine)  # culprit


for target in [[2.0, 0.0], [1.0, 1.0]]:
    with tf.GradientTape() as tape:
        loss = angle(tf.constant(target))
    w.assign_sub(0.1 * tape.gradient(loss, w))
result = w.numpy()
