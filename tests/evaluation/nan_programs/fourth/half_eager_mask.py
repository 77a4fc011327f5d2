"""An eager float16 mask of -1e9 covers a whole row."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable(tf.random.normal((3, 3), dtype=tf.float16))
result = []
for length in [2, 3, 0]:
    with tf.GradientTape() as tape:
        scores = tf.ones((1, 3), tf.float16) @ w
        scores = tf.where(tf.range(3) < length, scores, -1e9)  # culprit
        loss = 1 - tf.nn.softmax(scores)[0, 0]  # culprit
    w.assign_sub(0.1 * tape.gradient(loss, w))
    result.append(float(loss))
