"""Matrix factorisation with sparse updates and a rate that is too high."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
users = tf.Variable(tf.random.normal((4, 2)))
items = tf.Variable(tf.random.normal((4, 2)))
optimizer = keras.optimizers.SGD(3.0)  # culprit


@tf.function
def step(u, i):
    with tf.GradientTape() as tape:
        scores = tf.reduce_sum(tf.gather(users, u) * tf.gather(items, i), 1)  # culprit
        loss = tf.reduce_mean(tf.square(scores - 5))  # culprit
    optimizer.apply(tape.gradient(loss, [users, items]), [users, items])
    return loss


result = [float(step(*rng.integers(0, 4, (2, 6)))) for _ in range(8)]
