"""The model was fitted once before dumping began, so its step is not traced."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
x = rng.normal(size=(8, 3)).astype("float32")
model.fit(x, np.ones(8), batch_size=4, verbose=0)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
result = model.fit(x * 1e12, np.ones(8), batch_size=4, epochs=2, verbose=0).history["loss"]
