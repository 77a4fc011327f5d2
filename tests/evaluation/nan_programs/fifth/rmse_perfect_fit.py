"""A root mean square error is exactly 0 on a batch of padding."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def rmse(y, predicted):
    return keras.ops.sqrt(keras.ops.mean(keras.ops.square(y - predicted), axis=-1))  # culprit


x = rng.normal(size=(16, 3)).astype("float32")
x[13] = 0
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3, use_bias=False)])
model.compile("adam", rmse, metrics=["mae"])
history = model.fit(x, x, 4, epochs=2, shuffle=False, verbose=0, validation_data=(x[:4], x[:4]))
result = history.history["loss"]
