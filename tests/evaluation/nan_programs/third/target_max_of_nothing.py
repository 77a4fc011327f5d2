"""A Q target takes the maximum over no legal actions."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
w = tf.Variable(tf.random.normal((3, 4)))


@tf.function
def step(state, following, legal):
    best = tf.reduce_max(tf.boolean_mask((following @ w)[0], legal))  # culprit
    with tf.GradientTape() as tape:
        loss = tf.square(1 + 0.9 * best - (state @ w)[0, 0])
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


states = rng.normal(size=(5, 1, 3)).astype("float32")
result = [
    float(step(states[i], states[i + 1], np.arange(4) < n)) for i, n in enumerate([2, 0, 3, 1])
]
