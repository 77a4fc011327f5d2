"""PSNR is infinite for a blank image, in evaluate() alone."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def psnr(y, predicted):
    return tf.image.psnr(y, predicted, 1.0)  # culprit


model = keras.Sequential([keras.Input((2, 2, 1)), keras.layers.Conv2D(1, 1, use_bias=False)])
model.compile("sgd", "mse", metrics=[psnr])
x = rng.random((8, 2, 2, 1)).astype("float32")
model.fit(x, x, 4, verbose=0)
x[5] = 0
result = model.evaluate(x, x, 4, verbose=0)
