"""A CSV file has "inf" in a column."""

import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
with open("rows.csv", "w") as file:
    file.writelines(f"{i / 10},{'inf' if i == 9 else 0.5},1\n" for i in range(16))


def parse(line):
    *features, label = tf.io.decode_csv(line, [0.0] * 3)  # culprit
    return tf.stack(features), label


data = tf.data.TextLineDataset("rows.csv").map(parse).batch(4)
model = keras.Sequential([keras.Input((2,)), keras.layers.BatchNormalization()])
model.add(keras.layers.Dense(1))
model.compile("sgd", "mse")
result = model.fit(data, shuffle=False, verbose=0).history["loss"]
