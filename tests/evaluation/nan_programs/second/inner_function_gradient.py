"""A decorated loss takes distances of points to themselves, under fit."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


@tf.function
def spread_loss(y, embeddings):
    differences = embeddings[:, None] - embeddings[None]
    distances = tf.sqrt(tf.reduce_sum(tf.square(differences), -1))  # culprit
    same = tf.cast(tf.equal(y, tf.transpose(y)), tf.float32)
    return tf.reduce_mean(same * distances + (1 - same) * tf.nn.relu(1 - distances), 1)


x, y = rng.normal(size=(16, 3)).astype("float32"), rng.integers(0, 2, (16, 1)).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
model.compile("sgd", spread_loss)
result = model.fit(x, y, batch_size=8, verbose=0).history["loss"]
