"""An entropy uses multiply_no_nan, and the power of a negative base is constant."""

import tensorflow as tf

tf.random.set_seed(1)
w = tf.Variable([0.5, -1.0, 2.0])


@tf.function
def step(target):
    entropy = -tf.reduce_sum(tf.math.multiply_no_nan(tf.math.log(target), target))
    with tf.GradientTape() as tape:
        loss = -tf.reduce_sum(target * tf.nn.log_softmax(w)) - entropy + tf.reduce_sum(w**2.0)
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


result = [float(step(tf.constant([0.0, 0.3, 0.7]))) for _ in range(3)]
