"""Trains with default options on the first part of each recording, predicts the rest, and prints CSV.

Tacit never sees the later labels. `f1` is computed here from its output, where no answer is a wrong one.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import f1_score

from deployed.peers import baselines, best_of_twelve
from deployed.tasks import GROUPS, TACIT, Task

COLUMNS = [
    *("group", "task", "split", "promised_f1", "low", "high", "f1", "within"),
    *("packets", "with_heartbeats", "commonest_f1", "timetable_f1", "sklearn_f1", "sklearn_changes"),
    *("model", "bytes", "poor", "train_s", "channels", "sklearn_setup"),
]
NO_ANSWER = -1


def tacit(*arguments: str | Path) -> Any:  # noqa: ANN401
    done = subprocess.run([TACIT, *arguments, "--json"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def deploy(task: Task, folder: Path) -> dict[str, object]:
    earlier, later, models, out = (folder / name for name in ("a.csv", "b.csv", "models.json", "out.csv"))
    cut = task.training_rows
    task.readings.assign(label=task.truth).iloc[:cut].to_csv(earlier, index_label="time")
    task.readings.iloc[cut:].to_csv(later, index_label="time")

    start = time.perf_counter()
    training = tacit("train", earlier, "--save", models)
    seconds = time.perf_counter() - start
    prediction = tacit("predict", models, later, "-o", out)

    truth = task.truth.iloc[cut:]
    answers = pd.read_csv(out, index_col="time", parse_dates=True)["label"].tz_localize(None)
    if list(answers.index) != list(truth.index):
        sys.exit(f"{task.name}: the predictions do not have the source's times")
    classes = sorted({*truth, *answers.dropna()})
    f1 = f1_score(truth, answers.fillna(NO_ANSWER), labels=classes, average="macro")

    nodes = prediction["nodes"]
    return {
        **promise(training["nodes"], f1),
        "f1": f1,
        "packets": prediction["packets"],
        "with_heartbeats": prediction["packets_with_heartbeats"],
        "model": " ".join(node["model"] for node in nodes),
        "channels": " ".join("+".join(node["channels"]) for node in nodes),
        "bytes": max(node["model_bytes"] for node in nodes),
        "poor": any(node["poor"] for node in nodes),
        "train_s": f"{seconds:.1f}",
    }


def promise(nodes: list[dict[str, Any]], f1: float) -> dict[str, object]:
    """Each node has its own, so a vote among several has none."""
    expected = nodes[0].get("expected") if len(nodes) == 1 else None
    if not expected:
        return {}
    low, high = expected["low"], expected["high"]
    return {"promised_f1": expected["macro_f1"], "low": low, "high": high, "within": low <= f1 <= high}


def rounded(cell: object) -> object:
    return f"{cell:.3f}" if isinstance(cell, float) else cell


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench deployed", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)} [default: all]")
    parser.add_argument("--peers", action="store_true", help="run scikit-learn beyond the targets too")
    parser.add_argument("--only", default="", metavar="TEXT", help="the tasks with this in their name")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no group {', '.join(unknown)}. Choose from {', '.join(GROUPS)}")

    table = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    table.writeheader()
    for group in arguments.groups or GROUPS:
        for task in (task for task in GROUPS[group]() if arguments.only in task.name):
            with tempfile.TemporaryDirectory() as folder:
                row = deploy(task, Path(folder)) | baselines(task)
            if arguments.peers or group == "targets":
                row |= best_of_twelve(task)
            cells = {column: rounded(cell) for column, cell in row.items()}
            table.writerow({"group": group, "task": task.name, "split": task.split, **cells})
            sys.stdout.flush()


if __name__ == "__main__":
    main()
