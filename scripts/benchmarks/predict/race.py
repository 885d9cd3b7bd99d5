"""Times `tacit predict` beside pandas and scikit-learn, and prints CSV.

Each side trains the same kind of model on the plain readings of a simulated log's first rows. It then reads
the whole log, labels it and writes each row's time and label. Both may use all cores. Tacit's time includes
starting its process, and counting packets. The peer's leaves out its imports, and it passes times on as text.
`model_only` is the peer's `predict` on rows that are in memory already, against the whole of Tacit's command.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from sklearn.base import ClassifierMixin

from classifiers import PEERS
from study.compare import simulated_recording

MODELS = ["lda", "qda", "gnb", "tree", "forest"]
TRAINING_ROWS = 15_000
REPEATS = 3


def best_seconds(job: Callable[..., object], *arguments: object) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - started)
    return min(times)


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def predict_with_peer(peer: ClassifierMixin, log: Path, output: Path) -> None:
    frame = pd.read_csv(log, engine="pyarrow", dtype={"time": str})
    labels = peer.predict(frame.drop(columns="time").to_numpy())
    pd.DataFrame({"time": frame["time"], "label": labels}).to_csv(output, index=False)


def race(tacit: Path, rows: int, folder: Path) -> None:
    recording = simulated_recording(folder / "labelled.csv", rows)
    frame = pd.read_csv(recording.files[0])
    training = frame.head(TRAINING_ROWS)
    past, log, model, ours, theirs = (
        folder / name for name in ("past.csv", "log.csv", "model.json", "ours.csv", "theirs.csv")
    )
    training.to_csv(past, index=False)
    frame.drop(columns=recording.label).to_csv(log, index=False)
    readings = frame[recording.features].to_numpy()

    for kind in MODELS:
        options = ["--model", kind, "--scheme", "on-change", "--keep-channels", "--no-tune"]
        run(tacit, "train", past, *options, "--save", model)
        peer = PEERS[kind].fit(readings[:TRAINING_ROWS], training[recording.label])

        seconds = best_seconds(run, tacit, "predict", model, log, "-o", ours)
        peer_seconds = best_seconds(predict_with_peer, peer, log, theirs)
        model_seconds = best_seconds(peer.predict, readings)
        agreement = (pd.read_csv(ours)["label"] == pd.read_csv(theirs)["label"]).mean()
        print(
            f"{kind},{rows},{rows / seconds:.0f},{rows / peer_seconds:.0f},{peer_seconds / seconds:.1f},"
            f"{model_seconds / seconds:.2f},{agreement:.4f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tacit", type=Path)
    parser.add_argument("rows", type=int, nargs="?", default=1_000_000)
    arguments = parser.parse_args()

    print("model,rows,rows_per_second,peer_rows_per_second,speedup,model_only,same_label")
    for rows in (arguments.rows // 10, arguments.rows):
        with tempfile.TemporaryDirectory() as folder:
            race(arguments.tacit, rows, Path(folder))


if __name__ == "__main__":
    main()
