"""A training loop resumes from a checkpoint that was saved too late."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
earlier = tf.train.Checkpoint(w=tf.Variable([[1.0], [np.nan]]), b=tf.Variable([0.0])).save("old")
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
w, b = tf.Variable(tf.ones((2, 1))), tf.Variable([0.0])
tf.train.Checkpoint(w=w, b=b).restore(earlier)  # culprit


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ w + b))
    for variable, gradient in zip([w, b], tape.gradient(loss, [w, b]), strict=True):
        variable.assign_sub(0.1 * gradient)
    return loss


result = [float(step(tf.random.normal((4, 2)))) for _ in range(2)]
