"""Simulated logs: long ones, and ones of 2,000 rows from many nodes or from many channels."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BUSY_DESKS = 5

Signal = NDArray[np.float64]


class Simulation:
    def __init__(self, rows: int = 2_000, period: str = "5min") -> None:
        self.times = pd.date_range("2026-09-07 06:00", periods=rows, freq=period, name="time")
        self.hours = np.asarray(self.times.hour + self.times.minute / 60)
        self.random = np.random.default_rng(1)

    def presence(self) -> Signal:
        """Stays and breaks of about an hour, between 08:00 and 19:00."""
        rows_per_hour = pd.Timedelta("1h") / (self.times[1] - self.times[0])
        changes = np.cumsum(self.random.random(len(self.times)) < 1 / rows_per_hour)
        return np.where((self.hours >= 8) & (self.hours < 19), changes % 2, 0.0)

    def noise(self) -> Signal:
        return self.random.normal(size=len(self.times))

    def lagging(self, signal: Signal, span: str) -> Signal:
        return np.asarray(pd.Series(signal).ewm(halflife=span, times=self.times).mean())

    def node(self, presence: Signal) -> dict[str, Signal]:
        """Each stands at its own distance from the people, and from the window."""
        near, window = self.random.uniform(0.1, 1, size=2)
        daylight = 300 * window * np.maximum(np.sin((self.hours - 6) * np.pi / 12), 0)
        weather = 3 * self.lagging(self.noise(), "6h")
        warmth = near * self.lagging(presence, "20min")
        return {
            "temperature": np.round(21 + weather + warmth + 0.05 * self.noise(), 2),
            "light": np.round((daylight + 200 * near * presence) * (1 + 0.05 * self.noise())),
            "sound": np.round(35 + self.noise() + 8 * near * presence * np.abs(self.noise()), 1),
        }

    def table(self, channels: dict[str, Signal], presence: Signal, **names: str) -> pd.DataFrame:
        return pd.DataFrame({**names, **channels, "occupied": presence.astype(int)}, self.times)


def long_presence(rows: int) -> pd.DataFrame:
    room = Simulation(rows, "30s")
    presence = room.presence()
    return room.table(room.node(presence), presence)


def long_count(rows: int) -> pd.DataFrame:
    """People and groups who come and go, and so make too many counts for classes."""
    room = Simulation(rows, "30s")
    people = room.presence() + 3 * room.presence() + 9 * room.presence() + room.presence()
    return room.table(room.node(people / 4), people).rename(columns={"occupied": "occupancy"})


def one_label(node_count: int) -> pd.DataFrame:
    room = Simulation()
    presence = room.presence()
    nodes = {f"S{number}": room.node(presence) for number in range(1, node_count + 1)}
    channels = {f"{name}_{kind}": values for name, node in nodes.items() for kind, values in node.items()}
    return room.table(channels, presence)


def own_zones(node_count: int) -> pd.DataFrame:
    """Few desks are in use, since a study takes a room's count only as up to eight classes."""
    room = Simulation()
    desks = []
    for number in range(1, node_count + 1):
        presence = room.presence() * (number <= BUSY_DESKS)
        desks.append(room.table(room.node(presence), presence, node=f"S{number}"))
    return pd.concat(desks)


def noise(channel_count: int) -> pd.DataFrame:
    """Three channels tell of people, and the rest of nothing."""
    room = Simulation()
    presence = room.presence()
    channels = room.node(presence)
    channels |= {f"noise{n}": np.round(room.noise(), 3) for n in range(len(channels), channel_count)}
    return room.table(channels, presence)


def correlated(channel_count: int) -> pd.DataFrame:
    """Every channel is a noisy mixture of the same three, as a spectrometer's bands are."""
    room = Simulation()
    presence = room.presence()
    sources = np.array([(values - values.mean()) / values.std() for values in room.node(presence).values()])
    mixtures = (room.random.random(len(sources)) @ sources + 0.3 * room.noise() for _ in range(channel_count))
    return room.table({f"band{n}": np.round(values, 3) for n, values in enumerate(mixtures)}, presence)
