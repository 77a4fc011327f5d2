"""A float16 sum over a bright image."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)


@tf.function
def normalise(image):
    total = tf.reduce_sum(image)  # culprit
    mean = total / 1024
    return tf.reduce_mean(tf.abs(image - mean)) / mean


result = [float(normalise(tf.fill((32, 32), np.float16(level)))) for level in [10, 30, 200]]
