"""Two roots in an eager loss, of which the second is at zero."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([[1.0, 2.0], [0.5, 0.5]])
result = []
for _ in range(3):
    with tf.GradientTape() as tape:
        error = tf.sqrt(tf.reduce_mean(tf.square(tf.random.normal((4, 2)) @ w - 1)))
        spread = tf.math.reduce_std(w, axis=1)  # culprit
        size = tf.norm(w)
        loss = error + tf.reduce_sum(spread) + 0.1 * size
    w.assign_sub(0.1 * tape.gradient(loss, w))
    result.append(float(loss))
