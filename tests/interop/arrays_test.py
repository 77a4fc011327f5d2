"""NumPy and safetensors read what `checkpoint convert` writes."""
import zipfile

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy
import tensorflow as tf
from support import Case, holder, new_prefix, write

PLAIN = ["float16", "float32", "float64", "complex64", "bool"] + [
    f"{sign}int{bits}" for sign in ["", "u"] for bits in [8, 16, 32, 64]
]
NARROW = {"bfloat16": "BF16", "float8_e5m2": "F8_E5M2", "float8_e4m3fn": "F8_E4M3"}


def by_name(arrays):
    prefix, names = new_prefix(), list(arrays)
    tensors = [tf.constant(array) for array in arrays.values()]
    tf.raw_ops.SaveV2(
        prefix=prefix, tensor_names=names, shape_and_slices=[""] * len(names), tensors=tensors
    )
    return prefix


class ArraysTest(Case):
    @classmethod
    def setUpClass(cls):
        numbers = np.arange(-7, 8).reshape(3, 5)
        cls.plain = {dtype: numbers.astype(dtype) for dtype in PLAIN}
        cls.plain["scalar"] = np.array(2.5, np.float32)
        cls.plain["none"] = np.zeros((0, 3), np.float32)
        cls.plain['a "quoted"/名'] = np.arange(2_500_001, dtype=np.float32)
        cls.narrow = {name: numbers.astype(getattr(ml_dtypes, name)) for name in NARROW}
        cls.others = {
            "complex128": numbers * 1j,
            "words": np.array([[b"", b"one"], [b"\xff\0a", b"three"]], object),
        }
        cls.source = by_name(cls.plain | cls.narrow | cls.others)

    def convert(self, source, ending, *options):
        out = new_prefix() + ending
        return out, self.tensorloupe("checkpoint", "convert", source, "--out", out, *options).stderr

    def assert_same_arrays(self, actual, expected):
        self.assertEqual(sorted(actual), sorted(expected))
        for name, array in expected.items():
            self.assert_same_array(actual[name], array, name)

    def test_npz_widens_what_numpy_lacks(self):
        out, _ = self.convert(self.source, ".npz")
        self.assertIsNone(zipfile.ZipFile(out).testzip())
        widened = {name: array.astype(np.float32) for name, array in self.narrow.items()}
        expected = self.plain | widened | self.others | {"words": self.others["words"].astype("S")}
        self.assert_same_arrays(np.load(out), expected)

    def test_safetensors_keeps_narrow_floats_and_names_what_it_leaves_out(self):
        out, said = self.convert(self.source, ".safetensors")
        with open(out, "rb") as file:
            read = dict(safetensors.deserialize(file.read()))
        self.assertEqual(sorted(read), sorted(self.plain | self.narrow))
        for name, array in self.narrow.items():
            found = read[name]["dtype"], read[name]["shape"], bytes(read[name]["data"])
            self.assertEqual(found, (NARROW[name], [3, 5], array.tobytes()))
        with safetensors.safe_open(out, "numpy") as file:
            for name, array in self.plain.items():
                self.assert_same_array(file.get_tensor(name), array, name)
        for name in self.others:
            self.assertIn(name, said)

    def test_sliced_subtree_in_every_format(self):
        kernel = np.arange(7 * 90, dtype=np.float32).reshape(7, 90)
        bias = np.arange(3, dtype=np.int64)
        model = holder(dense=holder(kernel=tf.Variable(kernel)), bias=tf.Variable(bias))
        source = write(
            tf.train.Checkpoint(model=model, step=tf.Variable(1)),
            experimental_sharding_callback=tf.train.experimental.MaxShardSizePolicy(300),
        )
        expected = {"dense/kernel": kernel, "bias": bias}
        for ending, load in [(".npz", np.load), (".safetensors", safetensors.numpy.load_file)]:
            out, _ = self.convert(source, ending, "--root", "model")
            self.assert_same_arrays(load(out), expected)
        out, _ = self.convert(source, ".npy", "--root", "model/dense/kernel")
        self.assert_same_array(np.load(out), kernel, "kernel")
