"""Replays each recording through a quiet stand-in, with history off, fixed and by default. Prints CSV.

The node runs the model that `train` recommends from the first half. `ratio` is its packets over those with
history off. Shewhart has the fixed tolerances and the same heartbeat. `worst_error` is in tolerances, over
every exported row. `f1` is on the exact second half, of a model trained on the first half as the lab has it.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from deployed import tasks
from deployed.compare import NO_ANSWER, rounded, tacit
from deployed.tasks import TACIT, Task

OFFICE = {"Temperature": 0.1, "Humidity": 1, "Light": 10}
LECTURE_ROOM = {tasks.SOUND: 1, tasks.HUMIDITY: 1, tasks.TEMPERATURE: 0.1, tasks.LIGHT: 10, tasks.CO2: 25}
ROOM_S1 = {"S1_Temp": 0.1, "S1_Light": 10, "S1_Sound": 0.1}
OFFICE_NO_LIGHT = {"Temperature": 0.1, "Humidity": 1, "CO2": 25}

HEARTBEAT = pd.Timedelta("1h")
COLUMNS = [
    *("task", "history", "packets_a_day", "ratio", "shewhart_a_day", "rows", "of_rows"),
    *("worst_error", "worst_time_s", "f1", "tolerances"),
]


def all_tasks() -> Iterator[tuple[Task, dict[str, float]]]:
    yield tasks.office("office", list(OFFICE)), OFFICE
    yield tasks.lecture_room("lecture-room", list(LECTURE_ROOM)), LECTURE_ROOM
    s1 = next(tasks.nodes())
    yield Task("room-S1", s1.readings, s1.truth), ROOM_S1
    yield tasks.office("office-no-light", list(OFFICE_NO_LIGHT)), OFFICE_NO_LIGHT


def shewhart_packets(readings: pd.DataFrame, tolerances: dict[str, float]) -> int:
    scaled = (readings / pd.Series(tolerances))[list(tolerances)].to_numpy()
    packets, last, sent = 1, scaled[0], readings.index[0]
    for time, row in zip(readings.index, scaled, strict=True):
        if (np.abs(row - last) > 1 + 1e-9).any() or time - sent >= HEARTBEAT:
            packets, last, sent = packets + 1, row, time
    return packets


@contextmanager
def running(*arguments: str | Path) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        [TACIT, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(process: subprocess.Popen[str], word: str) -> None:
    if not any(word in line for line in process.stdout or []):
        sys.exit(f"{process.args!r} ended before it printed {word}")


def replay(task: Task, history: str, folder: Path) -> Path:
    """Gives a lab with the first half as exact samples, some weeks earlier, and then all as history."""
    lab, port, earlier, later = (folder / name for name in ("lab", "port", "earlier.csv", "later.csv"))
    rows = task.readings.assign(label=task.truth)
    first_half = rows.iloc[: task.training_rows]
    weeks = (first_half.index[-1] - rows.index[0]).days // 7 + 2
    first_half.shift(freq=-pd.Timedelta(weeks=weeks)).to_csv(earlier, index_label="time")
    rows.to_csv(later, index_label="time")

    subprocess.run([TACIT, "init", lab, "--time-zone", "UTC"], check=True, capture_output=True)
    with running("sim", earlier, "--then", later, "--one-node", "--port", port) as stand_in:
        wait_for(stand_in, "tacit run")
        with running("run", "--headless", "--lab", lab, "--serial", port) as collector:
            wait_for(collector, "Collecting")
            wait_for(stand_in, "Paused")
            tacit("node", "set", "--all", "--history", history, "--lab", lab)
            tacit("train", "--lab", lab)
            tacit("upload", "--lab", lab)
            wait_for(stand_in, "Finished")
    return lab


def compare_export(task: Task, lab: Path) -> dict[str, object]:
    subprocess.run([TACIT, "export", lab, "-o", lab.with_name("export.csv")], check=True, capture_output=True)
    exported = pd.read_csv(lab.with_name("export.csv"), index_col="time", parse_dates=True).tz_localize(None)
    exported = exported[exported.index >= task.readings.index[0] - HEARTBEAT]
    cells: dict[str, object] = {"rows": len(exported), "of_rows": len(task.readings)}
    if len(exported) != len(task.readings):
        return cells

    channels = tacit("inspect", lab)["nodes"][0]["channels"]
    encodings = [channel["encoding"] for channel in tacit("node", "--lab", lab)[0]["channels"]]
    errors = []
    for place, (channel, encoding) in enumerate(zip(channels, encodings, strict=True)):
        # A stand-in's sensor has a range, as a real one does.
        step = encoding["step"] * 10.0 ** encoding["exponent"]
        sensed = task.readings.iloc[:, place].clip(
            *((encoding["offset"] + end) * step for end in (-32_767, 32_767))
        )
        errors.append(
            np.nanmax(np.abs(exported.iloc[:, place].to_numpy() - sensed.to_numpy())) / channel["tolerance"]
        )
    is_resting = exported.isna().mean() > 0.5
    return cells | {
        "worst_error": max(errors),
        "worst_time_s": f"{abs(exported.index - task.readings.index).max().total_seconds():.1f}",
        "tolerances": " ".join(
            f"{channel['name']}={channel['tolerance']}{'(resting)' * bool(is_resting.iloc[place])}"
            for place, channel in enumerate(channels)
        ),
    }


def later_f1(task: Task, lab: Path, is_exact: bool) -> float:
    start, middle = task.readings.index[0], task.readings.index[task.training_rows]
    span = (
        ["--to", str(start - HEARTBEAT)]
        if is_exact
        else ["--from", str(start - HEARTBEAT), "--to", str(middle)]
    )
    models, later, out = (lab.with_name(name) for name in ("models.json", "second-half.csv", "out.csv"))
    task.readings.iloc[task.training_rows :].to_csv(later, index_label="time")
    tacit("train", lab, *span, "--save", models)
    tacit("predict", models, later, "--one-node", "-o", out)
    truth = task.truth.iloc[task.training_rows :]
    answers = pd.read_csv(out)["label"].fillna(NO_ANSWER)
    return float(f1_score(truth, answers, labels=sorted(set(truth)), average="macro"))


def measure(task: Task, tolerances: dict[str, float]) -> Iterator[dict[str, object]]:
    days = len(task.readings) * task.readings.index.diff().median() / pd.Timedelta("1D")
    fixed = ",".join(f"{name}={value}" for name, value in tolerances.items())
    alone = 0
    for name, history in {"off": "off", "fixed": fixed, "auto": "auto"}.items():
        with tempfile.TemporaryDirectory() as folder:
            lab = replay(task, history, Path(folder))
            counts = tacit("report", "--lab", lab, "--from", str(task.readings.index[0]))["nodes"][0][
                "packets"
            ]
            packets = counts["changes"] + counts["heartbeats"] + counts["history"]
            alone = alone or packets
            yield {
                "task": task.name,
                "history": name,
                "packets_a_day": f"{packets / days:.1f}",
                "ratio": packets / alone,
                "shewhart_a_day": f"{shewhart_packets(task.readings, tolerances) / days:.1f}",
                "f1": later_f1(task, lab, is_exact=name == "off"),
                **compare_export(task, lab),
            }


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench history", description=__doc__)
    parser.add_argument(
        "tasks", nargs="*", metavar="TASK", help="office, lecture-room, room-S1 or office-no-light"
    )
    wanted = parser.parse_args().tasks

    table = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    table.writeheader()
    for task, tolerances in all_tasks():
        if task.name in wanted or not wanted:
            for cells in measure(task, tolerances):
                table.writerow({column: rounded(cell) for column, cell in cells.items()})
                sys.stdout.flush()


if __name__ == "__main__":
    main()
