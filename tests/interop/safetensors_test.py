"""We read what the safetensors library writes."""
import json

import ml_dtypes
import numpy as np
import safetensors.numpy
from support import Case, new_prefix

DTYPES = ["float16", "float32", "float64", "int8", "int64", "uint8", "uint32", ml_dtypes.bfloat16]


class ReadingTest(Case):
    def test_figures_are_numpys(self):
        random = np.random.default_rng(1)
        arrays = {
            f"layers.{np.dtype(dtype).name}.weight": random.uniform(0, 99, (700, 1601)).astype(dtype)
            for dtype in DTYPES
        }
        arrays["layers.float16.weight"][699, 1600] = np.nan
        path = new_prefix() + ".safetensors"
        safetensors.numpy.save_file(arrays, path, metadata={"format": "np"})

        done = self.tensorloupe("checkpoint", "verify", path, "--json", status=1)
        [checkpoint] = json.loads(done.stdout)["checkpoints"]
        found = {tensor["key"]: tensor for tensor in checkpoint["tensors"]}
        self.assertEqual(sorted(found), sorted(arrays))
        for key, array in arrays.items():
            wide = array.astype(np.float64)
            self.assertEqual(
                [found[key][name] for name in ["dtype", "shape", "nan", "min", "max"]],
                [array.dtype.name, [700, 1601], np.isnan(wide).sum(), np.nanmin(wide), np.nanmax(wide)],
            )
            self.assertAlmostEqual(found[key]["mean"], np.nanmean(wide), places=9)
