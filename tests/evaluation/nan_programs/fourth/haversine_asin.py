"""A great-circle distance between two points that coincide."""

import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
place = tf.Variable([[0.3, 0.2], [0.5, 1.0]])
optimizer = keras.optimizers.Adam(0.01)
truth = tf.constant([[0.3, 0.2], [0.7, 0.9]])
for _ in range(2):
    with tf.GradientTape() as tape:
        half = tf.sin((place - truth) / 2) ** 2
        chord = half[:, 0] + tf.cos(place[:, 0]) * tf.cos(truth[:, 0]) * half[:, 1]
        root = tf.sqrt(chord)  # culprit
        loss = tf.reduce_mean(2 * tf.asin(root))
    optimizer.apply([tape.gradient(loss, place)], [place])
result = place.numpy()
