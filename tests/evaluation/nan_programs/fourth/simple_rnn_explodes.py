"""A linear RNN with large recurrent weights."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="CONCISE_HEALTH", circular_buffer_size=-1
)
large = keras.initializers.Constant(40.0)  # culprit
rnn = keras.layers.SimpleRNN(2, activation=None, recurrent_initializer=large)  # culprit
model = keras.Sequential([keras.Input((25, 1)), rnn, keras.layers.Dense(1)])
model.compile("sgd", "mae")
result = model.fit(rng.random((2, 25, 1)), np.ones(2), verbose=0).history["loss"]  # culprit
