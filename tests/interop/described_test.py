"""The checkpoints that described.mjs wrote equal those that TensorFlow writes for these objects."""
import os

import numpy as np
import tensorflow as tf
from support import WORK, Bank, Case, Progress, Values, graph_of, holder, write
from tensorflow.python.trackable import base


class Optimizer(base.Trackable):
    def __init__(self, slots):
        self.slots = slots

    def get_slot_names(self):
        return ["m/1", "v"]

    def get_slot(self, variable, name):
        return self.slots[id(variable), name]

    def _create_or_restore_slot_variable(self, slot_variable_position, slot_name, variable):
        return self.get_slot(variable, slot_name)


class Parts(base.Trackable):
    def __init__(self, **parts):
        self.parts = parts

    def _serialize_to_tensors(self):
        return {name: part.read_value() for name, part in self.parts.items()}

    def _restore_from_tensors(self, restored_tensors):
        for name, tensor in restored_tensors.items():
            self.parts[name].assign(tensor)


def training(values):
    kernel = values.of([[1.0, 2], [3, 4]], name="kernel")
    bias = values.of([5.0, 6], name="bias")
    slots = {
        (id(kernel), "m/1"): values.of([[11.0, 12], [13, 14]], name="m/1"),
        (id(kernel), "v"): values.of([[21.0, 22], [23, 24]], name="v"),
        (id(bias), "m/1"): values.of([15.0, 16], name="m/1"),
    }
    model = holder(kernel=kernel, bias=bias, empty=holder())
    model.itself = model
    return tf.train.Checkpoint(model=model, optimizer=Optimizer(slots), tied=[bias])


def many_values(values):
    return tf.train.Checkpoint(
        **{"a/b.c": values.of(2**62 + 1, tf.int64)},
        half=values.of([1, -2], tf.bfloat16),
        none=values.of(np.zeros((0, 3)), tf.float32),
        pair=Parts(low=values.of(1.0), high=values.of(2.0)),
        progress=Progress("" if values.blank else '{"epoch": 3}'),
        streamed=values.of(np.arange(1_500_000).reshape(1500, 1000), tf.int32),
        words=values.of([[b"", "día".encode()], [b"\0\xff", b"x" * 300]]),
    )


def registered(values):
    banks = [Bank(values.of([1.0, 2])), Bank(values.of([3.0, 4]))]
    return tf.train.Checkpoint(banks=banks, plain=values.of(7.0))


class DescribedTest(Case):
    def check(self, name, build):
        ours = os.path.join(WORK, "described", name)
        self.assert_equivalent(ours, build(Values(blank=False)), build(Values(blank=True)))

    def test_slots_sharing_and_cycles(self):
        self.check("training", training)

    def test_dtypes_strings_streams_and_python_state(self):
        self.check("values", many_values)

    def test_names_of_tensors_are_escaped_twice(self):
        # TensorFlow cannot restore such a name, even from its own checkpoint.
        ours = os.path.join(WORK, "described", "escaped")
        theirs = write(Parts(**{"a.b/c": tf.Variable(1.0)}))
        self.assertEqual(graph_of(ours), graph_of(theirs))
        self.assert_same_tensors(ours, theirs)
        with self.assertRaises(tf.errors.NotFoundError):
            tf.train.Checkpoint(Parts(**{"a.b/c": tf.Variable(0.0)})).read(theirs)

    def test_registered_saver(self):
        self.check("registered", registered)
