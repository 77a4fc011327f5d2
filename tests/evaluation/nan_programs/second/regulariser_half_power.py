"""An L1/2 penalty on a bias that starts at zero."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def half_power(weights):
    return 0.01 * tf.reduce_sum(tf.sqrt(tf.abs(weights)))  # culprit


x, y = rng.normal(size=(16, 3)).astype("float32"), rng.normal(size=(16, 1)).astype("float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, bias_regularizer=half_power)])
model.compile("adam", "mse")
result = model.fit(x, y, batch_size=8, verbose=0).history["loss"]
