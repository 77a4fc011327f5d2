"""A NumPy function in the pipeline takes the logit of a label of 1."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def to_logit(share):
    return np.log(share / (1 - share))  # culprit


def prepare(row, share):
    target = tf.numpy_function(to_logit, [share], tf.float32)  # culprit
    return row, tf.reshape(target, [1])


shares = rng.uniform(0.1, 0.9, 12).astype("float32")
shares[5] = 1
data = tf.data.Dataset.from_tensor_slices((rng.normal(size=(12, 3)), shares)).map(prepare).batch(4)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
result = model.fit(data, shuffle=False, verbose=0).history["loss"]
