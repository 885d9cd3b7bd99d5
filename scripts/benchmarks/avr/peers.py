"""Cycles per inference of other model exporters, on the simulated ATmega328P that times Tacit.

Each export is compiled at -Os and at -O2, and the faster build counts. Its features are in RAM already, in
its own number type, and the cost of an empty call is taken off.
"""

import argparse
import contextlib
import csv
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from exporters import Export, Matrix, exports

HERE = Path(__file__).resolve().parent
ROWS = 100
# A peer that gives its parent's label less often than this is computing something else.
FAITHFUL = 0.99


class Timing(NamedTuple):
    task: str
    model: str
    peer: str
    cycles: int
    agreement: float


def tasks(data: Path) -> Iterator[tuple[str, Matrix, Matrix]]:
    office = pd.read_csv(data / "office-occupancy/datatraining.txt")
    yield "office", office[["Temperature", "Humidity", "Light"]].to_numpy(), office["Occupancy"].to_numpy()
    room = pd.read_csv(data / "room-occupancy/Occupancy_Estimation.csv").drop(columns=["Date", "Time"])
    occupied = room.pop("Room_Occupancy_Count") > 0
    yield "room", room.to_numpy(), occupied.to_numpy().astype(int)


def run_build(export: Export, rows: Matrix, level: str) -> Matrix:
    """Cycles and label for each row."""
    table = ",\n".join("{" + ", ".join(map(repr, row)) + "}" for row in rows.tolist())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peer.h").write_text(
            f"typedef {export.number} number;\n{export.code}\n"
            f"static const number rows[][{rows.shape[1]}] PROGMEM = {{{table}}};\n"
            f"__attribute__((noinline)) static int predict(number *data) {{ {export.call} }}\n"
        )
        flags = ["-mmcu=atmega328p", "-w", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
        build = [*export.compiler, level, *flags, "-I.", str(HERE / "time_peer.c"), "-o", "peer.elf"]
        subprocess.run(build, cwd=folder, check=True)
        simulate = ["simavr", "-m", "atmega328p", "-f", "16000000", "peer.elf"]
        run = subprocess.run(simulate, cwd=folder, check=True, capture_output=True, text=True, timeout=300)
    pairs = re.findall(r"@(\d+):(\d+)", run.stdout + run.stderr)
    if len(pairs) != len(rows):
        sys.exit(f"{export.peer}'s {export.model} answered {len(pairs)} of {len(rows)} rows")
    return np.array(pairs, dtype=int)


def measure(task: str, export: Export) -> Timing:
    picked = np.arange(ROWS) * (len(export.inputs) - 1) // (ROWS - 1)
    builds = [run_build(export, export.inputs[picked], level) for level in ("-Os", "-O2")]
    cycles, labels = min(builds, key=lambda build: build[:, 0].mean()).T
    return Timing(
        task, export.model, export.peer, round(cycles.mean()), (labels == export.labels[picked]).mean()
    )


def print_beside(ours: Path, timings: list[Timing]) -> None:
    with ours.open() as file:
        rows = list(csv.DictReader(file))
    writer = csv.DictWriter(
        sys.stdout,
        [*rows[0], "best_peer", "peer_cycles", "times_faster", "emlearn_loadable_cycles"],
        lineterminator="\n",
    )
    writer.writeheader()
    for row in rows:
        rivals = [timing for timing in timings if (timing.task, timing.model) == (row["task"], row["model"])]
        faithful = [timing for timing in rivals if timing.agreement >= FAITHFUL]
        if best := min(faithful, key=lambda timing: timing.cycles, default=None):
            ratio = best.cycles / int(row["cycles"])
            row |= {"best_peer": best.peer, "peer_cycles": best.cycles, "times_faster": f"{ratio:.2f}"}
        # Like Tacit, and unlike the others, it walks trees that are data.
        for timing in faithful:
            if timing.peer == "emlearn loadable":
                row["emlearn_loadable_cycles"] = timing.cycles
        writer.writerow(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public recordings")
    parser.add_argument("--beside", type=Path, help="Tacit's CSV, to print with each row's best peer")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    data = arguments.data.resolve()
    # emlearn builds a checking program in the working folder.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        jobs = [
            (task, export) for task, features, labels in tasks(data) for export in exports(features, labels)
        ]
    with ThreadPoolExecutor(4) as pool:
        timings = list(pool.map(lambda job: measure(*job), jobs))
    if arguments.beside:
        print_beside(arguments.beside, timings)
    else:
        print("task,model,cycles,peer,agreement")
        for timing in timings:
            print(f"{timing.task},{timing.model},{timing.cycles},{timing.peer},{timing.agreement:.2f}")


if __name__ == "__main__":
    main()
