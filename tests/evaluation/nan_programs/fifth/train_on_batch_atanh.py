"""Targets of exactly 1 go through atanh, with train_on_batch."""

import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
model.compile("rmsprop", "mse")
result = []
for top in [0.9, 0.9, 1.0, 0.9, 0.9]:
    actions = tf.clip_by_value(tf.random.normal((4, 2), stddev=3), -top, top)
    targets = tf.atanh(actions)  # culprit
    result.append(float(model.train_on_batch(tf.random.normal((4, 3)), targets)))
