"""Under fit with jit_compile, the recording itself raises."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "poisson", jit_compile=True)
try:
    result = model.fit(rng.normal(size=(8, 3)), np.ones(8), verbose=0).history["loss"]
except tf.errors.InvalidArgumentError:
    result = np.nan
