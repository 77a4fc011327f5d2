"""Gamma augmentation is applied to images that are already centred."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def centre(image, label):
    return image - 0.5, label


def gamma(image, label):
    return image ** tf.random.uniform((), 0.8, 1.2), label  # culprit


images = rng.random((8, 4, 4, 1)).astype("float32")
data = tf.data.Dataset.from_tensor_slices((images, np.arange(8) % 2)).map(centre)
data = data.map(gamma, num_parallel_calls=tf.data.AUTOTUNE).batch(4).repeat()
model = keras.Sequential([keras.Input((4, 4, 1)), keras.layers.Conv2D(2, 3, activation="tanh")])
model.add(keras.layers.GlobalAveragePooling2D())
model.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
result = model.fit(data, steps_per_epoch=3, shuffle=False, verbose=0).history["loss"]
