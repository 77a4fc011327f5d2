"""Missing edges are infinite in a search for shortest paths."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)


@tf.function
def relax(lengths):
    for _ in tf.range(2):
        lengths = tf.reduce_min(lengths[:, :, None] + lengths[None], axis=1)
    return lengths


ring = np.where(np.roll(np.eye(4), 1, 1) > 0, 1.0, np.inf).astype("float32")
np.fill_diagonal(ring, 0)
result = relax(ring).numpy()
