"""Under fit, the default buffer keeps only the steps long after the fault."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
tf.debugging.experimental.enable_dump_debug_info("dump", tensor_debug_mode="FULL_HEALTH")
x = rng.normal(size=(80, 3)).astype("float32")
x[2, 1] = np.nan
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(x, np.ones(80), 2, shuffle=False, verbose=0).history["loss"]
