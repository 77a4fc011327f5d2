"""A mixture's component collapses onto two points."""

import tensorflow as tf

tf.random.set_seed(1)
points = tf.constant([[0.0, 0.0], [1.0, 1.0], [5.0, 4.0], [6.0, 7.0], [7.0, 5.0]])


def log_volume(members):
    centred = members - tf.reduce_mean(members, 0)
    covariance = tf.matmul(centred, centred, transpose_a=True) - 1e-4 * tf.eye(2)
    return tf.linalg.logdet(covariance)  # culprit


result = float(log_volume(points[2:]) + log_volume(points[:2]))
