"""Each kind in the node's integers, beside scikit-learn on the same features and forward folds.

`plain` gives both the same penalty. Under `tuned` each chooses its own, on thirds of its training rows.
Every answer is rounded, and cut to the range of the training labels. No dead band is applied.
"""

import csv
import json
import subprocess
import timeit
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Lasso, LassoCV, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from counting.tasks import degenerate, lecture_room, room_occupancy
from deployed.tasks import TACIT

Values = NDArray[np.float64]

SETTINGS = [
    ("ridge", "plain"),
    ("lasso", "plain"),
    ("boost", "plain"),
    ("ridge", "tuned"),
    ("lasso", "tuned"),
]
TIMED_FITS = 7


def peer(kind: str, setting: str, penalty: float, numbers: Values) -> RegressorMixin:
    """Tacit's penalties are for the mean squared error of standardised numbers."""
    if kind == "boost":
        return HistGradientBoostingRegressor(
            loss="absolute_error", max_depth=2, learning_rate=0.3, max_bins=64, early_stopping=False
        )
    rows, deviation = len(numbers), float(numbers.std())
    linear = {
        ("ridge", "plain"): Ridge(penalty * rows),
        ("lasso", "plain"): Lasso(penalty * deviation, max_iter=100_000),
        ("ridge", "tuned"): RidgeCV(
            np.geomspace(3e-4, 0.3, 4) * rows, cv=3, scoring="neg_mean_absolute_error"
        ),
        ("lasso", "tuned"): LassoCV(alphas=np.geomspace(1e-3, 0.1, 4) * deviation, cv=3, max_iter=100_000),
    }
    return make_pipeline(StandardScaler(), linear[kind, setting])


def compare(fits: dict[str, Any], kind: str, setting: str) -> dict[str, object]:
    features, numbers = np.array(fits["features"]), np.array(fits["numbers"])
    ours = fits["kinds"][kind][setting]

    def fit(end: int) -> RegressorMixin:
        model = peer(kind, setting, fits["penalties"].get(kind, 0), numbers[:end])
        return model.fit(features[:end], numbers[:end])

    def answers(start: int) -> Values:
        given: Values = fit(start).predict(features[start:]).round()
        return given.clip(numbers[:start].min(), numbers[:start].max())

    truth = np.concatenate([numbers[start:] for start in fits["starts"]])
    our_error = np.abs(np.concatenate(ours["answers"]) - truth).mean()
    their_error = np.abs(np.concatenate([answers(start) for start in fits["starts"]]) - truth).mean()
    their_seconds = min(timeit.repeat(lambda: fit(len(numbers)), number=1, repeat=TIMED_FITS))
    return {
        "rows": len(numbers),
        "features": features.shape[1],
        "model": kind,
        "setting": setting,
        "mae": f"{our_error:.4f}",
        "sklearn_mae": f"{their_error:.4f}",
        "ratio": our_error / their_error,
        "fit_ms": f"{1000 * ours['seconds']:.1f}",
        "sklearn_fit_ms": f"{1000 * their_seconds:.1f}",
    }


def peers(folder: Path) -> Iterator[dict[str, object]]:
    lecture = lecture_room()
    for task, inputs in [
        (lecture, "readings"),
        (lecture, "trends+time"),
        (degenerate(lecture), "readings"),
        (room_occupancy(), "readings"),
    ]:
        file = folder / "rows.csv"
        task.readings.assign(label=task.truth).to_csv(file, index_label="time")
        fits = json.loads(
            subprocess.check_output([TACIT.parent / "examples/number_fits", file, "label", inputs])
        )
        for kind, setting in SETTINGS:
            yield {"task": task.name, "inputs": inputs, **compare(fits, kind, setting)}


def smartcore(folder: Path) -> Iterator[dict[str, object]]:
    """Fitting times alone, of each trainer that smartcore has too."""
    task = room_occupancy()
    file = folder / "rows.csv"
    task.readings.assign(label=task.truth).to_csv(file, index_label="time")
    printed = subprocess.check_output([TACIT.parent / "examples/smartcore_fits", file, "label"], text=True)
    return ({"task": task.name, **row} for row in csv.DictReader(printed.splitlines()))
