"""Runs every benchmark in turn, on one thread each. The arguments are passed on."""

import os
import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "engine", "analyze", "stream_replay", "stream_live", "stream_memory", "service", "webhooks", "plays", "entry_points",
)
    "engine",
    "analyze",
    "stream_replay",
    "stream_live",
    "stream_memory",
    "service",
    "webhooks",
    "plays",
    "entry_points",
]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

if __name__ == "__main__":
    for name in BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, *sys.argv[1:]], check=True, env=os.environ | ONE_THREAD)
