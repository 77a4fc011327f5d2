"""A contrastive loss exponentiates raw products over a small temperature."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
w = tf.Variable(tf.random.normal((6, 4)))


@tf.function
def step(left, right):
    with tf.GradientTape() as tape:
        similarity = tf.matmul(left @ w, right @ w, transpose_b=True)
        odds = tf.exp(similarity / 0.05)  # culprit
        share = tf.linalg.diag_part(odds) / tf.reduce_sum(odds, axis=1)
        loss = -tf.reduce_mean(tf.math.log(share + 1e-9))
    w.assign_sub(0.01 * tape.gradient(loss, w))
    return loss


views = rng.normal(size=(3, 5, 6)).astype("float32")
result = [float(step(view, view + 0.1)) for view in views]
