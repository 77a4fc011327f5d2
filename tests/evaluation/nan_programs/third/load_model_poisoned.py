"""A whole saved model has NaN in its head."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
old = keras.Sequential(
    [keras.Input((3,)), keras.layers.Dense(2), keras.layers.Dense(1, name="head")]
)
old.get_layer("head").kernel.assign([[np.nan], [1.0]])
old.save("old.keras")
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="CONCISE_HEALTH", circular_buffer_size=-1
)
model = keras.models.load_model("old.keras")  # culprit
result = model.predict(rng.normal(size=(4, 3)), verbose=0)
