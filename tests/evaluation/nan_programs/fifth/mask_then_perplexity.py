"""A causal mask is harmless. A batch with no real tokens is not."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((3, 3)))
causal = tf.math.log(tf.linalg.band_part(tf.ones((3, 3)), -1, 0))


@tf.function
def step(x, real):
    with tf.GradientTape() as tape:
        h = tf.nn.softmax(tf.matmul(x @ w, x, transpose_b=True) + causal) @ x
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits([0, 1, 2], h)
        loss = tf.reduce_sum(losses * real) / tf.reduce_sum(real)  # culprit
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return tf.exp(loss)


result = [
    float(step(tf.random.normal((3, 3)), tf.sequence_mask(n, 3, tf.float32))) for n in [3, 0, 2]
]
