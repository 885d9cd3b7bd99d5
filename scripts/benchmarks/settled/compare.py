"""Reads Tacit's results from standard input, and prints them as CSV with a summary of each group.

The `reference` group is measured against the paper's rule on scikit-learn's models, computed here. The
other groups are measured against Tacit's own `on-change`.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from classifiers import PEERS

BASELINE = ["on_change_packets", "on_change_f1", "on_change_missed"]


def reference_tasks(folder: Path) -> dict[str, tuple[pd.DataFrame, pd.Series]]:
    parts = [folder / "office-occupancy" / f"data{part}.txt" for part in ("test", "training", "test2")]
    office = pd.concat([pd.read_csv(part) for part in parts], ignore_index=True)
    room = pd.read_csv(folder / "room-occupancy/Occupancy_Estimation.csv")
    people = room["Room_Occupancy_Count"]
    return {
        "office": (office[["Temperature", "Humidity", "Light"]], office["Occupancy"]),
        "room-16": (room.filter(regex=r"^S\d_"), people),
        **{f"presence-S{n}": (room.filter(like=f"S{n}_"), people.clip(upper=1)) for n in (1, 2, 3)},
    }


def on_change(model: str, readings: pd.DataFrame, truth: pd.Series) -> list[float]:
    """Packets, macro F1, and the stretches of one true class in which the label was never right."""
    given = pd.Series(
        cross_val_predict(PEERS[model], readings.to_numpy(float), truth, cv=StratifiedKFold(10))
    )
    packets = given.ne(given.shift()).sum()
    event_numbers = truth.ne(truth.shift()).cumsum()
    caught = given.eq(truth).groupby(event_numbers).any()
    return [packets, metrics.f1_score(truth, given, average="macro"), (~caught).sum()]


def summary(group: str, rows: pd.DataFrame) -> dict[str, object]:
    best = rows.groupby("task")[["f1", "on_change_f1"]].max()
    return {
        "group": group,
        "task": "all",
        "model": "all",
        **rows[["on_change_packets", "on_change_missed", "packets", "missed"]].sum(),
        **rows[["on_change_f1", "f1", "f1_gain"]].mean(),
        "times_fewer": np.exp(np.log(rows["times_fewer"]).mean()),
        "least_gain_of_a_best_f1": (best["f1"] - best["on_change_f1"]).min(),
    }


def main() -> None:
    rows = pd.read_csv(sys.stdin)
    if folder := os.environ.get("TACIT_DATA"):
        tasks = reference_tasks(Path(folder))
        for index, row in rows[rows["group"] == "reference"].iterrows():
            rows.loc[index, BASELINE] = on_change(row["model"], *tasks[row["task"]])
    rows["times_fewer"] = rows["on_change_packets"] / rows["packets"]
    rows["f1_gain"] = rows["f1"] - rows["on_change_f1"]
    groups = rows.groupby("group", sort=False)
    summaries = pd.DataFrame(summary(name, group) for name, group in groups)
    pd.concat([rows, summaries]).to_csv(sys.stdout, index=False, float_format="%.4f")


if __name__ == "__main__":
    main()
