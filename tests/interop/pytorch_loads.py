"""PyTorch and safetensors load what we convert from torch.save. Run it through pytorch.mjs."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

CLI = Path(__file__).parents[2] / "dist/node/cli.js"


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = torch.nn.Embedding(11, 6)
        self.norm = torch.nn.BatchNorm1d(6)
        self.head = torch.nn.Linear(6, 11)
        self.head.weight = self.embed.weight

    def forward(self, ids):
        return self.head(self.norm(self.embed(ids)))


class ConversionTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        torch.manual_seed(0)
        self.net = Net()
        self.optimizer = torch.optim.Adam(self.net.parameters())
        self.net(torch.arange(11)).square().sum().backward()
        self.optimizer.step()

    def tensorloupe(self, *args):
        command = [os.environ["INTEROP_NODE"], CLI, "checkpoint", *args]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def convert(self, saved, ending, *options, **how):
        source, out = self.folder / "in.pt", self.folder / f"out.{ending}"
        torch.save(saved, source, **how)
        self.tensorloupe("convert", source, "--out", out, "--force", *options)
        if ending == "safetensors":
            return safetensors.torch.load_file(out)
        with np.load(out) as arrays:
            return {key: torch.from_numpy(arrays[key]) for key in arrays}

    def training_state(self):
        return {"epoch": 3, "model": self.net.state_dict(), "optimizer": self.optimizer.state_dict()}

    def assert_loads(self, tensors):
        fresh = Net()
        fresh.load_state_dict(tensors, strict=True)
        torch.testing.assert_close(fresh.state_dict(), self.net.state_dict(), rtol=0, atol=0)

    def test_the_model_of_a_training_state_loads(self):
        for ending in ["safetensors", "npz"]:
            for is_zip in [True, False]:
                how = {"_use_new_zipfile_serialization": is_zip}
                self.assert_loads(self.convert(self.training_state(), ending, "--root", "model", **how))

    def test_a_whole_module_and_a_wrapped_one_load(self):
        self.assert_loads(self.convert(self.net, "safetensors"))
        wrapped = torch.nn.DataParallel(self.net).state_dict()
        self.assert_loads(self.convert(wrapped, "safetensors", "--root", "module"))

    def test_parts_are_dropped(self):
        kept = self.convert(self.training_state(), "safetensors", "--drop", "optimizer", "--drop", "*.norm")
        self.assertEqual(sorted(kept), ["model.embed.weight", "model.head.bias", "model.head.weight"])

    def test_views_and_dtypes_keep_their_values(self):
        base = torch.arange(24.0).reshape(4, 6)
        saved = {"transposed": base.T, "strided": base[1:, ::2], "expanded": base[0].expand(3, 6)}
        for dtype in [torch.bfloat16, torch.float16, torch.float8_e4m3fn, torch.bool, torch.int8, torch.complex64]:
            saved[str(dtype)] = base.to(dtype)
        torch.testing.assert_close(self.convert(saved, "safetensors"), saved, rtol=0, atol=0)

    def test_a_converted_file_equals_its_source(self):
        tensors = self.convert(self.training_state(), "safetensors")
        diff = self.tensorloupe("diff", self.folder / "in.pt", self.folder / "out.safetensors", "--json")
        self.assertEqual([one["status"] for one in json.loads(diff)["tensors"]], ["same"] * len(tensors))


if __name__ == "__main__":
    unittest.main()
