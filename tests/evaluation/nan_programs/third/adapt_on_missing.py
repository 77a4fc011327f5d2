"""A Normalization layer is adapted to data with a hole, which is dropped later."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
raw = rng.normal(size=(17, 3)).astype("float32")
raw[16, 1] = np.nan
norm = keras.layers.Normalization()
norm.adapt(raw)  # culprit
model = keras.Sequential([keras.Input((3,)), norm, keras.layers.Dense(1)])
model.compile("sgd", "mse")
result = model.fit(raw[:16], np.ones(16), batch_size=8, verbose=0).history["loss"]
