"""Triplet mining sets pairs of one class to +inf before taking a minimum."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((3, 2)))


@tf.function
def step(x, labels):
    with tf.GradientTape() as tape:
        points = x @ w
        squared = tf.reduce_sum(tf.square(points[:, None] - points), -1)
        nearest = tf.reduce_min(tf.where(labels[:, None] == labels, np.inf, squared), 1)
        loss = tf.reduce_mean(tf.nn.relu(4 - nearest))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


result = [float(step(tf.random.normal((4, 3)), tf.constant([0, 1, 0, 1]))) for _ in range(3)]
