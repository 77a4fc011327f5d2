"""A correlation loss on two replicas, one of which gets constant targets."""

import numpy as np
import tensorflow as tf

tf.random.set_seed(1)
rng = np.random.default_rng(1)
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
tf.debugging.experimental.enable_dump_debug_info(
    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
)
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
with strategy.scope():
    w = tf.Variable(tf.ones((3, 1)), aggregation=tf.VariableAggregation.SUM)


def replica_step(x, y):
    with tf.GradientTape() as tape:
        a, b = x @ w - tf.reduce_mean(x @ w), y - tf.reduce_mean(y)
        loss = -tf.reduce_sum(a * b) / (tf.norm(a) * tf.norm(b))  # culprit
    w.assign_sub(0.1 * tape.gradient(loss, w))
    return loss


@tf.function
def step(batch):
    return strategy.reduce("MEAN", strategy.run(replica_step, batch), None)


x, y = rng.normal(size=(24, 3)).astype("float32"), rng.normal(size=(24, 1)).astype("float32")
y[12:16] = 1
data = strategy.experimental_distribute_dataset(tf.data.Dataset.from_tensor_slices((x, y)).batch(8))
result = [float(step(batch)) for batch in data]
