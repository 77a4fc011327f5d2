"""A SavedModel with a NaN weight is loaded and served."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
old = tf.Module()
old.w = tf.Variable([1.0, np.nan])
old.apply = tf.function(lambda x: x * old.w, input_signature=[tf.TensorSpec((2,))])
tf.saved_model.save(old, "old")
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
model = tf.saved_model.load("old")  # culprit
result = tf.reduce_sum(model.apply(tf.ones(2))).numpy()
