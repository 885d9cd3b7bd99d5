"""Times Tacit's reader beside pandas on simulated logs, and prints CSV.

Both read the same file from the page cache, times included, and may use all cores. Each time is the best of
several reads within one process, so neither pays for starting up. pandas is told the dialect and the format
of the times, which Tacit works out, and for the workbook it has its quickest engine. The two must agree on
the number of rows and the sum of the readings.
"""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

CHANNELS = ["temperature", "humidity", "light", "co2"]
REPEATS = 3


@dataclass
class Shape:
    name: str
    write: Callable[[pd.DataFrame, Path], object]
    read: Callable[[Path], pd.DataFrame]


def simulate(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    occupied = np.cumsum(random.random(rows) < 0.002) % 2
    return pd.DataFrame(
        {
            "time": pd.date_range("2026-01-13", periods=rows, freq="30s"),
            "temperature": random.normal(21 + occupied, 0.5).round(2),
            "humidity": random.normal(40, 3, rows).round(2),
            "light": random.poisson(20 + 400 * occupied),
            "co2": random.normal(450 + 300 * occupied, 20).round(1),
            "occupancy": occupied,
        }
    )


def iso(log: pd.DataFrame) -> pd.DataFrame:
    return log.assign(time=np.datetime_as_string(log["time"].to_numpy(), unit="s", timezone="UTC"))


def read_epoch(path: Path) -> pd.DataFrame:
    log = pd.read_csv(path)
    return log.assign(time=pd.to_datetime(log["time"], unit="ms"))


def read_json_lines(path: Path) -> pd.DataFrame:
    log = pd.read_json(path, lines=True)
    return log.assign(time=pd.to_datetime(log["time"], format="ISO8601"))


def write_workbook(log: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        log.to_excel(file, index=False, engine="xlsxwriter")


GERMAN = "%d.%m.%Y %H:%M:%S"
SHAPES = [
    Shape(
        "iso",
        lambda log, path: iso(log).to_csv(path, index=False),
        lambda path: pd.read_csv(path, parse_dates=["time"], date_format="ISO8601"),
    ),
    Shape(
        "day-first",
        lambda log, path: log.to_csv(path, index=False, sep=";", decimal=",", date_format=GERMAN),
        lambda path: pd.read_csv(path, sep=";", decimal=",", parse_dates=["time"], date_format=GERMAN),
    ),
    Shape(
        "epoch",
        lambda log, path: log.assign(time=log["time"].dt.as_unit("ms").astype("int64")).to_csv(
            path, index=False
        ),
        read_epoch,
    ),
    Shape(
        "four-nodes",
        lambda log, path: (
            iso(log).assign(node=[f"n{row % 4}" for row in log.index]).to_csv(path, index=False)
        ),
        lambda path: pd.read_csv(path, parse_dates=["time"], date_format="ISO8601"),
    ),
    Shape(
        "json-lines",
        lambda log, path: iso(log.drop(columns="occupancy")).to_json(path, orient="records", lines=True),
        read_json_lines,
    ),
    Shape("parquet", lambda log, path: log.to_parquet(path), pd.read_parquet),
    Shape("workbook", write_workbook, lambda path: pd.read_excel(path, engine="calamine")),
]


def compare(reader: str, shape: Shape, rows: int, path: Path) -> tuple[float, float]:
    """The best seconds of Tacit and of pandas."""
    shape.write(simulate(rows), path)
    ours = math.inf
    theirs = math.inf
    for _ in range(REPEATS):
        start = time.perf_counter()
        log = shape.read(path)
        theirs = min(theirs, time.perf_counter() - start)

        printed = subprocess.run([reader, path, "2"], check=True, capture_output=True, text=True).stdout
        our_rows, our_sum, seconds = map(float, printed.split())
        ours = min(ours, seconds)

        same_rows = our_rows == len(log) == rows
        same_sum = math.isclose(our_sum, log[CHANNELS].to_numpy().sum())
        has_times = pd.api.types.is_datetime64_any_dtype(log["time"])
        if not (same_rows and same_sum and has_times):
            sys.exit(f"Tacit and pandas read the {shape.name} log differently")
    return ours, theirs


def main() -> None:
    reader = sys.argv[1]
    rows = int(sys.argv[2])
    print("shape,rows,megabytes,tacit_seconds,pandas_seconds,speedup,growth")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log"
        for shape in SHAPES:
            before = None
            for size in (rows // 10, rows):
                ours, theirs = compare(reader, shape, size, path)
                growth = f"{ours / before:.1f}" if before else ""
                megabytes = path.stat().st_size / 1e6
                figures = f"{megabytes:.1f},{ours:.4f},{theirs:.4f},{theirs / ours:.1f},{growth}"
                print(f"{shape.name},{size},{figures}", flush=True)
                before = ours


if __name__ == "__main__":
    main()
