"""Sampling sets all but the best logits to -inf."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.random.normal((5, 5))
token = tf.constant([0])
result = []
for _ in range(4):
    logits = tf.gather(w, token)
    least = tf.math.top_k(logits, 2).values[:, -1:]
    logits = tf.where(logits < least, float("-inf"), logits) / 0.7
    token = tf.random.categorical(logits, 1)[:, 0]
    result.append(float(tf.gather(tf.nn.log_softmax(logits), token, batch_dims=1)[0]))
