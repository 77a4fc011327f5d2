"""Only float32 is recorded, and the fault is in float64."""

import tensorflow as tf

tf.random.set_seed(1)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1, tensor_dtypes=["float32"]
)


@tf.function
def spread(x):
    wide = tf.cast(x, tf.float64)
    return tf.reduce_sum(tf.cast(tf.math.log(wide - 1), tf.float32) * x)


result = [float(spread(tf.constant([value, 3.0]))) for value in [2.0, 0.5]]
