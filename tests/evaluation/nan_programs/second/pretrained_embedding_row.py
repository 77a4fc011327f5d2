"""A word without a vector has NaN in the matrix given to set_weights."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
matrix = rng.normal(size=(10, 3)).astype("float32")
matrix[7] = np.nan
embedding = keras.layers.Embedding(10, 3, trainable=False, name="words")
model = keras.Sequential([keras.Input((4,), dtype="int32"), embedding, keras.layers.Flatten()])
model.add(keras.layers.Dense(1))
embedding.set_weights([matrix])  # culprit
model.compile("adam", "mse")
x = rng.integers(0, 7, (16, 4))
x[10, 1] = 7
result = model.fit(x, np.ones(16), batch_size=4, shuffle=False, verbose=0).history["loss"]
