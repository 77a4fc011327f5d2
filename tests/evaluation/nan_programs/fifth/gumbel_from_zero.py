"""Gumbel noise is made of a uniform number that rounding has made 1."""

import tensorflow as tf

tf.random.set_seed(1)
logits = tf.Variable(tf.zeros(40))
result = []
for _ in range(3):
    uniform = tf.round(tf.random.uniform((40,), 0.1, 1.0) * 10) / 10
    noise = -tf.math.log(-tf.math.log(uniform))  # culprit
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.nn.softmax(logits + noise) * tf.range(40.0))
    logits.assign_sub(0.1 * tape.gradient(loss, logits))
    result.append(float(loss))
