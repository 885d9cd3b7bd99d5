"""Tacit's stream clustering beside its Python peers, with k = 5.

Takes the path of the `cluster_measure` example, and prints CSV.

A method's ratio is the squared error of its final centres over the standardised stream, divided by that of
scikit-learn's batch k-means++. Tacit gets the stream in its own units, and the peers get it standardised.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from river import cluster
from sklearn.cluster import KMeans, MiniBatchKMeans

Points = NDArray[np.float64]
K = 5
CHUNK = 256


class Result(NamedTuple):
    centres: Points
    """Standardised."""
    seconds: float
    state_bytes: str = ""
    """Only Tacit says."""


def streams() -> Iterator[tuple[str, Points]]:
    if folder := os.environ.get("TACIT_DATA"):
        files = [f"office-occupancy/data{part}.txt" for part in ("test", "training", "test2")]
        office = pd.concat([pd.read_csv(Path(folder, file)) for file in files])
        room = pd.read_csv(Path(folder, "room-occupancy/Occupancy_Estimation.csv"))
        for name, table, features in (
            ("office", office, "CO2 Temperature"),
            ("office", office, "Temperature Humidity Light"),
            ("room", room, "S1_Temp S1_Light S5_CO2"),
        ):
            yield f"{name} {features}", table[features.split()].to_numpy(float)
    random = np.random.default_rng(0)
    uniform = random.integers(1, 10_000_001, (12_256, 2)).astype(float)
    yield "synthetic uniform", uniform
    yield "synthetic sorted", uniform[uniform[:, 0].argsort()]
    yield "synthetic heavy-tailed", random.standard_t(3, (12_256, 3))


def ratio(points: Points, centres: Points) -> float:
    error = np.min([((points - centre) ** 2).sum(axis=1) for centre in centres], axis=0).sum()
    return float(error / KMeans(K, n_init=10, random_state=0).fit(points).inertia_)


def tacit(raw: Points, *options: str) -> Result:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        pd.DataFrame(raw, columns=list("abc")[: raw.shape[1]]).to_csv(file.name, index=False)
        printed = subprocess.check_output([sys.argv[1], "centres", file.name, *options], text=True)
    costs, *centres = (line.split(",") for line in printed.splitlines())
    seconds, state_bytes = costs
    return Result(standardised(np.array(centres, dtype=float), raw), float(seconds), state_bytes)


def standardised(points: Points, stream: Points) -> Points:
    return np.asarray((points - stream.mean(axis=0)) / stream.std(axis=0))


def mini_batch(points: Points) -> Points:
    model = MiniBatchKMeans(K, n_init=3, random_state=0)
    for chunk in np.array_split(points, range(CHUNK, len(points), CHUNK)):
        model.partial_fit(chunk)
    return np.asarray(model.cluster_centers_)


def river(model: cluster.CluStream | cluster.STREAMKMeans, points: Points) -> Points:
    for point in points.tolist():
        model.learn_one(dict(enumerate(point)))  # type: ignore[no-untyped-call]
    channels = range(points.shape[1])
    return np.array([[centre[channel] for channel in channels] for centre in model.centers.values()])


def clustream(points: Points) -> Points:
    """At its quickest: with about as many micro-clusters as Tacit has points, and k-means only at the end."""
    model = cluster.CluStream(
        n_macro_clusters=K,
        max_micro_clusters=48,
        time_window=10**6,
        time_gap=len(points),
        halflife=0.2,
        seed=0,
    )
    return river(model, points)


def stream_k_means(points: Points) -> Points:
    model = cluster.STREAMKMeans(CHUNK, K, halflife=0.05, seed=0)  # type: ignore[no-untyped-call]
    return river(model, points)


PEERS: dict[str, Callable[[Points], Points]] = {
    "river clustream": clustream,
    "river streamkmeans": stream_k_means,
    "sklearn mini-batch": mini_batch,
}


def compare() -> None:
    print("stream,method,ratio,samples_per_second,times_clustream,state_bytes")
    for name, raw in streams():
        points = standardised(raw, raw)
        results = {f"tacit {method}": tacit(raw, method) for method in ("summary", "window")}
        for peer, run in PEERS.items():
            start = time.process_time()
            centres = run(points)
            results[peer] = Result(centres, time.process_time() - start)
        for method, (centres, seconds, state) in results.items():
            rate = len(points) / seconds
            lead = results["river clustream"].seconds / seconds
            print(f"{name},{method},{ratio(points, centres):.3f},{rate:.0f},{lead:.1f},{state}", flush=True)


def forgetting() -> None:
    """Five groups of unit spread that move 60 units in 50,000 samples, judged on the last 2,000."""
    random = np.random.default_rng(1)
    count = 50_000
    recent = 2_000
    homes = random.uniform(0, 20, (K, 2))[random.integers(K, size=count)]
    raw = homes + random.normal(size=(count, 2)) + np.linspace([0, 0], [48, 36], count)
    print("\nhalf_life_samples,ratio_on_last_2000")
    for half_life in ([], ["8000"], ["2000"], ["500"]):
        centres = tacit(raw, "summary", *half_life).centres
        print(f"{''.join(half_life) or 'off'},{ratio(standardised(raw[-recent:], raw), centres):.3f}")


if __name__ == "__main__":
    compare()
    forgetting()
