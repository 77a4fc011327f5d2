"""A PyDataset divides by a count of zero in NumPy."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Rates(keras.utils.PyDataset):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        clicks, views = rng.random((4, 2)), np.full((4, 2), float(index != 2))
        return (clicks / views).astype("float32"), np.ones((4, 1), "float32")  # culprit


model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(3), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(Rates(), shuffle=False, verbose=0).history["loss"]  # culprit
