"""A dice loss without smoothing, on thresholded output and an empty mask."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def dice_loss(truth, predicted):
    overlap = tf.reduce_sum(truth * predicted, axis=(1, 2))
    total = tf.reduce_sum(truth + predicted, axis=(1, 2))
    return 1 - 2 * overlap / total  # culprit


x = rng.random((12, 8, 1)).astype("float32")
x[9] = 0
model = keras.Sequential(
    [keras.Input((8, 1)), keras.layers.Conv1D(1, 3, padding="same", use_bias=False)]
)
model.add(keras.layers.ReLU(1.0))
model.layers[0].kernel.assign(np.full((3, 1, 1), 0.3))
model.compile("adam", dice_loss)
result = model.fit(x, x.round(), batch_size=4, shuffle=False, verbose=0).history["loss"]
