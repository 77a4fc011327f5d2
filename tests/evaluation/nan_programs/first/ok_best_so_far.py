"""The best loss starts at infinity, and a beam search pads its scores with -inf."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
best = tf.Variable(np.inf)
w = tf.Variable(tf.random.normal((3, 4)))
result = []
for _ in range(3):
    with tf.GradientTape() as tape:
        log_probs = tf.nn.log_softmax(tf.random.normal((2, 3)) @ w)
        loss = -tf.reduce_mean(log_probs[:, 0])
    w.assign_sub(0.1 * tape.gradient(loss, w))
    best.assign(tf.minimum(best, loss))
    beams = tf.constant([[0.0], [-np.inf]]) + log_probs
    result += [float(best), *tf.math.top_k(tf.reshape(beams, [-1]), 2).values.numpy()]
