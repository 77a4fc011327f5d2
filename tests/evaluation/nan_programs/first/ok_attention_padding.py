"""Keras's own attention, with padded and causal masks."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
tokens = keras.Input((5,), dtype="int32")
vectors = keras.layers.Embedding(10, 4, mask_zero=True)(tokens)
attended = keras.layers.MultiHeadAttention(1, 4)(vectors, vectors, use_causal_mask=True)
model = keras.Model(tokens, keras.layers.Dense(10)(attended))
model.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
x = rng.integers(1, 10, (8, 5))
x[:, 3:] = 0
result = model.fit(x, x, batch_size=4, verbose=0).history["loss"]
