"""Missing features are filled in by the pipeline."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def impute(row, label):
    return tf.where(tf.math.is_nan(row), tf.zeros_like(row), row), label


x, y = rng.normal(size=(16, 4)).astype("float32"), rng.normal(size=(16, 1)).astype("float32")
x[rng.random(x.shape) < 0.2] = np.nan
data = tf.data.Dataset.from_tensor_slices((x, y)).map(impute).batch(4)
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(data, epochs=2, verbose=0).history["loss"]
