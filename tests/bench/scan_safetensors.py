"""The figures of `checkpoint verify`, from safetensors and PyTorch. Usage: scan_safetensors.py FILE"""
import json
import sys
import time

import torch
from safetensors import safe_open

torch.set_num_threads(1)  # Processor time is compared, to which more threads only add.
start = time.process_time()
tensors = {}
with safe_open(sys.argv[1], framework="pt") as file:
    for key in file.keys():  # noqa: SIM118 (it is no dict)
        values = file.get_tensor(key)
        least, greatest = torch.aminmax(values)
        # A NaN or an infinity would show in these, which spares a sound tensor the passes that count.
        is_sound = least.isfinite() and greatest.isfinite()
        finite = values if is_sound else values[values.isfinite()]
        tensors[key] = {
            "nan": 0 if is_sound else int(values.isnan().sum()),
            "inf": 0 if is_sound else int(values.isinf().sum()),
            "zeros": values.numel() - int(values.count_nonzero()),
            "min": float(least if is_sound else finite.min()),
            "max": float(greatest if is_sound else finite.max()),
            "mean": float(finite.mean(dtype=torch.float32)),
            "norm": float(torch.linalg.vector_norm(finite)),
        }
print(json.dumps({"ms": (time.process_time() - start) * 1000, "tensors": tensors}))
