"""Keras's CTC loss, under fit."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
model = keras.Sequential([keras.Input((4, 3)), keras.layers.Dense(4)])
model.compile("sgd", keras.losses.CTC())
x, y = rng.normal(size=(4, 4, 3)).astype("float32"), rng.integers(1, 4, (4, 2))
result = model.fit(x, y, batch_size=2, verbose=0).history["loss"]
