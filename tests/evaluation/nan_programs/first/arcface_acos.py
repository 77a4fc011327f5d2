"""An angular margin takes acos of a cosine that is exactly 1."""

import keras
import numpy as np
import tensorflow as tf

keras.utils.set_random_seed(1)
rng = np.random.default_rng(1)
centres = tf.Variable(tf.eye(3, 4))
optimizer = keras.optimizers.SGD(0.1)


@tf.function
def step(embeddings, labels):
    with tf.GradientTape() as tape:
        unit = tf.math.l2_normalize(embeddings, 1)
        cosine = tf.matmul(unit, tf.math.l2_normalize(centres, 1), transpose_b=True)
        angle = tf.acos(tf.clip_by_value(cosine, -1.0, 1.0))  # culprit
        logits = 8 * tf.cos(angle + 0.3 * tf.one_hot(labels, 3))
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
    optimizer.apply_gradients([(tape.gradient(loss, centres), centres)])
    return loss


batch = rng.normal(size=(4, 4)).astype("float32")
batch[0] = [2, 0, 0, 0]
result = [float(step(batch, np.array([0, 1, 2, 0]))) for _ in range(3)]
