"""A contrastive loss takes each sample's likeness to itself out with -inf."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Pairs(keras.Model):
    def __init__(self):
        super().__init__()
        self.project = keras.layers.Dense(2)

    def call(self, x):
        return tf.math.l2_normalize(self.project(x), 1)

    def train_step(self, x):
        with tf.GradientTape() as tape:
            z = self(x)
            likeness = tf.linalg.set_diag(tf.matmul(z, z, transpose_b=True), tf.fill([4], -np.inf))
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits([1, 0, 3, 2], likeness / 0.1)
        self.optimizer.apply(tape.gradient(losses, self.weights), self.weights)
        return {"loss": tf.reduce_mean(losses)}


model = Pairs()
model.compile("adam")
result = model.fit(rng.normal(size=(8, 3)), batch_size=4, verbose=0).history["loss"]
