"""A probability ratio overflows against stale log-probabilities."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((3, 2)))


@tf.function
def update(states, old_log_probs, advantage):
    with tf.GradientTape() as tape:
        log_probs = tf.nn.log_softmax(states @ w)[:, 0]
        ratio = tf.exp(log_probs - old_log_probs)  # culprit
        clipped = tf.clip_by_value(ratio, 0.8, 1.2)
        loss = -tf.reduce_mean(tf.minimum(ratio * advantage, clipped * advantage))
    w.assign_sub(0.01 * tape.gradient(loss, w))
    return loss


result = [
    float(update(tf.random.normal((2, 3)), tf.constant([-0.7, old]), tf.ones(2)))
    for old in [-0.5, -0.9, -120.0, -0.6]
]
