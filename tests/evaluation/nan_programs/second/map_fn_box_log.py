"""Box targets take the log of a width of 0, inside map_fn."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.ones(2))


def encode(box):
    return tf.math.log((box[2:] - box[:2]) / 4)  # culprit


@tf.function
def step(boxes):
    targets = tf.map_fn(encode, boxes)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(w - targets))
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


boxes = np.tile(np.float32([0, 0, 3, 5]), (4, 3, 1))
boxes[1, 1, 2] = 0
result = [float(step(batch)) for batch in boxes]
