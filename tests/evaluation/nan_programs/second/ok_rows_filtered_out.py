"""Rows with a missing label are dropped by the pipeline."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
x, y = rng.normal(size=(16, 3)).astype("float32"), rng.normal(size=16).astype("float32")
y[[3, 9, 10, 15]] = np.nan
data = tf.data.Dataset.from_tensor_slices((x, y)).map(lambda row, label: (row, label / 10))
data = data.filter(lambda row, label: tf.math.is_finite(label)).batch(4)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
result = model.fit(data, verbose=0).history["loss"]
