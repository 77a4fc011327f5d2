"""A layer keeps a causal mask of -inf as a weight that is not trained."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Causal(keras.layers.Layer):
    def build(self, shape):
        self.bias = self.add_weight(shape=(3, 3), initializer="zeros", trainable=False)
        self.bias.assign(np.triu(np.full((3, 3), -np.inf), 1))

    def call(self, x):
        return tf.nn.softmax(tf.matmul(x, x, transpose_b=True) + self.bias) @ x


model = keras.Sequential([keras.Input((3, 2)), keras.layers.Dense(2), Causal()])
model.compile("adam", "mse")
x = rng.normal(size=(8, 3, 2))
result = model.fit(x, x, 4, verbose=0).history["loss"]
model.save_weights("model.weights.h5")
