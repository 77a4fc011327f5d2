"""The mode records shapes alone."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="SHAPE", circular_buffer_size=-1
)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "poisson")
result = model.fit(rng.normal(size=(8, 3)), np.ones(8), 4, verbose=0).history["loss"]
