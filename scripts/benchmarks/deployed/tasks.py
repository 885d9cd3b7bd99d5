"""The recordings, each with its channels and the row at which training ends."""

import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

HERE = Path(__file__).resolve().parent
TACIT = Path(os.environ["TACIT"])

OFFICE = ["Temperature", "Humidity", "Light", "CO2"]
OFFICE_NO_LIGHT = ["Temperature", "Humidity", "CO2"]
SOUND, HUMIDITY, TEMPERATURE = "sound_pressure_level", "indoor_relative_humidity", "air_temperature"
LIGHT, CO2 = "illuminance", "indoor_co2"


@dataclass(frozen=True)
class Task:
    name: str
    # Both are indexed by local time.
    readings: pd.DataFrame
    truth: pd.Series
    split: float = 0.5

    @property
    def training_rows(self) -> int:
        return int(len(self.truth) * self.split)


def public(path: str) -> Path:
    if folder := os.environ.get("TACIT_DATA"):
        return Path(folder) / path
    sys.exit("Set TACIT_DATA to the folder of public recordings, or choose the group `simulated`.")


def office(name: str, channels: list[str], split: float = 0.5) -> Task:
    rows = pd.concat(map(pd.read_csv, public("office-occupancy").glob("data*.txt")))
    rows = rows.set_index(pd.to_datetime(rows["date"])).sort_index()
    return Task(name, rows[channels], rows["Occupancy"], split)


def lecture_room(name: str, channels: list[str], split: float = 0.5) -> Task:
    rows = pd.read_csv(public("lecture-room/lecture-room.csv")).dropna()
    rows = rows.set_index(pd.DatetimeIndex(rows["timestamp"]).tz_localize(None))
    return Task(name, rows[channels], rows["occupant_presence"], split)


def targets(split: float = 0.5) -> Iterator[Task]:
    yield office("office", OFFICE, split)
    yield office("office-no-light", OFFICE_NO_LIGHT, split)
    yield lecture_room("lecture-room", [SOUND, HUMIDITY, TEMPERATURE, LIGHT, CO2], split)


def splits() -> Iterator[Task]:
    for split in (0.35, 0.65):
        yield from targets(split)


def channels() -> Iterator[Task]:
    yield office("office-no-co2", ["Temperature", "Humidity", "Light"])
    yield office("office-air", ["Temperature", "Humidity"])
    yield office("office-co2", ["CO2"])
    yield lecture_room("lecture-room-no-light", [SOUND, HUMIDITY, TEMPERATURE, CO2])
    yield lecture_room("lecture-room-no-co2", [HUMIDITY, TEMPERATURE, LIGHT])
    yield lecture_room("lecture-room-air", [HUMIDITY, TEMPERATURE, CO2])


def nodes() -> Iterator[Task]:
    """Presence from each node of the seven-node room, and then its head count from all of them."""
    rows = pd.read_csv(public("room-occupancy/Occupancy_Estimation.csv"))
    rows = rows.set_index(pd.to_datetime(rows["Date"] + " " + rows["Time"]))
    people = rows["Room_Occupancy_Count"]
    for node in range(1, 8):
        yield Task(f"presence-S{node}", rows.filter(like=f"S{node}_"), people.clip(upper=1))
    yield Task("head-count", rows.filter(regex=r"^S\d_"), people)


def simulate(room: Path, *flags: str, **options: object) -> pd.DataFrame:
    built = TACIT.parent / "examples/room_csv"
    manifest = HERE.parents[2] / "Cargo.toml"
    cargo = ["cargo", "run", "-q", f"--manifest-path={manifest}", "-ptacit", "--example=room_csv", "--"]
    command = [*([str(built)] if built.exists() else cargo), str(room), *flags]
    text = subprocess.check_output(
        [*command, *(f"--{name}={value}" for name, value in options.items())], text=True
    )
    return pd.read_csv(io.StringIO(text), index_col="time", parse_dates=True)


def simulated_rooms(*flags: str) -> Iterator[tuple[str, pd.DataFrame]]:
    for room in pd.read_csv(HERE / "rooms.csv").to_dict("records"):
        options = {option: room[option] for option in ("seed", "start", "days", "period")}
        rows = simulate(HERE / f"rooms/{room['room']}.toml", *flags, **options)
        yield f"{room['room']}-{room['days']}d-{room['period']}", rows


def simulated() -> Iterator[Task]:
    for name, rows in simulated_rooms():
        yield Task(name, rows.drop(columns="occupied"), rows["occupied"])


GROUPS: dict[str, Callable[[], Iterator[Task]]] = {
    group.__name__: group for group in (targets, splits, channels, nodes, simulated)
}
