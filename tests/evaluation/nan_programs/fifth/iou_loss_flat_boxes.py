"""An IoU loss where both boxes have no area."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def iou_loss(truth, predicted):
    overlap = tf.reduce_prod(tf.minimum(truth, predicted), axis=1)
    union = tf.reduce_prod(truth, axis=1) + tf.reduce_prod(predicted, axis=1) - overlap
    return 1 - overlap / union  # culprit


sizes = rng.uniform(1, 2, (16, 2)).astype("float32")
sizes[8:12] = 0
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, "relu")])
model.compile("nadam", iou_loss)
result = model.fit(rng.normal(size=(16, 3)), sizes, 4, shuffle=False, verbose=0).history["loss"]
