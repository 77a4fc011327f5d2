"""An eager preprocessing step fills holes with each column's mean."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
raw = rng.normal(size=(12, 3)).astype("float32")
raw[[1, 7], [0, 2]] = np.nan
scaled = tf.constant(raw) * 0.5
missing = tf.math.is_nan(scaled)
means = tf.reduce_sum(tf.where(missing, 0.0, scaled), 0) / tf.reduce_sum(
    1 - tf.cast(missing, "float32"), 0
)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(tf.where(missing, means, scaled), np.ones(12), 4, verbose=0).history["loss"]
