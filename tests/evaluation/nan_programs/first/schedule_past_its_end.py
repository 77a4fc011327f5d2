"""A hand-written decay takes the root of a negative number after its last step."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)


class RootDecay(keras.optimizers.schedules.LearningRateSchedule):
    def __call__(self, step):
        return 0.01 * tf.sqrt(1 - tf.cast(step, tf.float32) / 3)  # culprit


x, y = rng.normal(size=(24, 4)).astype("float32"), rng.normal(size=(24, 1)).astype("float32")
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.Adam(RootDecay()), "mse")
result = model.fit(x, y, batch_size=8, epochs=2, verbose=0).history["loss"]
