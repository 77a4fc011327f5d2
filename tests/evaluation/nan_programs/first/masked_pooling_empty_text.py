"""Mean pooling over the tokens of a text that is all padding."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class MeanOfTokens(keras.layers.Layer):
    def call(self, vectors, tokens):
        present = tf.cast(tokens > 0, vectors.dtype)[..., None]
        return tf.reduce_sum(vectors * present, 1) / tf.reduce_sum(present, 1)  # culprit


tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="CONCISE_HEALTH", circular_buffer_size=-1
)
tokens = keras.Input((5,), dtype="int32")
pooled = MeanOfTokens()(keras.layers.Embedding(10, 4)(tokens), tokens)
model = keras.Model(tokens, keras.layers.Dense(2)(pooled))
model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
x = rng.integers(1, 10, (16, 5))
x[10] = 0
result = model.fit(x, x[:, 0] % 2, batch_size=4, shuffle=False, verbose=0).history["loss"]
