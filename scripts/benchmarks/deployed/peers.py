"""What a saved model is measured against: baselines without sensors, and scikit-learn with hindsight."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from deployed.tasks import Task

TREND_MINUTES = (20, 160, 1280)
SLOT_MINUTES = 30
MODELS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "boosted": HistGradientBoostingClassifier(max_iter=40, max_depth=3, early_stopping=False),
}


def later_f1(task: Task, answers: np.ndarray) -> float:
    """Of an answer for each row after training."""
    return float(f1_score(task.truth.iloc[task.training_rows :], answers, average="macro"))


def minute_of_day(task: Task) -> np.ndarray:
    return np.asarray(task.truth.index.hour * 60 + task.truth.index.minute)


def baselines(task: Task) -> dict[str, object]:
    """The commonest class in training: overall, and in each half hour of a weekday or a weekend."""
    cut = task.training_rows
    learned = task.truth.iloc[:cut]
    commonest = learned.mode()[0]
    slots = 2 * (minute_of_day(task) // SLOT_MINUTES) + (task.truth.index.dayofweek >= 5)
    timetable = learned.groupby(slots[:cut]).agg(lambda classes: classes.mode()[0])
    by_timetable = timetable.reindex(slots[cut:], fill_value=commonest).to_numpy()
    return {
        "commonest_f1": later_f1(task, np.full(len(by_timetable), commonest)),
        "timetable_f1": later_f1(task, by_timetable),
    }


def feature_sets(task: Task) -> Iterator[tuple[str, np.ndarray]]:
    """A trend is a reading less its running average."""
    readings = task.readings
    period = readings.index.to_series().diff().median() / pd.Timedelta(minutes=1)
    averages = [readings.ewm(alpha=min(1, period / span), adjust=False).mean() for span in TREND_MINUTES]
    angle = 2 * np.pi * minute_of_day(task) / 1440
    parts = {
        "readings": readings.to_numpy(),
        "trends": np.hstack([readings - average for average in averages]),
        "clock": np.column_stack([np.sin(angle), np.cos(angle)]),
    }
    for name in ("readings", "readings+trends", "trends", "readings+trends+clock", "trends+clock", "clock"):
        yield name, np.hstack([parts[part] for part in name.split("+")])


def best_of_twelve(task: Task) -> dict[str, object]:
    """The set-up that scores best on the very rows that it is tested on."""
    cut = task.training_rows
    answers = {
        f"{name} {features}": model.fit(values[:cut], task.truth.iloc[:cut]).predict(values[cut:])
        for features, values in feature_sets(task)
        for name, model in MODELS.items()
    }
    best = max(answers, key=lambda setup: later_f1(task, answers[setup]))
    return {
        "sklearn_f1": later_f1(task, answers[best]),
        "sklearn_changes": 1 + np.count_nonzero(np.diff(answers[best])),
        "sklearn_setup": best,
    }
