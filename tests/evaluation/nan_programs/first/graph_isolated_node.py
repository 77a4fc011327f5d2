"""A graph convolution is normalised eagerly by the degree of a lone node."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
edges = np.zeros((5, 5), "float32")
edges[[0, 1, 2, 1, 2, 3], [1, 2, 3, 0, 1, 2]] = 1
scale = tf.pow(tf.reduce_sum(edges, axis=1), -0.5)  # culprit
adjacency = scale[:, None] * edges * scale[None, :]
w = tf.Variable(tf.random.normal((3, 2)))


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        logits = adjacency @ x @ w
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits([0, 1, 0, 1, 0], logits)
        loss = tf.reduce_mean(losses)
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


result = [float(step(tf.random.normal((5, 3)))) for _ in range(2)]
