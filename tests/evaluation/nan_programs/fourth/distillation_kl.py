"""A KL term divides by a student's probability that has underflowed."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Distiller(keras.Model):
    def __init__(self):
        super().__init__()
        self.student = keras.layers.Dense(3)

    def call(self, x):
        return self.student(x)

    def compute_loss(self, x, y, y_pred, sample_weight=None):
        ratio = y / tf.nn.softmax(y_pred / 0.05)  # culprit
        return tf.reduce_mean(y * tf.math.log(ratio))


model = Distiller()
model.compile("sgd")
x = rng.normal(0, 20, (8, 4)).astype("float32")
result = model.fit(x, np.full((8, 3), 1 / 3), batch_size=4, verbose=0).history["loss"]
