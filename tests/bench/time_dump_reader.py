"""Prints how many milliseconds TensorFlow's own reader takes to read a dump and raise its alerts.

    python time_dump_reader.py DUMP
"""

import sys
import time

from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader

with debug_events_reader.DebugDataReader(sys.argv[1]) as reader:
    monitor = debug_events_monitors.InfNanMonitor(reader)
    start = time.perf_counter()
    reader.update()
    print((time.perf_counter() - start) * 1000)
    assert monitor.alerts()
