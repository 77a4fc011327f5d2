"""What the tests share: objects to save, the command line, and the comparison with TensorFlow."""
import os
import subprocess
import tempfile
import unittest

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import trackable_object_graph_pb2
from tensorflow.python.checkpoint import checkpoint, graph_view
from tensorflow.python.saved_model import registration
from tensorflow.python.trackable import autotrackable, base

WORK = os.environ["INTEROP_WORK"]
GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"


def holder(**children):
    """A plain object whose children have any names, in this order."""
    made = autotrackable.AutoTrackable()
    for name, child in children.items():
        setattr(made, name, child)
    return made


class Values:
    """Makes variables that all differ, or for `blank` ones that a restore has yet to fill."""

    def __init__(self, blank):
        self.blank = blank
        self.random = np.random.default_rng(1)

    def of(self, value, dtype=None, name=None):
        value = tf.constant(value, dtype)
        return tf.Variable(tf.zeros_like(value) if self.blank else value, name=name)

    def normal(self, *shape):
        return self.of(self.random.normal(size=shape), tf.float32)


class Progress(tf.train.experimental.PythonState):
    def __init__(self, text):
        self.text = text

    def serialize(self):
        return self.text

    def deserialize(self, text):
        self.text = text


class Bank(base.Trackable):
    def __init__(self, held):
        self.held = held


def _save_banks(trackables, file_prefix):
    names = [f"{path}/held" for path in trackables]
    tensors = [bank.held.read_value() for bank in trackables.values()]
    tf.raw_ops.SaveV2(
        prefix=file_prefix, tensor_names=names, shape_and_slices=[""] * len(names), tensors=tensors
    )
    return file_prefix


def _restore_banks(trackables, merged_prefix):
    for path, bank in trackables.items():
        [value] = tf.raw_ops.RestoreV2(
            prefix=merged_prefix,
            tensor_names=[f"{path}/held"],
            shape_and_slices=[""],
            dtypes=[tf.float32],
        )
        bank.held.assign(value)


registration.register_checkpoint_saver(
    package="Interop",
    name="BankSaver",
    predicate=lambda candidate: isinstance(candidate, Bank),
    save_fn=_save_banks,
    restore_fn=_restore_banks,
)


def new_prefix():
    return os.path.join(tempfile.mkdtemp(dir=WORK), "ckpt")


def write(root, **options):
    """Saves with `root` itself as node 0. Checkpoint(root) would add a child named 'root' to it."""
    prefix = new_prefix()
    if isinstance(root, tf.train.Checkpoint):
        return root.write(prefix, options=tf.train.CheckpointOptions(**options))
    checkpoint.TrackableSaver(graph_view.ObjectGraphView(root)).save(prefix)
    return prefix


def graph_of(prefix):
    stored = tf.train.load_checkpoint(prefix).get_tensor(GRAPH_KEY)
    return trackable_object_graph_pb2.TrackableObjectGraph.FromString(stored)


class Case(unittest.TestCase):
    def tensorloupe(self, *arguments, status=0):
        command = [os.environ["INTEROP_NODE"], "dist/node/cli.js", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def extract(self, source, *options):
        out = new_prefix()
        self.tensorloupe("checkpoint", "extract", source, "--out", out, *options)
        return out

    def assert_same_array(self, actual, expected, name):
        actual, expected = np.asarray(actual), np.asarray(expected)
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape), name)
        if actual.dtype == object:
            self.assertTrue(actual.tolist() == expected.tolist(), name)
        else:
            self.assertTrue(actual.tobytes() == expected.tobytes(), name)

    def assert_same_tensors(self, ours, theirs):
        ours, theirs = tf.train.load_checkpoint(ours), tf.train.load_checkpoint(theirs)
        dtypes = theirs.get_variable_to_dtype_map()
        self.assertEqual(ours.get_variable_to_dtype_map(), dtypes)
        for key, dtype in dtypes.items():
            if key != GRAPH_KEY and dtype != tf.variant:
                self.assert_same_array(ours.get_tensor(key), theirs.get_tensor(key), key)

    def assert_equivalent(self, ours, expected, blank):
        """`ours` has the keys, nodes and values that TensorFlow writes for the object `expected`,
        and restoring it makes `blank`, an object of the same form, equal to that."""
        theirs = write(expected)
        self.assertEqual(graph_of(ours), graph_of(theirs))
        self.assert_same_tensors(ours, theirs)
        with self.assertRaises(AssertionError, msg="the blank objects were not blank"):
            self.assert_same_tensors(write(blank), theirs)
        reader = blank if isinstance(blank, tf.train.Checkpoint) else tf.train.Checkpoint(blank)
        reader.read(ours).assert_consumed()
        self.assert_same_tensors(write(blank), theirs)
