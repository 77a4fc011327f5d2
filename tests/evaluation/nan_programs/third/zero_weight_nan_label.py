"""Missing labels get a sample weight of 0, and 0 times NaN is NaN."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
x, y = rng.normal(size=(16, 3)).astype("float32"), rng.normal(size=(16, 1)).astype("float32")
y[[5, 12]] = np.nan
weights = np.isfinite(y[:, 0]).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "huber")
history = model.fit(x, y, sample_weight=weights, batch_size=4, verbose=0)  # culprit
result = history.history["loss"]
