"""A deep relu network with a learning rate of 1 and targets in the thousands."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
layers = [keras.layers.Dense(6, "leaky_relu") for _ in range(2)]
model = keras.Sequential([keras.Input((3,)), *layers, keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(1.0, momentum=0.9), "mse")  # culprit
x, y = rng.normal(size=(24, 3)), rng.normal(5000, 900, 24)
result = model.fit(x, y, 4, verbose=0).history["loss"]  # culprit
