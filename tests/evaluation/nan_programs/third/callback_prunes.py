"""A callback rescales weights by their largest, after pruning all of them."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Rescale(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        kernel = self.model.layers[0].kernel
        pruned = tf.where(tf.abs(kernel) > 5, kernel, 0.0)
        kernel.assign(pruned / tf.reduce_max(tf.abs(pruned)))  # culprit


x = rng.normal(size=(8, 3)).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
result = model.fit(x, np.ones(8), epochs=2, verbose=0, callbacks=[Rescale()]).history["loss"]
