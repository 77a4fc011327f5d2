"""A teacher's momentum is 0/0 in the first step, and shows when it is used."""

import tensorflow as tf

tf.random.set_seed(1)
student, teacher = tf.Variable([1.0, 2.0]), tf.Variable([1.0, 2.0])
count = tf.Variable(0.0)


@tf.function
def train(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.square(student * x - 1))
    student.assign_sub(0.05 * tape.gradient(loss, student))
    momentum = tf.math.log1p(count) / count  # culprit
    teacher.assign(momentum * teacher + (1 - momentum) * student)
    count.assign_add(1)


for _ in range(3):
    train(tf.random.normal((2,)))
result = tf.function(lambda: tf.reduce_sum(teacher))().numpy()
