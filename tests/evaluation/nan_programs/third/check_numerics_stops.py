"""An assertion stops the program at a NaN from a Box-Cox transform."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(0.5)


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        transformed = (x**w - 1) / w  # culprit
        loss = tf.debugging.check_numerics(tf.reduce_mean(transformed**2), "loss")
    w.assign_sub(0.01 * tape.gradient(loss, w))
    return loss


try:
    result = [float(step(tf.constant(row))) for row in [[1.0, 2.0], [3.0, -2.0]]]
except tf.errors.InvalidArgumentError:
    result = np.nan
