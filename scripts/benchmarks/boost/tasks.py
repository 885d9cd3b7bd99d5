"""The rows that boosted trees are timed on: whole-numbered readings, three trends of each, and the time."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

TREND_MINUTES = (20, 160, 1280)
MOST_FEATURES = 48
LARGEST_FEATURE = 8_000


@dataclass
class Task:
    name: str
    features: NDArray[np.float64]
    labels: NDArray[np.int64]

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1


def task_of(name: str, readings: pd.DataFrame, labels: ArrayLike) -> Task:
    """`readings` are indexed by time."""
    times = readings.index
    period = times.to_series().diff().median().total_seconds() / 60
    averages = [readings.ewm(alpha=period / minutes, adjust=False).mean() for minutes in TREND_MINUTES]
    trends = [readings - average for average in averages]
    features = np.column_stack([times.hour * 60 + times.minute, readings, *trends])[:, :MOST_FEATURES]
    steps = np.round(features / np.abs(features).max(axis=0) * LARGEST_FEATURE)
    return Task(name, np.ascontiguousarray(steps), np.asarray(labels, dtype=np.int64))


def simulated(rows: int, channels: int) -> Task:
    """Presence every minute, in channels that lag, drift, follow the sun and are noisy."""
    random = np.random.default_rng(1)
    stay_lengths = random.integers(10, 120, rows)
    presence = np.repeat(random.random(rows) < 0.4, stay_lengths)[:rows]
    times = pd.date_range("2026-01-01", periods=rows, freq="1min")
    sun = np.sin(np.arange(rows) * 2 * np.pi / 1440)

    readings = pd.DataFrame(index=times)
    for channel in range(channels):
        response = pd.Series(presence, dtype=float).ewm(span=random.integers(5, 120)).mean().to_numpy()
        drift = np.cumsum(random.normal(0, 0.01, rows))
        readings[channel] = response + drift + random.random() * sun + random.normal(0, 0.3, rows)
    return task_of("simulated", readings, presence)


def first_half(rows: pd.DataFrame, times: pd.Series) -> pd.DataFrame:
    """The second halves are kept for testing what `tacit train` recommends."""
    return rows.set_index(pd.to_datetime(times)).sort_index().iloc[: len(rows) // 2]


def recorded() -> list[Task]:
    if not os.environ.get("TACIT_DATA"):
        print("skipped the public recordings: TACIT_DATA is not set", file=sys.stderr)
        return []
    folder = Path(os.environ["TACIT_DATA"])

    office = pd.concat(map(pd.read_csv, (folder / "office-occupancy").glob("data*.txt")))
    office = first_half(office, office.date)
    room = pd.read_csv(folder / "room-occupancy/Occupancy_Estimation.csv")
    room = first_half(room, room.Date + " " + room.Time)
    lecture = pd.read_csv(folder / "lecture-room/lecture-room.csv").dropna()
    lecture = first_half(lecture, lecture.pop("timestamp").str[:16])

    room_readings = room.filter(regex="S[1-3]_")
    return [
        task_of("office", office[["Temperature", "Humidity", "Light", "CO2"]], office.Occupancy),
        task_of("lecture room", lecture.iloc[:, :5], lecture.occupant_presence),
        task_of("room", room_readings, room.Room_Occupancy_Count > 0),
        task_of("room count", room_readings, room.Room_Occupancy_Count),
    ]
