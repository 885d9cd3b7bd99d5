"""Times Tacit's boosted trees, scikit-learn's and LightGBM's with the same settings, and prints CSV.

Each learns from the rows before several starting points, and labels the rows up to the next one.
The public recordings are used if TACIT_DATA names their folder. Simulated rows always are.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import f1_score

from boost.tasks import Task, recorded, simulated

TREES = 40
DEPTHS = (2, 3)
RATE = 0.1
BINS = 64
LEAF_ROWS = 20
# As a share of the curvature under the prior, which is how Tacit takes it.
RIDGE = 0.002

# The starting points, and the end, as shares of the rows.
STARTS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)

# A small fit is repeated, up to about this many values in all.
TIMED_VALUES = 2_000_000
REPEATS = range(3, 21)


@dataclass
class Job:
    task: Task
    depth: int
    start: int
    end: int

    @property
    def training(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        return self.task.features[: self.start], self.task.labels[: self.start]

    @property
    def tested(self) -> NDArray[np.float64]:
        return self.task.features[self.start : self.end]

    @property
    def repeats(self) -> int:
        return int(np.clip(TIMED_VALUES // self.training[0].size, REPEATS[0], REPEATS[-1]))

    @property
    def peer_rounds(self) -> int:
        """Past two classes a peer's round grows a tree for each, where Tacit's grows one for all."""
        return TREES if self.task.classes == 2 else TREES // self.task.classes

    @property
    def peer_ridge(self) -> float:
        shares = np.bincount(self.training[1]) / self.start
        return float(RIDGE * self.start * np.mean(shares * (1 - shares)))


@dataclass
class Fit:
    """`seconds` are the processor's, for one fit."""

    seconds: float
    splits: int
    labels: list[int]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fit_tacit(program: Path, job: Job) -> Fit:
    """Its time includes starting the process, reading the rows and labelling."""
    with tempfile.NamedTemporaryFile() as table:
        np.column_stack([job.task.labels, job.task.features])[: job.end].astype("<i2").tofile(table.name)
        request = {
            "table": table.name,
            "features": job.task.features.shape[1],
            "classes": job.task.classes,
            "training_rows": job.start,
            "repeats": job.repeats,
            "rounds": TREES,
            "depth": job.depth,
            "rate": RATE,
            "min_leaf": LEAF_ROWS / job.start,
            "ridge": RIDGE,
        }
        before = children_seconds()
        answer = subprocess.check_output([program], input=json.dumps(request), text=True)
        return Fit((children_seconds() - before) / job.repeats, **json.loads(answer))


def timed(fit: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The seconds of one fit, after one to warm up, and the model."""
    model = fit()
    before = time.process_time()
    for _ in range(repeats):
        fit()
    return (time.process_time() - before) / repeats, model


def fit_sklearn(job: Job) -> Fit:
    trainer = HistGradientBoostingClassifier(
        max_iter=job.peer_rounds,
        max_depth=job.depth,
        learning_rate=RATE,
        max_bins=BINS,
        min_samples_leaf=LEAF_ROWS,
        l2_regularization=job.peer_ridge,
        early_stopping=False,
    )
    seconds, model = timed(lambda: trainer.fit(*job.training), job.repeats)
    splits = sum(len(tree.nodes) // 2 for trees in model._predictors for tree in trees)
    return Fit(seconds, splits, list(model.predict(job.tested)))


def fit_lightgbm_with(layout: str, job: Job) -> Fit:
    is_binary = job.task.classes == 2
    settings = {
        "objective": "binary" if is_binary else "multiclass",
        "num_class": 1 if is_binary else job.task.classes,
        "max_depth": job.depth,
        "num_leaves": 2**job.depth,
        "learning_rate": RATE,
        "max_bin": BINS,
        "min_data_in_leaf": LEAF_ROWS,
        "lambda_l2": job.peer_ridge,
        "num_threads": 1,
        "verbosity": -1,
        layout: True,
    }
    seconds, model = timed(
        lambda: lightgbm.train(settings, lightgbm.Dataset(*job.training), job.peer_rounds), job.repeats
    )
    splits = sum(tree["num_leaves"] - 1 for tree in model.dump_model()["tree_info"])
    chances = model.predict(job.tested)
    return Fit(seconds, splits, list(chances.round() if is_binary else chances.argmax(axis=1)))


def fit_lightgbm(job: Job) -> Fit:
    """With the quicker of its layouts, so that it spends no time on trying them."""
    fits = [fit_lightgbm_with(layout, job) for layout in ("force_row_wise", "force_col_wise")]
    return min(fits, key=lambda fit: fit.seconds)


def compare(program: Path, task: Task, depth: int) -> list[list[object]]:
    """A line for each trainer, with its means over the starting points."""
    trainers: dict[str, Callable[[Job], Fit]] = {
        "tacit": partial(fit_tacit, program),
        "scikit-learn": fit_sklearn,
        "lightgbm": fit_lightgbm,
    }
    starts = [int(share * len(task.labels)) for share in STARTS]
    jobs = [Job(task, depth, start, end) for start, end in pairwise(starts)]
    # They take turns, so that a busy moment of the machine falls on all of them.
    turns = [{name: trainer(job) for name, trainer in trainers.items()} for job in jobs]

    rows = round(np.mean([job.start for job in jobs]))
    seconds = {name: np.mean([turn[name].seconds for turn in turns]) for name in trainers}
    lines: list[list[object]] = []
    for name in trainers:
        splits = np.mean([turn[name].splits for turn in turns])
        labels = np.concatenate([turn[name].labels for turn in turns])
        f1 = f1_score(task.labels[starts[0] :], labels, average="macro")
        figures = [f"{1000 * seconds[name]:.2f}", f"{seconds[name] / seconds['tacit']:.1f}", f"{f1:.3f}"]
        lines.append([task.name, rows, task.features.shape[1], depth, name, round(splits), *figures])
    return lines


def main() -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["task", "rows", "features", "depth", "trainer", "splits", "ms", "times_tacit", "f1"])
    for task in [*recorded(), simulated(715, 12), simulated(71_430, 12)]:
        for depth in DEPTHS:
            writer.writerows(compare(Path(sys.argv[1]), task, depth))
            sys.stdout.flush()


if __name__ == "__main__":
    main()
