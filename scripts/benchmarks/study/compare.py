"""Times `tacit study` and scikit-learn on the same rows, folds and settings, and prints CSV.

The public recordings are used if TACIT_DATA names their folder. A simulated one always is.
"""

import argparse
import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from classifiers import PEERS

COLUMNS = ["recording", "rows", "job", "seconds", "sklearn_seconds", "speedup", "f1", "sklearn_f1", "peak_mb"]


@dataclass
class Recording:
    name: str
    files: list[Path]
    features: list[str]
    label: str


def simulate(path: Path, rows: int) -> Recording:
    """A head count of 0 to 2 every 30 s, with daylight, lagging heat and noise."""
    random = np.random.default_rng(1)
    stays = random.integers(20, 400, rows // 20)
    count = np.repeat(random.choice(3, len(stays), p=[0.6, 0.25, 0.15]), stays)[:rows]
    day = np.sin(np.arange(rows) * 2 * np.pi / 2880)
    warmth = pd.Series(count).ewm(span=60).mean().to_numpy()
    channels = {
        "Temp": 21 + day + 0.8 * warmth + random.normal(0, 0.05, rows),
        "Humidity": 40 - 3 * day + 2 * warmth + random.normal(0, 0.5, rows),
        "Light": 90 * np.maximum(day, 0) + 120 * count + random.gamma(7, 6, rows),
        "Sound": random.exponential(0.05 + 0.2 * count),
    }
    times = pd.date_range("2026-01-01", periods=rows, freq="30s")
    pd.DataFrame({"time": times, **channels, "Occupancy": count}).to_csv(
        path, index=False, float_format="%.2f"
    )
    return Recording("simulated", [path], list(channels), "Occupancy")


def public(folder: Path) -> list[Recording]:
    room = [folder / "room-occupancy/Occupancy_Estimation.csv"]
    office = [folder / "office-occupancy" / f"data{part}.txt" for part in ("test", "training", "test2")]
    room_features = [f"S{node}_{channel}" for node in range(1, 5) for channel in ("Temp", "Light")]
    return [
        Recording("room", room, room_features, "Room_Occupancy_Count"),
        Recording("office", office, ["Temperature", "Humidity", "Light"], "Occupancy"),
    ]


def study(tacit: Path, recording: Recording, options: list[str], threads: int) -> tuple[Any, float, int]:
    """The study's JSON, its wall-clock seconds and its peak memory in MB. Zero threads means all cores."""
    command = [
        str(tacit),
        "study",
        *map(str, recording.files),
        "--label",
        recording.label,
        "--json",
        *options,
    ]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, env=environment).pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        output.seek(0)
        return json.load(output), seconds, usage.ru_maxrss // 1024


def models(tacit: Path, recording: Recording) -> list[list[object]]:
    options = ["--features", ",".join(recording.features), "--schemes", "full", "--no-tune"]
    ours = {result["model"]: result for result in study(tacit, recording, options, 1)[0]["results"]}
    frame = pd.concat(pd.read_csv(file) for file in recording.files)
    rows, labels = frame[recording.features].to_numpy(dtype=float), frame[recording.label].to_numpy()
    lines: list[list[object]] = []
    for name, peer in PEERS.items():
        started = time.perf_counter()
        given = cross_val_predict(peer, rows, labels, cv=StratifiedKFold(10))
        theirs, mine = time.perf_counter() - started, ours[name]["seconds"]
        scores = [ours[name]["macro_f1"], metrics.f1_score(labels, given, average="macro")]
        figures = [
            f"{mine:.4f}",
            f"{theirs:.4f}",
            f"{theirs / mine:.1f}",
            *(f"{score:.4f}" for score in scores),
        ]
        lines.append([recording.name, len(labels), name, *figures, ""])
    return lines


def whole(tacit: Path, recording: Recording, threads: int) -> list[object]:
    result, seconds, peak = study(tacit, recording, [], threads)
    job = f"default study on {threads or os.cpu_count()} threads"
    # A child's peak starts at its parent's, so a smaller one cannot be told.
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    shown = peak if peak > own else f"at most {peak}"
    return [recording.name, result["rows"], job, f"{seconds:.2f}", "", "", "", "", shown]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tacit", type=Path)
    parser.add_argument("--million", action="store_true", help="also study a million simulated rows")
    arguments = parser.parse_args()
    data = os.environ.get("TACIT_DATA")
    if not data:
        print("skipped the public recordings: TACIT_DATA is not set", file=sys.stderr)

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(COLUMNS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        recordings = [*(public(Path(data)) if data else []), simulate(path, 15_000)]
        for recording in recordings:
            writer.writerows(models(arguments.tacit, recording))
        writer.writerows(whole(arguments.tacit, recordings[0], threads) for threads in (1, 0))
        if arguments.million:
            writer.writerow(whole(arguments.tacit, simulate(path, 1_000_000), 0))


if __name__ == "__main__":
    main()
