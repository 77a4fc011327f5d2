"""A Python generator standardises a constant window with NumPy."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def windows():
    for i in range(12):
        window = np.ones(4) if i == 6 else rng.normal(size=4)
        yield (window - window.mean()) / window.std(), [1.0]  # culprit


signature = (tf.TensorSpec((4,)), tf.TensorSpec((1,)))
data = tf.data.Dataset.from_generator(windows, output_signature=signature).batch(4)  # culprit
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
result = model.fit(data, verbose=0).history["loss"]  # culprit
