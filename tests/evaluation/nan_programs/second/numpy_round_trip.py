"""Statistics made by TensorFlow go through NumPy, and come back as features."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
raw = rng.normal(size=(16, 3)).astype("float32")
raw[:, 1] = 5
mean, variance = tf.nn.moments(tf.constant(raw), 0)
x = ((raw - mean) / tf.sqrt(variance)).numpy()  # culprit
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
result = model.fit(x, np.ones(16), batch_size=8, verbose=0).history["loss"]
