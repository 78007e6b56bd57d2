"""Times SynClock's own `ClockSyn` class on one core, given a checkout of charigyang/itsabouttime."""

import importlib
import sys
import time
from pathlib import Path
from unittest.mock import MagicMock

import cv2

# Its data module imports these, and the class that is timed uses none of them.
UNUSED = [
    "pandas",
    "natsort",
    "matplotlib",
    "matplotlib.pyplot",
    "tensorboardX",
    "kornia",
    "torchvision",
    "torchvision.models",
]
UNUSED += [
    f"kornia.{name}" for name in ("geometry", "geometry.transform", "geometry.homography", "augmentation")
]


def images_a_second(checkout: Path, count: int) -> float:
    sys.modules.update({name: MagicMock() for name in UNUSED})
    sys.path.insert(0, str(checkout / "src"))
    cv2.setNumThreads(1)
    clocks = importlib.import_module("data").ClockSyn(augment=True)
    for index in range(20):
        clocks[index]
    start = time.perf_counter()
    for index in range(count):
        clocks[index]
    return count / (time.perf_counter() - start)


if __name__ == "__main__":
    print(images_a_second(Path(sys.argv[1]), int(sys.argv[2])))
