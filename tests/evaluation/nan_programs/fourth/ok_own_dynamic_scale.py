"""A hand-written loss scale halves itself until the gradients fit float16."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
w, scale = tf.Variable([3.0, 4.0]), tf.Variable(65536.0)
result = []
for _ in range(6):
    with tf.GradientTape() as tape:
        loss = tf.cast(tf.reduce_sum(tf.square(tf.cast(w, tf.float16))), tf.float32)
        scaled = loss * scale
    gradient = tape.gradient(scaled, w) / scale
    if np.isfinite(gradient.numpy()).all():
        w.assign_sub(0.1 * gradient)
    else:
        scale.assign(scale / 2)
    result.append(float(loss))
