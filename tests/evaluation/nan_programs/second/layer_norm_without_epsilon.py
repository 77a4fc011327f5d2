"""Keras's layer normalisation, with epsilon 0, meets a row of padding."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
norm = keras.layers.LayerNormalization(epsilon=0.0, name="norm")  # culprit
model = keras.Sequential([keras.Input((4,)), norm, keras.layers.Dense(1)])
model.compile("adam", "mse")
x = rng.normal(size=(16, 4)).astype("float32")
x[11] = 0
history = model.fit(x, np.ones(16), batch_size=4, shuffle=False, verbose=0)  # culprit
result = history.history["loss"]
