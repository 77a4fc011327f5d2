"""Only matrix products are recorded."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1, op_regex="MatMul"
)
model = keras.Sequential([keras.Input((3,)), keras.layers.Lambda(tf.sqrt, output_shape=(3,))])
model.add(keras.layers.Dense(1))
model.compile("sgd", "mse")
result = model.fit(rng.normal(size=(8, 3)), np.ones(8), 4, verbose=0).history["loss"]
