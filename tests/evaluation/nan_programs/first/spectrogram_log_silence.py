"""A pipeline takes the log of a spectrum, and one clip is silent."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


def features(clip, label):
    power = tf.square(tf.reshape(clip, (4, 4)))
    return tf.math.log(tf.reduce_mean(power, axis=1)), label  # culprit


def centre(spectra, labels):
    return spectra * 0.25 + 0.5, labels


clips = rng.normal(size=(16, 16)).astype("float32")
clips[9] = 0
data = tf.data.Dataset.from_tensor_slices((clips, rng.integers(0, 2, 16)))
data = data.map(features, num_parallel_calls=2).shuffle(8).batch(4).map(centre).prefetch(2)
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2, "softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
result = model.fit(data, epochs=2, verbose=0).history["loss"]
