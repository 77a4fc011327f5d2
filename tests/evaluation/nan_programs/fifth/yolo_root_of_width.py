"""A detector's loss takes the root of a predicted width that is negative."""

import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
head = keras.layers.Dense(4)
head.build((None, 3))
optimizer = keras.optimizers.SGD(0.01, momentum=0.9)


@tf.function
def step(x, boxes):
    with tf.GradientTape() as tape:
        predicted = head(x)
        centre = tf.reduce_sum(tf.square(predicted[:, :2] - boxes[:, :2]))
        roots = tf.sqrt(predicted[:, 2:])  # culprit
        loss = centre + tf.reduce_sum(tf.square(roots - tf.sqrt(boxes[:, 2:])))
    optimizer.apply(tape.gradient(loss, head.weights), head.weights)
    return loss


data = tf.data.Dataset.from_tensor_slices((tf.random.normal((8, 3)), tf.random.uniform((8, 4))))
result = [float(step(*batch)) for batch in data.batch(4)]
