"""Prints the time and the memory that each shape of log takes, with default options."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from large import rooms


@dataclass
class Shape:
    command: str
    make: Callable[[int], pd.DataFrame]
    # Rows, nodes or channels.
    size: int


SHAPES = {
    "million-rows": Shape("study", rooms.long_presence, 1_000_000),
    "million-counts": Shape("train", rooms.long_count, 1_000_000),
    "nodes-one-label": Shape("study", rooms.one_label, 100),
    "nodes-own-zones": Shape("study", rooms.own_zones, 100),
    "channels-noise": Shape("train", rooms.noise, 300),
    "channels-correlated": Shape("train", rooms.correlated, 300),
}


def measure(shape: Shape, size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        log, usage = Path(folder) / "log.csv", Path(folder) / "usage"
        shape.make(size).to_csv(log)
        timed = ["/usr/bin/time", "-o", str(usage), "-f", "%e %U %S %M"]
        command = [os.environ["TACIT"], shape.command, str(log)]
        subprocess.run(timed + command, check=True, stdout=subprocess.DEVNULL)
        seconds, user, system, peak_kb = map(float, usage.read_text().split())
    return f"{seconds:.1f},{user + system:.1f},{peak_kb / 1024:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    if unknown := set(arguments.shapes) - set(SHAPES):
        parser.error(f"no such shape: {', '.join(unknown)}")

    print("shape,command,size,seconds,processor_seconds,peak_mb")
    for name in arguments.shapes or SHAPES:
        shape = SHAPES[name]
        size = round(shape.size * arguments.scale)
        print(f"{name},{shape.command},{size},{measure(shape, size)}", flush=True)


if __name__ == "__main__":
    main()
