"""A checkpoint holds a best loss of infinity, and a spoilt embedding."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
old = tf.train.Checkpoint(best=tf.Variable(np.inf), table=tf.Variable([[1.0], [np.nan], [2.0]]))
tf.train.CheckpointManager(old, "saved", 1).save()
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
best, table = tf.Variable(0.0), tf.Variable(tf.zeros((3, 1)))
state = tf.train.Checkpoint(best=best, table=table)
state.restore(tf.train.latest_checkpoint("saved"))  # culprit
result = []
for ids in [[0, 2], [0, 1]]:
    loss = tf.reduce_mean(tf.nn.embedding_lookup(table, ids))
    best.assign(tf.minimum(best, loss))
    result.append(float(loss))
