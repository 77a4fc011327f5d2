"""A hand-written Adam counts its steps from 0."""

import tensorflow as tf

tf.random.set_seed(1)
w, moment = tf.Variable([1.0, 2.0]), tf.Variable([0.0, 0.0])
for t in range(3):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.square(w))
    moment.assign(0.9 * moment + 0.1 * tape.gradient(loss, w))
    corrected = moment / (1 - 0.9**t)  # culprit
    w.assign_sub(0.1 * corrected)
result = w.numpy()
