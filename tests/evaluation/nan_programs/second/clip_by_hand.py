"""Gradients are scaled to a fixed length, and one of them is zero."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
optimizer = keras.optimizers.SGD(0.1, momentum=0.9)


@tf.function
def step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.relu(1 - y * model(x)))
    gradients = tape.gradient(loss, model.weights)
    gradients = [gradient / tf.norm(gradient) for gradient in gradients]  # culprit
    optimizer.apply(gradients, model.weights)
    return loss


x = rng.normal(size=(4, 3)).astype("float32")
result = [float(step(x * scale, tf.ones((4, 1)))) for scale in [1, 0, 1, 1]]
