"""Adam's epsilon and second moment vanish with pure float16 weights."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
keras.config.set_floatx("float16")
keras.config.set_dtype_policy("float16")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.Adam(epsilon=1e-8), "mse")  # culprit
x = rng.normal(0, 0.001, (8, 3))
result = model.fit(x, np.ones(8), 4, epochs=2, verbose=0).history["loss"]  # culprit
