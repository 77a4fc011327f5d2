"""The targets have a hole."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
x, y = rng.normal(size=(32, 4)).astype("float32"), rng.normal(size=(32, 1)).astype("float32")
y[20] = np.nan
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(4, "tanh"), keras.layers.Dense(1)])
model.compile("rmsprop", "mae")
result = model.fit(x, y, batch_size=8, shuffle=False, verbose=0).history["loss"]  # culprit
