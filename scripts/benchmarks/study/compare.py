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
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from classifiers import PEERS

COLUMNS = ["recording", "rows", "job", "seconds", "sklearn_seconds", "speedup", "f1", "sklearn_f1", "peak_mb"]

PAPER_FOLDS = 10
SIMULATED_ROWS = 15_000
ROWS_PER_DAY = 2_880

# What RAYON_NUM_THREADS takes for one thread on each core.
ALL_CORES = 0

# One line of the output, by column. Columns that it lacks stay empty.
Line = dict[str, object]


@dataclass
class Recording:
    name: str
    files: list[Path]
    features: list[str]
    label: str


@dataclass
class TimedStudy:
    json: Any
    wall_seconds: float
    peak_mb: int


def simulated_recording(path: Path, rows: int) -> Recording:
    """Writes a head count of 0 to 2 every 30 s, with daylight, lagging heat and noise."""
    random = np.random.default_rng(1)
    stay_lengths = random.integers(20, 400, rows // 20)
    stay_counts = random.choice(3, len(stay_lengths), p=[0.6, 0.25, 0.15])
    count = np.repeat(stay_counts, stay_lengths)[:rows]

    sun = np.sin(np.arange(rows) * 2 * np.pi / ROWS_PER_DAY)
    warmth = pd.Series(count).ewm(span=60).mean().to_numpy()
    channels = {
        "Temp": 21 + sun + 0.8 * warmth + random.normal(0, 0.05, rows),
        "Humidity": 40 - 3 * sun + 2 * warmth + random.normal(0, 0.5, rows),
        "Light": 90 * np.maximum(sun, 0) + 120 * count + random.gamma(7, 6, rows),
        "Sound": random.exponential(0.05 + 0.2 * count),
    }

    times = pd.date_range("2026-01-01", periods=rows, freq="30s")
    frame = pd.DataFrame({"time": times, **channels, "Occupancy": count})
    frame.to_csv(path, index=False, float_format="%.2f")
    return Recording("simulated", [path], list(channels), "Occupancy")


def public_recordings() -> list[Recording]:
    if not os.environ.get("TACIT_DATA"):
        print("skipped the public recordings: TACIT_DATA is not set", file=sys.stderr)
        return []

    folder = Path(os.environ["TACIT_DATA"])
    room = [folder / "room-occupancy/Occupancy_Estimation.csv"]
    room_features = [f"S{node}_{channel}" for node in range(1, 5) for channel in ("Temp", "Light")]
    office = [folder / "office-occupancy" / f"data{part}.txt" for part in ("test", "training", "test2")]
    return [
        Recording("room", room, room_features, "Room_Occupancy_Count"),
        Recording("office", office, ["Temperature", "Humidity", "Light"], "Occupancy"),
    ]


def peak_mb(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss // 1024


def run_study(tacit: Path, recording: Recording, options: list[str], threads: int) -> TimedStudy:
    files = [str(file) for file in recording.files]
    command = [str(tacit), "study", *files, "--label", recording.label, "--json", *options]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}

    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        output.seek(0)
        return TimedStudy(json.load(output), seconds, peak_mb(usage))


def compare_models(tacit: Path, recording: Recording) -> Iterator[Line]:
    """A line for each model, on one thread and complete data."""
    options = ["--features", ",".join(recording.features), "--schemes", "full", "--no-tune"]
    study = run_study(tacit, recording, options, threads=1)
    results = {result["model"]: result for result in study.json["results"]}

    frame = pd.concat(pd.read_csv(file) for file in recording.files)
    rows = frame[recording.features].to_numpy(dtype=float)
    labels = frame[recording.label].to_numpy()

    for model, peer in PEERS.items():
        started = time.perf_counter()
        predicted = cross_val_predict(peer, rows, labels, cv=StratifiedKFold(PAPER_FOLDS))
        peer_seconds = time.perf_counter() - started
        peer_f1 = metrics.f1_score(labels, predicted, average="macro")

        ours = results[model]
        yield {
            "recording": recording.name,
            "rows": len(labels),
            "job": model,
            "seconds": f"{ours['seconds']:.4f}",
            "sklearn_seconds": f"{peer_seconds:.4f}",
            "speedup": f"{peer_seconds / ours['seconds']:.1f}",
            "f1": f"{ours['macro_f1']:.4f}",
            "sklearn_f1": f"{peer_f1:.4f}",
        }


def time_default_study(tacit: Path, recording: Recording, threads: int) -> Line:
    study = run_study(tacit, recording, [], threads)
    thread_count = os.cpu_count() if threads == ALL_CORES else threads

    # A child's peak starts at its parent's, so a smaller one cannot be told.
    own_peak_mb = peak_mb(resource.getrusage(resource.RUSAGE_SELF))
    is_peak_known = study.peak_mb > own_peak_mb
    return {
        "recording": recording.name,
        "rows": study.json["rows"],
        "job": f"default study on {thread_count} threads",
        "seconds": f"{study.wall_seconds:.2f}",
        "peak_mb": study.peak_mb if is_peak_known else f"at most {study.peak_mb}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tacit", type=Path)
    parser.add_argument("--million", action="store_true", help="also study a million simulated rows")
    arguments = parser.parse_args()

    recordings = public_recordings()
    writer = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    writer.writeheader()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        recordings.append(simulated_recording(path, SIMULATED_ROWS))
        for recording in recordings:
            writer.writerows(compare_models(arguments.tacit, recording))

        for threads in (1, ALL_CORES):
            writer.writerow(time_default_study(arguments.tacit, recordings[0], threads))
        if arguments.million:
            huge = simulated_recording(path, 1_000_000)
            writer.writerow(time_default_study(arguments.tacit, huge, ALL_CORES))


if __name__ == "__main__":
    main()
