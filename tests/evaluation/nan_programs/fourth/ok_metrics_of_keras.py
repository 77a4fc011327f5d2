"""Keras's own metrics, on batches that lack a class."""

import keras
import numpy as np

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, "sigmoid")])
metrics = [keras.metrics.AUC(5, "PR"), keras.metrics.Precision(), keras.metrics.R2Score()]
model.compile("sgd", "binary_focal_crossentropy", metrics=metrics)
y = np.array([[0.0]] * 4 + [[1.0], [0.0]] * 2)
history = model.fit(rng.normal(size=(8, 3)), y, 4, shuffle=False, verbose=0).history
result = list(history.values())
