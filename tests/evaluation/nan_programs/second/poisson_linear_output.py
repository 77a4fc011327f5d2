"""Keras's Poisson loss is given negative rates."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
x = rng.normal(size=(16, 3)).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])  # culprit
model.compile("adam", "poisson")  # culprit
history = model.fit(  # culprit
    x, rng.poisson(2, 16), batch_size=8, verbose=0, callbacks=[keras.callbacks.TerminateOnNaN()]
)
result = history.history["loss"]
