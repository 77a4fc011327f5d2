"""A cluster loses all its points."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
points = tf.constant(rng.normal(size=(20, 2)), tf.float32)
centres = tf.Variable([[0.0, 1.0], [0.0, -1.0], [40.0, 40.0]])


@tf.function
def update():
    distances = tf.reduce_sum(tf.square(points[:, None] - centres), axis=2)
    nearest = tf.argmin(distances, axis=1)
    sums = tf.math.unsorted_segment_sum(points, nearest, 3)
    counts = tf.math.unsorted_segment_sum(tf.ones_like(points), nearest, 3)
    centres.assign(sums / counts)  # culprit


for _ in range(3):
    update()
result = centres.numpy()
