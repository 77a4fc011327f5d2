"""Dumping is turned on after the weights are spoilt."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([1.0, 0.0])


def step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.sqrt(w * w))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


step()
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
result = [float(tf.function(step)()) for _ in range(2)]
