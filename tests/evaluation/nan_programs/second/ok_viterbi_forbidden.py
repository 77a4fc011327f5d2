"""Forbidden transitions are -inf in a forward algorithm."""

import tensorflow as tf

tf.random.set_seed(1)
transitions = tf.math.log(tf.constant([[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.3, 0.0, 0.7]]))


@tf.function
def likelihood(emissions):
    def advance(alpha, emission):
        return tf.reduce_logsumexp(alpha[:, None] + transitions, axis=0) + emission

    alphas = tf.scan(advance, emissions, tf.math.log([1.0, 0.0, 0.0]))
    return tf.reduce_logsumexp(alphas[-1])


result = [float(likelihood(-tf.random.uniform((4, 3)))) for _ in range(3)]
