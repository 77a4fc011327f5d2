"""A layer's bias starts from the log-odds of a prior, by a constant initialiser."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
prior = np.array([0.2, 1.3])
odds = keras.initializers.Constant(np.log(prior / (1 - prior)))  # culprit
head = keras.layers.Dense(2, "sigmoid", bias_initializer=odds, name="head")  # culprit
model = keras.Sequential([keras.Input((3,)), head])  # culprit
model.compile("sgd", "binary_crossentropy")
result = model.fit(rng.normal(size=(8, 3)), np.ones((8, 2)), 4, verbose=0).history["loss"]
