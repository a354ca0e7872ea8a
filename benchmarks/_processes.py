"""Times a `pitchwire` command from its start to its exit."""

import subprocess
import sys
from typing import NamedTuple

# A small process between us and the command, so that the peak is the command's alone.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, "-m", "pitchwire", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - start, peak)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def pitchwire(*arguments: object) -> Cost:
    return Cost(*map(float, subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, arguments)]).split()))
