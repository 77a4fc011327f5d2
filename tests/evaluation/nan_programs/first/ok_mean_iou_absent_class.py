"""The mean IoU leaves out a class that does not occur."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)


@tf.function
def mean_iou(truth, predicted):
    confusion = tf.math.confusion_matrix(truth, predicted, 4, dtype=tf.float32)
    hits = tf.linalg.diag_part(confusion)
    iou = hits / (tf.reduce_sum(confusion, 0) + tf.reduce_sum(confusion, 1) - hits)
    return tf.reduce_mean(tf.boolean_mask(iou, tf.math.is_finite(iou)))


result = [float(mean_iou(*rng.integers(0, 3, (2, 12)))) for _ in range(3)]
