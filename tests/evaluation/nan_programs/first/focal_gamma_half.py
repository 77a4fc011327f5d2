"""A focal loss with gamma 0.5 meets a probability of exactly 1."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class Model(keras.Model):
    def __init__(self):
        super().__init__()
        self.head = keras.layers.Dense(1, kernel_initializer="ones")

    def call(self, x):
        return self.head(x)

    def train_step(self, data):
        x, y = data
        with tf.GradientTape() as tape:
            signed = (2 * y - 1) * self(x)
            weight = tf.pow(1 - tf.sigmoid(signed), 0.5)  # culprit
            loss = tf.reduce_mean(weight * tf.nn.softplus(-signed))
        self.optimizer.apply(tape.gradient(loss, self.trainable_weights), self.trainable_weights)
        return {"loss": loss}


x = rng.normal(size=(24, 2)).astype("float32")
x[10] = 15
model = Model()
model.compile("sgd")
model.fit(x, (x[:, :1] > 0).astype("float32"), batch_size=8, shuffle=False, verbose=0)
result = model.get_weights()[0]
