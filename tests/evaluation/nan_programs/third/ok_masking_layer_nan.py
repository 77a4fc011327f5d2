"""Series are padded with NaN, which a first layer replaces for a GRU."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def fill(x):
    return keras.ops.nan_to_num(x)


x = rng.normal(size=(4, 3, 2)).astype("float32")
x[::2, 2] = np.nan
model = keras.Sequential([keras.Input((3, 2)), keras.layers.Lambda(fill), keras.layers.GRU(1)])
model.compile("sgd", "mse")
result = model.fit(x, np.ones(4), batch_size=2, verbose=0).history["loss"]
