"""A custom loop whose learning rate is far too high."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((4, 1)))
x, y = tf.random.normal((16, 4), stddev=30), tf.random.normal((16, 1))
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_TENSOR", circular_buffer_size=-1
)


@tf.function
def step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ w - y))  # culprit
    w.assign_sub(5.0 * tape.gradient(loss, w))  # culprit
    return loss


result = [float(step()) for _ in range(14)]
