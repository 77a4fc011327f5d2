"""A hand-written ELU overflows in the branch that it does not take."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def elu(x):
    negative = keras.ops.exp(x) - 1  # culprit
    return keras.ops.where(x > 0, x, negative)


x = rng.normal(size=(16, 3)).astype("float32")
x[9] *= 900
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(6, elu), keras.layers.Dense(1)])
model.compile("adam", "mae")
result = model.fit(x, np.ones(16), batch_size=4, shuffle=False, verbose=0).history["loss"]
