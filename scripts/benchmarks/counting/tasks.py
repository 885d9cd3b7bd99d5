"""Recordings whose truth is a head count."""

from collections.abc import Iterator

import pandas as pd

from deployed.tasks import Task, public, simulated_rooms


def lecture_room() -> Task:
    rows = pd.read_csv(public("lecture-room/lecture-room.csv")).dropna()
    rows = rows.set_index(pd.DatetimeIndex(rows.pop("timestamp")).tz_localize(None))
    return Task("lecture-room", rows.iloc[:, :5], rows["occupant_count"])


def degenerate(task: Task) -> Task:
    """With a constant channel, a duplicate and the sum of two others."""
    first, second = (task.readings[name] for name in task.readings.columns[:2])
    readings = task.readings.assign(constant=7.0, duplicate=first, collinear=first + second)
    return Task(f"{task.name}-degenerate", readings, task.truth)


def room_occupancy() -> Task:
    rows = pd.read_csv(public("room-occupancy/Occupancy_Estimation.csv"))
    rows = rows.set_index(pd.to_datetime(rows["Date"] + " " + rows["Time"]))
    return Task("room-occupancy", rows.filter(regex=r"^S\d_"), rows["Room_Occupancy_Count"])


def simulated() -> Iterator[Task]:
    for name, rows in simulated_rooms("--count"):
        yield Task(f"simulated-{name}", rows.drop(columns="people"), rows["people"])
