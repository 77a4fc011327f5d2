"""TensorFlow restores what `checkpoint extract` writes, and would have written the same."""
import glob
import os

import keras
import numpy as np
import tensorflow as tf
from support import Bank, Case, Progress, Values, holder, new_prefix, write

Checkpoint = tf.train.Checkpoint


def training(values):
    """The encoder lies deeper than the head, and its table is tied to the decoder's."""
    table = values.normal(5, 3)
    encoder = holder(table=table, layers=[holder(w=values.normal(3, 3)) for _ in range(2)])
    decoder = holder(output=holder(tied=table), bias=values.normal(5))
    model = holder(encoder=encoder, decoder=decoder, head=values.normal(3))
    optimizer = tf.compat.v1.train.AdamOptimizer()
    variables = [table, *(layer.w for layer in encoder.layers), decoder.bias, model.head]
    scale = 0.0 if values.blank else 1.0
    optimizer.apply_gradients([(variable * scale, variable) for variable in variables])
    return Checkpoint(model=model, optimizer=optimizer, step=values.of(7, tf.int64))


class ExtractTest(Case):
    def check(self, build, options=(), edit=lambda root: root, **saving):
        """`edit` does to the Python objects what `options` ask of the command."""
        saved = build(Values(blank=False))
        ours = self.extract(write(saved, **saving), *options)
        blank = edit(build(Values(blank=True)))
        self.assert_equivalent(ours, edit(saved), blank)
        return ours

    def test_plain_copy(self):
        self.check(training)

    def test_without_the_optimizer(self):
        edit = lambda root: Checkpoint(model=root.model, step=root.step)
        self.check(training, ["--drop", "optimizer"], edit)

    def test_subtree(self):
        self.check(training, ["--root", "model/encoder"], lambda root: root.model.encoder)

    def test_subtree_that_is_one_variable(self):
        ours = self.extract(write(Checkpoint(v=tf.Variable([1.0, 2.0]))), "--root", "v")
        self.assert_same_tensors(ours, write(tf.Variable([1.0, 2.0])))

    def test_tied_weights_and_their_slots_take_the_remaining_path(self):
        def edit(root):
            del root.model.encoder
            return root

        ours = self.check(training, ["--drop", "model/encoder"], edit)
        key = "model/decoder/output/tied/.OPTIMIZER_SLOT/optimizer/m/.ATTRIBUTES/VARIABLE_VALUE"
        self.assertIn(key, dict(tf.train.list_variables(ours)))

    def test_subtree_with_a_drop_and_a_cycle(self):
        def build(values):
            root = training(values)
            root.model.decoder.owner = root.model
            return root

        def edit(root):
            del root.model.head
            return root.model.decoder

        self.check(build, ["--root", "model/decoder", "--drop", "model/head"], edit)

    def test_names_with_slashes_and_dots(self):
        def build(values):
            inner = {name: values.normal(2) for name in ["x/y", "x.y", ".S", "..", "naïve 名"]}
            return Checkpoint(**{"a/b.c": holder(**{"d.e/f": holder(**inner)}), "a": holder()})

        self.check(build)
        for path in ["a.Sb..c", "a/b.c"]:
            self.check(build, ["--root", path], lambda root: getattr(root, "a/b.c"))

    def test_strings_python_state_and_other_dtypes(self):
        def build(values):
            dtypes = [tf.float16, tf.bfloat16, tf.float64, tf.int8, tf.uint64, tf.complex128]
            inner = holder(
                words=values.of([[b"", b"\0\xff"], ["día".encode(), b"x" * 70_000]]),
                long=values.of([b"y" * (9 << 20), b"z"]),
                many=values.of([b"%d" % i for i in range(50_000)]),
                none=values.of([], tf.string),
                flags=values.of([True, False]),
                numbers=[values.of(np.arange(6).reshape(2, 3), dtype) for dtype in dtypes],
                large=values.normal(3, 1_000_001),
                progress=Progress("" if values.blank else "epoch 3"),
            )
            return Checkpoint(inner=inner)

        self.check(build, ["--root", "inner"], lambda root: root.inner)

    def test_index_of_many_blocks(self):
        def build(values):
            named = {f"{i:04}" + "n" * 700: values.of(float(i + 1)) for i in range(900)}
            return Checkpoint(inner=holder(**named))

        ours = self.check(build, ["--root", "inner"], lambda root: root.inner)
        self.assertGreater(os.path.getsize(ours + ".index"), 2 * 256 * 1024)

    def test_sliced_tensors_from_many_shards(self):
        def build(values):
            return Checkpoint(inner=holder(a=values.normal(40, 30), b=values.normal(7, 90)))

        policy = {
            "experimental_sharding_callback": tf.train.experimental.MaxShardSizePolicy(1000),
        }
        self.assertGreater(len(glob.glob(write(build(Values(False)), **policy) + ".data*")), 4)
        self.check(build, ["--root", "inner"], lambda root: root.inner, **policy)

    def test_table_and_iterator(self):
        def build(values):
            table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
            iterator = iter(tf.data.Dataset.range(10))
            if not values.blank:
                table.insert(["a"], tf.constant([4], tf.int64))
                next(iterator), next(iterator)
            return holder(table=table, iterator=iterator)

        saved, blank = build(Values(False)), build(Values(True))
        ours = self.extract(write(Checkpoint(input=saved)), "--root", "input")
        self.assert_equivalent(ours, saved, blank)
        self.assertEqual(int(next(blank.iterator)), 2)

    def test_keras_model_without_its_optimizer(self):
        def build():
            keras.backend.clear_session()
            return keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])

        model, optimizer = build(), keras.optimizers.Adam()
        optimizer.apply_gradients([(tf.ones_like(v), v) for v in model.trainable_variables])
        source = Checkpoint(model=model, optimizer=optimizer).write(new_prefix())
        ours = self.extract(source, "--drop", "optimizer")
        self.assert_equivalent(ours, Checkpoint(model=model), Checkpoint(model=build()))

    def test_restore_after_save_finds_the_counter(self):
        source = training(Values(False)).save(new_prefix())
        blank = Checkpoint(model=training(Values(True)).model)
        ours = self.extract(source, "--drop", "optimizer", "--drop", "step")
        blank.restore(ours).assert_consumed()
        self.assertEqual(int(blank.save_counter), 1)
        encoder = training(Values(True)).model.encoder
        Checkpoint(encoder).read(self.extract(source, "--root", "model/encoder")).assert_consumed()
        self.assert_same_array(encoder.table, blank.model.encoder.table, "table")

    def test_registered_saver(self):
        def build(values):
            banks = [Bank(values.normal(2)), Bank(values.normal(3))]
            return Checkpoint(banks=banks, extra=values.normal(1), plain=values.normal(2))

        keep = lambda root: Checkpoint(banks=root.banks, plain=root.plain)
        self.check(build, ["--drop", "extra"], keep)
        keep = lambda root: Checkpoint(extra=root.extra, plain=root.plain)
        self.check(build, ["--drop", "banks"], keep)
        source, out = write(build(Values(False))), new_prefix()
        for options in [["--root", "banks"], ["--drop", "banks/1"]]:
            done = self.tensorloupe("checkpoint", "extract", source, "--out", out, *options, status=1)
            self.assertIn("Interop.BankSaver", done.stderr)
            self.assertEqual(os.listdir(os.path.dirname(out)), [])

    def test_names_of_tensorflow_1(self):
        v1 = tf.compat.v1

        def run(scope, action):
            with tf.Graph().as_default(), v1.Session() as session:
                parts = v1.fixed_size_partitioner(3)
                table = v1.get_variable(scope + "table", [70, 4], partitioner=parts)
                bias = v1.get_variable(scope + "dense/bias", [4])
                if scope:
                    v1.get_variable(scope + "dense/bias/Adam", [4])
                    v1.get_variable("tower_1/other", [4])
                session.run(v1.global_variables_initializer())
                action(v1.train.Saver(), session)
                return session.run([tf.convert_to_tensor(table), bias])

        source, theirs = new_prefix(), new_prefix()
        saved = run("tower/", lambda saver, session: saver.save(session, source))
        ours = self.extract(source, "--root", "tower", "--drop", "*/Adam")

        def restore_and_save(saver, session):
            saver.restore(session, ours)
            saver.save(session, theirs)

        for actual, expected in zip(run("", restore_and_save), saved):
            self.assert_same_array(actual, expected, "restored")
        self.assert_same_tensors(ours, theirs)
