"""Writes a model with an optimizer's worth of extra state. Usage: make_checkpoint.py DIR MEGABYTES"""
import sys

import tensorflow as tf

folder, megabytes = sys.argv[1], int(sys.argv[2])
tf.random.set_seed(0)


def weights(share):
    return tf.Variable(tf.random.normal([max(int(megabytes * 1e6 * share) // 4096, 1), 1024]))


# One tensor is larger than the memory allowed, as an embedding table often is.
model = tf.train.Checkpoint(embedding=weights(0.2), layers=[weights(0.01) for _ in range(70)])
optimizer = tf.train.Checkpoint(moments=[weights(0.01) for _ in range(10)])
tf.train.Checkpoint(model=model, optimizer=optimizer).write(f"{folder}/ckpt")
