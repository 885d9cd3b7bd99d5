"""Prints a CSV table for each group.

peers: each kind beside scikit-learn. smartcore: our trainers beside its own. deployed: trains with default
options on the first half of each recording, and predicts the second, beside both baselines and
what training promised.
"""

import argparse
import csv
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from counting.peers import peers, smartcore
from counting.tasks import lecture_room, simulated
from deployed.compare import rounded, tacit
from deployed.tasks import Task


def deploy(task: Task, folder: Path) -> dict[str, object]:
    earlier, later, models, out = (folder / name for name in ("a.csv", "b.csv", "models.json", "out.csv"))
    cut = task.training_rows
    rows = task.readings.assign(label=task.truth)
    rows.iloc[:cut].to_csv(earlier, index_label="time")
    rows.iloc[cut:].to_csv(later, index_label="time")
    tacit("train", earlier, "--number", "--save", models)
    prediction = tacit("predict", models, later, "-o", out)

    errors = abs(pd.read_csv(out)["label"].to_numpy() - task.truth.iloc[cut:].to_numpy())
    node = prediction["nodes"][0]
    expected = node["expected"] or {}
    return {
        "task": task.name,
        "model": node["model"],
        "recommended": not node["poor"],
        "promised_mae": expected.get("mae"),
        "low": expected.get("low"),
        "high": expected.get("high"),
        "mae": errors.mean(),
        "within_promise": node["within_expected"],
        "within_one": (errors <= 1).mean(),
        **{f"{baseline['name']}_mae": baseline["mae"] for baseline in prediction["baselines"]},
        "packets": prediction["packets"],
        "rows": prediction["rows"],
        "bytes": node["model_bytes"],
    }


def deployed(folder: Path) -> Iterator[dict[str, object]]:
    return (deploy(task, folder) for task in chain([lecture_room()], simulated()))


GROUPS: dict[str, Callable[[Path], Iterator[dict[str, object]]]] = {
    group.__name__: group for group in (peers, smartcore, deployed)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench numbers", description=__doc__)
    parser.add_argument("group", nargs="?", choices=GROUPS, help="[default: all]")
    chosen = parser.parse_args().group

    table = csv.writer(sys.stdout, lineterminator="\n")
    for group in [chosen] if chosen else GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            for index, row in enumerate(GROUPS[group](Path(folder))):
                if index == 0:
                    table.writerow(row)
                table.writerow(map(rounded, row.values()))
                sys.stdout.flush()


if __name__ == "__main__":
    main()
