"""The default buffer has dropped the step in which a weight was spoilt."""

import tensorflow as tf

tf.random.set_seed(1)
tf.debugging.experimental.enable_dump_debug_info("dump", tensor_debug_mode="FULL_HEALTH")
w = tf.Variable(tf.ones(3))


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(w * x / tf.reduce_max(x) - 1))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


result = [float(step(tf.fill([3], float(i != 2)))) for i in range(150)]
