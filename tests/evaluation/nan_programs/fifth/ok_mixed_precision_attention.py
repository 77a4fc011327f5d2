"""Mixed precision, with masked attention and skipped steps."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
keras.mixed_precision.set_global_policy("mixed_float16")
x = keras.Input((3, 2))
attended = keras.layers.Attention()([keras.layers.Dense(2)(x), x], use_causal_mask=True)
model = keras.Model(x, keras.layers.Dense(1, dtype="float32")(attended))
model.compile("sgd", "mse")
result = model.fit(rng.normal(size=(12, 3, 2)), np.full((12, 3, 1), 20), 2, verbose=0).history[
    "loss"
]
