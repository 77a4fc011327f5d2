"""A feature that a record lacks has NaN as its default."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
with tf.io.TFRecordWriter("rows.tfrecord") as writer:
    for i in range(8):
        example = tf.train.Example()
        if i != 5:
            example.features.feature["age"].float_list.value.append(i)
        writer.write(example.SerializeToString())


def parse(record):
    features = {"age": tf.io.FixedLenFeature([1], tf.float32, [np.nan])}  # culprit
    age = tf.io.parse_single_example(record, features)["age"]  # culprit
    return age / 10, 1.0


model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
data = tf.data.TFRecordDataset("rows.tfrecord").map(parse).batch(2)
result = model.fit(data, shuffle=False, verbose=0).history["loss"]
