"""Timestamps in seconds are cast to float16 by the first layer."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
keras.mixed_precision.set_global_policy("mixed_float16")
x = rng.uniform(1e5, 2e5, (16, 2)).astype("float32")
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(3), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(x, np.ones(16), batch_size=8, verbose=0).history["loss"]  # culprit
