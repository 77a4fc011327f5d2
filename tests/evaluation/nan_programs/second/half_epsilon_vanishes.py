"""An epsilon of 1e-8 is 0 in float16."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
w = tf.Variable(tf.random.normal((3, 3), dtype=tf.float16))


@tf.function
def embed(x):
    h = tf.nn.relu(x @ w)
    return h / (tf.reduce_sum(h, axis=1, keepdims=True) + 1e-8)  # culprit


batches = rng.normal(size=(3, 4, 3)).astype("float16")
batches[1, 2] = 0
result = [embed(batch).numpy() for batch in batches]
