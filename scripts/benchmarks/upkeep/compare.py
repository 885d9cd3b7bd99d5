"""Runs `tacit study --questions 4` on each recording, and prints CSV."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from deployed import tasks
from deployed.tasks import TACIT, Task


def real() -> Iterator[Task]:
    yield from tasks.targets()
    yield from tasks.nodes()


def simulated() -> Iterator[Task]:
    """Each room at five minutes a sample, which keeps a season of nightly retraining short."""
    return (task for task in tasks.simulated() if task.name.endswith("5min"))


GROUPS = {"real": real, "simulated": simulated}


def upkeep(task: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "room.csv"
        task.readings.assign(label=task.truth).to_csv(path, index_label="time")
        command: list[str | Path] = [TACIT, "study", path, "--label", "label", "--questions", "4", "--json"]
        result: dict[str, Any] = json.loads(subprocess.check_output(command))["upkeep"]
        return result


def main() -> None:
    print("task,days,frozen,with_questions,worst_run,all_labels,uploads")
    for group in sys.argv[1:] or GROUPS:
        for task in GROUPS[group]():
            result = upkeep(task)
            runs = result["runs"]
            worst = min(run["macro_f1"] for run in runs)
            scores = [result["frozen"], result["with_questions"], worst, result["all_labels"]]
            uploads = sum(run["uploads"] for run in runs) / len(runs)
            figures = ",".join(f"{score:.3f}" for score in scores)
            print(f"{task.name},{result['days']},{figures},{uploads:.1f}", flush=True)


if __name__ == "__main__":
    main()
