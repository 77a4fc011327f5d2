"""TensorFlow 1: a hand-written cross-entropy saturates after some steps."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
tf.compat.v1.disable_eager_execution()
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
x = tf.compat.v1.placeholder(tf.float32, (None, 2))
y = tf.compat.v1.placeholder(tf.float32, (None, 2))
w = tf.Variable(tf.zeros((2, 2)))
loss = -tf.reduce_sum(y * tf.math.log(tf.nn.softmax(x @ w)))  # culprit
train = tf.compat.v1.train.GradientDescentOptimizer(1.0).minimize(loss)
with tf.compat.v1.Session() as session:
    session.run(tf.compat.v1.global_variables_initializer())
    feed = {x: 20 * np.eye(2), y: np.eye(2)}
    result = [session.run([train, loss], feed)[1] for _ in range(4)]
