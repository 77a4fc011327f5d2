"""Illegal actions are masked with -inf, and the entropy multiplies 0 by it."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((3, 4)))


@tf.function
def step(states, legal):
    with tf.GradientTape() as tape:
        logits = tf.where(legal, states @ w, -np.inf)  # culprit
        log_probs = tf.nn.log_softmax(logits)
        entropy = -tf.reduce_sum(tf.exp(log_probs) * log_probs, axis=1)  # culprit
        loss = -tf.reduce_mean(log_probs[:, 0] + 0.01 * entropy)
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


legal = np.ones((3, 2, 4), bool)
legal[1, 0, 3] = False
result = [float(step(tf.random.normal((2, 3)), mask)) for mask in legal]
