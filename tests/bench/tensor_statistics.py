"""Prints the milliseconds that NumPy takes for the tensor viewer's figures, reading included.

    python tensor_statistics.py PREFIX KEY
"""

import sys
import time

import numpy as np
import tensorflow as tf

start = time.perf_counter()
values = tf.train.load_checkpoint(sys.argv[1]).get_tensor(sys.argv[2])
is_finite = np.isfinite(values)
finite = values if is_finite.all() else values[is_finite]
figures = [
    np.count_nonzero(finite < 0),
    np.count_nonzero(finite == 0),
    finite.mean(dtype=np.float64),
    finite.std(dtype=np.float64),
    np.histogram(finite, 64, (finite.min(), finite.max())),
]
print((time.perf_counter() - start) * 1000)
