"""Rooms whose nodes share one label, each with the rows that are kept from training."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deployed.tasks import public, simulate, targets

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Room:
    name: str
    # A column is called NODE_channel.
    readings: pd.DataFrame
    truth: pd.Series
    # For each model, the rows that it is tested on. It learns from the others.
    tests: list[NDArray[np.bool_]]

    @property
    def node_count(self) -> int:
        return len({name.split("_")[0] for name in self.readings})


def second_half(name: str, readings: pd.DataFrame, truth: pd.Series) -> Room:
    return Room(name, readings, truth, [np.arange(len(truth)) >= len(truth) // 2])


def room() -> Iterator[Room]:
    """The seven-node room with each day left out in turn, and then forward from its first day."""
    rows = pd.read_csv(public("room-occupancy/Occupancy_Estimation.csv"))
    rows = rows.set_index(pd.to_datetime(rows["Date"] + " " + rows["Time"]))
    readings, people = rows.filter(regex=r"^S\d_"), rows["Room_Occupancy_Count"]
    days = [(rows["Date"] == day).to_numpy() for day in rows["Date"].unique()]
    yield Room("each-day", readings, people, days)
    yield Room("after-day-1", readings, people, [~days[0]])
    yield Room("after-day-2", readings, people, [~(days[0] | days[1])])


def sensors() -> Iterator[Room]:
    """The rooms of one node, as if each sensor were a node of its own."""
    for task in targets():
        names = {name: f"S{node}_{name}" for node, name in enumerate(task.readings, start=1)}
        yield second_half(task.name, task.readings.rename(columns=names), task.truth)


def simulated() -> Iterator[Room]:
    """The head count of a room with a node at each desk, and whether anyone is there."""
    for path, seed, days, period in [
        ("three-desks", 1, 6, "30s"),
        ("three-desks", 2, 28, "1min"),
        ("five-desks", 3, 6, "1min"),
        ("five-desks", 4, 42, "5min"),
    ]:
        rows = simulate(HERE / f"rooms/{path}.toml", "--all-desks", seed=seed, days=days, period=period)
        people = rows.pop("people")
        yield second_half(f"{path}-{days}d-{period}-count", rows, people)
        yield second_half(f"{path}-{days}d-{period}-presence", rows, people.clip(upper=1))


GROUPS: dict[str, Callable[[], Iterator[Room]]] = {
    group.__name__: group for group in (room, sensors, simulated)
}
