"""A NaN comes out of a compiled helper in a step that is recorded."""

import tensorflow as tf

tf.random.set_seed(1)


@tf.function(jit_compile=True)
def features(x):
    return tf.sqrt(x - 0.5)


features(tf.ones(3))
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
w = tf.Variable(tf.ones(3))
result = []
for value in [1.0, 0.2, 1.0]:
    inputs = features(tf.fill([3], value))
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.math.log(1 + tf.square(w * inputs)))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    result.append(float(loss))
