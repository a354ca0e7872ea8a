"""Times floodlight's role assignment on saved positions. It runs in the peers' own environment."""

import statistics
import sys
import time

import numpy as np
from floodlight import XY
from floodlight.transforms.permutation import assign_roles


def seconds(teams: list[np.ndarray]) -> float:
    shapes = [XY(team.reshape(len(team), -1).astype(float), framerate=10) for team in teams]
    start = time.process_time()
    for shape in shapes:
        assign_roles(shape)
    return time.process_time() - start


if __name__ == "__main__":
    outfield = list(np.load(sys.argv[1]).values())
    print(statistics.median([seconds(outfield) for _ in range(4)][1:]))
