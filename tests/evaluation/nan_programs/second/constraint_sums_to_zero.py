"""A constraint renormalises weights that relu has made all zero."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Simplex(keras.constraints.Constraint):
    def __call__(self, weights):
        weights = tf.nn.relu(weights)
        return weights / tf.reduce_sum(weights)  # culprit


x = rng.uniform(1, 2, (16, 3)).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_constraint=Simplex())])
model.compile(keras.optimizers.SGD(0.5), "mse")
result = model.fit(x, np.full(16, -9.0), batch_size=4, verbose=0).history["loss"]
