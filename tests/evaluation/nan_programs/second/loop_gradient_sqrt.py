"""A simulation in tf.while_loop differentiates a speed of 0."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
drag = tf.Variable(0.1)


@tf.function
def step(velocity):
    with tf.GradientTape() as tape:
        velocity = velocity * (1 - drag)
        for _ in tf.range(3):
            speed = tf.sqrt(tf.reduce_sum(velocity**2, axis=1, keepdims=True))  # culprit
            velocity = velocity - drag * speed
        loss = tf.sqrt(tf.reduce_sum(tf.square(velocity - 0.2)))
    drag.assign_sub(0.01 * tape.gradient(loss, drag))
    return loss


starts = rng.random((3, 4, 2)).astype("float32")
starts[1, 2] = 0
result = [float(step(start)) for start in starts]
