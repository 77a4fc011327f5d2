"""A GAN takes the log of 1 - sigmoid, for a discriminator that is sure."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
generator = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2, bias_initializer="ones")])
judge = keras.Sequential(
    [keras.Input((2,)), keras.layers.Dense(1, "sigmoid", kernel_initializer="ones")]
)
optimizers = keras.optimizers.SGD(0.01), keras.optimizers.SGD(0.01)


@tf.function
def step(real, noise):
    with tf.GradientTape(persistent=True) as tape:
        fake = judge(generator(noise) * 20)
        real_loss = -tf.reduce_mean(tf.math.log(judge(real)))
        fake_loss = -tf.reduce_mean(tf.math.log(1 - fake))  # culprit
        judge_loss = real_loss + fake_loss
        generator_loss = tf.reduce_mean(tf.square(1 - fake))
    optimizers[0].apply(tape.gradient(judge_loss, judge.weights), judge.weights)
    optimizers[1].apply(tape.gradient(generator_loss, generator.weights), generator.weights)
    return judge_loss


result = [float(step(*rng.normal(size=(2, 4, 2)).astype("float32"))) for _ in range(3)]
