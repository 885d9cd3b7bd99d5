"""Trains each way to decide a zone, predicts rows that it never saw, and prints CSV.

`f1` is computed here from Tacit's output, where no answer is a wrong one. `packets` has no heartbeats.
"""

import argparse
import csv
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score

from deployed.compare import NO_ANSWER, rounded, tacit
from zones.rooms import GROUPS, Room

WAYS = {
    "vote": ["--scheme", "settled"],
    "fused": ["--scheme", "fused"],
    "default": [],
}
COLUMNS = [
    "group",
    "room",
    "way",
    "f1",
    "commonest_f1",
    "packets",
    "streaming",
    "with_heartbeats",
    "train_s",
    "chosen",
]


def write(readings: pd.DataFrame, truth: pd.Series | None, folder: Path) -> list[Path]:
    """A file for each node."""
    folder.mkdir(exist_ok=True)
    paths = []
    for node in dict.fromkeys(name.split("_")[0] for name in readings):
        own = readings.filter(regex=f"^{node}_").rename(columns=lambda name: name.split("_", 1)[1])
        if truth is not None:
            own["label"] = truth
        paths.append(folder / f"{node}.csv")
        own.assign(node=node).to_csv(paths[-1], index_label="time")
    return paths


def deploy(room: Room, options: list[str], folder: Path) -> dict[str, object]:
    models, out = folder / "models.json", folder / "out.csv"
    truth, answers, commonest, chosen = [], [], [], []
    packets = with_heartbeats = 0
    seconds = 0.0
    for is_tested in room.tests:
        earlier = write(room.readings[~is_tested], room.truth[~is_tested], folder / "earlier")
        later = write(room.readings[is_tested], None, folder / "later")
        start = time.perf_counter()
        training = tacit("train", *earlier, "--save", models, *options)
        seconds += time.perf_counter() - start
        prediction = tacit("predict", models, *later, "-o", out)

        truth += list(room.truth[is_tested])
        answers += list(pd.read_csv(out)["label"].fillna(NO_ANSWER))
        commonest += [room.truth[~is_tested].mode()[0]] * int(is_tested.sum())
        packets += prediction["packets"]
        with_heartbeats += prediction["packets_with_heartbeats"]
        for zone in training["zones"]:
            if zone["recommended"] is not None:
                best = zone["candidates"][zone["recommended"]]
                chosen.append(f"{best['way']} {best['model'] or ''} on {len(best['members'])}")

    classes = sorted(set(truth))
    return {
        "f1": f1_score(truth, answers, labels=classes, average="macro"),
        "commonest_f1": f1_score(truth, commonest, labels=classes, average="macro"),
        "packets": packets,
        "streaming": len(truth) * room.node_count,
        "with_heartbeats": with_heartbeats,
        "train_s": f"{seconds / len(room.tests):.1f}",
        "chosen": " or ".join(dict.fromkeys(chosen)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench zones", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)} [default: all]")
    groups = parser.parse_args().groups or list(GROUPS)
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {', '.join(unknown)}. Choose from {', '.join(GROUPS)}")

    table = csv.DictWriter(sys.stdout, COLUMNS, lineterminator="\n")
    table.writeheader()
    for group in groups:
        for room in GROUPS[group]():
            for way, options in WAYS.items():
                with tempfile.TemporaryDirectory() as folder:
                    cells = {
                        column: rounded(cell) for column, cell in deploy(room, options, Path(folder)).items()
                    }
                table.writerow({"group": group, "room": room.name, "way": way, **cells})
                sys.stdout.flush()


if __name__ == "__main__":
    main()
