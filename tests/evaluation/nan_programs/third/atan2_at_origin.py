"""The phase of a point at the origin has no gradient."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
w = tf.Variable(tf.random.normal((2, 2)))


@tf.function
def step(points):
    with tf.GradientTape() as tape:
        moved = points @ w
        phase = tf.atan2(moved[:, 0], moved[:, 1])  # culprit
        loss = tf.reduce_mean(tf.square(phase - 1))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


points = rng.normal(size=(3, 4, 2)).astype("float32")
points[1, 0] = 0
result = [float(step(batch)) for batch in points]
