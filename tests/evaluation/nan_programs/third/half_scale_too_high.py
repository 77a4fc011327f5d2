"""A fixed loss scale overflows float16 gradients, and nothing skips the step."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((3, 1)))


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        predicted = tf.cast(x, tf.float16) @ tf.cast(w, tf.float16)  # culprit
        loss = tf.reduce_mean(tf.square(tf.cast(predicted, tf.float32) - 9))  # culprit
        scaled = loss * 65536  # culprit
    w.assign_sub(0.01 * tape.gradient(scaled, w) / 65536)
    return loss


result = [float(step(tf.random.normal((4, 3)))) for _ in range(3)]
