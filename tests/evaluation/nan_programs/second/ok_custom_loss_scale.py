"""A loop of its own with a loss scaler, whose first steps overflow."""

import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
keras.mixed_precision.set_global_policy("mixed_float16")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(0.01))


@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.cast(model(x), tf.float32) - 6))
        scaled = optimizer.scale_loss(loss)
    optimizer.apply(tape.gradient(scaled, model.weights), model.weights)
    return loss


result = [float(step(tf.random.normal((4, 3)))) for _ in range(8)]
