"""The figures of `checkpoint verify`, from TensorFlow and NumPy. Usage: scan_checkpoint.py PREFIX"""
import json
import resource
import sys
import time

import numpy as np
import tensorflow as tf

start = time.perf_counter()
reader = tf.train.load_checkpoint(sys.argv[1])
tensors = {}
for key, dtype in reader.get_variable_to_dtype_map().items():
    values = reader.get_tensor(key)  # Verifies the checksum.
    if not dtype.is_floating:
        continue
    is_finite = np.isfinite(values)
    finite = values if is_finite.all() else values[is_finite]
    tensors[key] = {
        "nan": 0 if finite is values else int(np.isnan(values).sum()),
        "inf": 0 if finite is values else int(np.isinf(values).sum()),
        "min": float(finite.min()),
        "max": float(finite.max()),
        "mean": float(finite.mean(dtype=np.float64)),
    }
ms = (time.perf_counter() - start) * 1000
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"ms": ms, "peakBytes": peak, "tensors": tensors}))
