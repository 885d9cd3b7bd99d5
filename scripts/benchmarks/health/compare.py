"""Trains on the first rows of each recording, has the example `health` spoil the rest, and adds up."""

import argparse
import io
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from deployed import tasks
from deployed.tasks import TACIT, Task

COSTLY_F1 = 0.1


def targets() -> Iterator[Task]:
    yield from (task for task in tasks.targets() if task.name != "office-no-light")
    yield from (task for task in tasks.nodes() if task.name == "head-count")


def inner() -> Iterator[Task]:
    """Splits within the first halves, which leave the later halves unseen."""
    for task in [*tasks.targets(), *tasks.channels(), *tasks.nodes()]:
        half = task.training_rows
        for split in (0.45, 0.65):
            name = f"{task.name}-{split}"
            yield replace(
                task, name=name, readings=task.readings[:half], truth=task.truth[:half], split=split
            )


def simulated() -> Iterator[Task]:
    """Without the rooms whose node is moved, since they have a fault of their own."""
    return (task for task in tasks.simulated() if not task.name.startswith("moved"))


GROUPS: dict[str, Callable[[], Iterator[Task]]] = {
    group.__name__: group for group in (targets, inner, simulated)
}


def faults_and_alarms(task: Task) -> pd.DataFrame:
    rows = task.readings.assign(label=task.truth).rename_axis("time")
    with tempfile.TemporaryDirectory() as folder:
        first, whole, model = (Path(folder) / name for name in ("first.csv", "whole.csv", "model.json"))
        rows[: task.training_rows].to_csv(first)
        rows.to_csv(whole)
        subprocess.run([TACIT, "train", first, "--save", model], check=True, capture_output=True)
        text = subprocess.check_output(
            [TACIT.parent / "examples/health", model, whole, str(task.training_rows)], text=True
        )
    return judged(text).assign(task=task.name)


def judged(text: str) -> pd.DataFrame:
    rows = pd.read_csv(io.StringIO(text))
    matters, raised = pd.to_datetime(rows["matters"]), pd.to_datetime(rows["raised"])
    is_false = (rows["fault"] == "none") & raised.notna()
    is_costly = (rows["cost"] >= COSTLY_F1) & matters.notna()
    return rows.assign(
        costly=is_costly,
        in_time=is_costly & (raised <= matters + pd.Timedelta(days=1)),
        ever=is_costly & raised.notna(),
        false_alarms=is_false,
        at_weekends=is_false & (raised.dt.day_of_week >= 5),
    )


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    counts = ["costly", "in_time", "ever", "false_alarms", "at_weekends"]
    by_task = rows.groupby("task", sort=False).agg({"node_days": "first"} | dict.fromkeys(counts, "sum"))
    by_task.loc["all"] = by_task.sum()
    return by_task.round(1).astype(dict.fromkeys(counts, int))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--all", action="store_true")
    parser.add_argument("groups", nargs="*", default=["targets"])
    args = parser.parse_args()
    for group in args.groups:
        rows = pd.concat(map(faults_and_alarms, GROUPS[group]()))
        (rows.set_index("task") if args.all else summary(rows)).to_csv(sys.stdout)


if __name__ == "__main__":
    main()
