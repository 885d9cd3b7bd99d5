//! The use of a room for scripts, and as rows for a spreadsheet.

use serde_json::{Value, json};
use tacit_recording::time::{LabTime, Length};

use super::{DayUse, PlaceUse, RoomUse, Tally, Visit, WEEKDAYS};
use crate::deployment::JSON_TIME_FORMAT;

impl RoomUse {
    pub fn to_json(&self) -> Value {
        let of_place = |place| self.place_json(place);
        json!({
            "from": self.time(self.scope.span.start),
            "to": self.time(self.scope.span.end),
            "time_zone": self.scope.time_zone.iana_name(),
            "basis": self.scope.basis.name(),
            "simulated": self.simulated,
            "room": self.room.as_ref().map(of_place),
            "zones": Value::from_iter(self.zones.iter().map(of_place)),
            "remarks": self.remarks,
        })
    }

    fn place_json(&self, place: &PlaceUse) -> Value {
        let classes = place.classes.iter();
        let classes = classes.map(|(class, length)| (&**class, length.as_seconds()));
        let rest = json!({
            "classes_s": Value::from_iter(classes),
            "median_visit_s": place.visits.median().map(Length::as_seconds),
            "longest_visit_s": place.visits.longest().map(Length::as_seconds),
            "hours": self.hours_json(place),
            "days": self.days_json(place),
            "visits": self.visits_json(place),
        });
        joined([
            json!({ "name": place.name }),
            tally_json(&place.total),
            rest,
        ])
    }

    pub(crate) fn hours_json(&self, place: &PlaceUse) -> Vec<Value> {
        let mut hours = Vec::new();
        for (weekday, tallies) in WEEKDAYS.iter().zip(&place.week.0) {
            hours.extend(tallies.iter().enumerate().map(|(hour, tally)| {
                joined([
                    json!({ "weekday": weekday, "hour": hour }),
                    tally_json(tally),
                ])
            }));
        }
        hours
    }

    pub(crate) fn days_json(&self, place: &PlaceUse) -> Vec<Value> {
        let of_day = |day: &DayUse| {
            let own = json!({
                "date": day.date,
                "first_arrival": day.first_arrival.time.map(|time| self.time(time)),
                "first_arrival_certain": day.first_arrival.is_certain,
                "last_departure": day.last_departure.time.map(|time| self.time(time)),
                "last_departure_certain": day.last_departure.is_certain,
                "visits": day.tally.share().map(|_| day.visits),
            });
            joined([own, tally_json(&day.tally)])
        };
        place.days.iter().map(of_day).collect()
    }

    pub(crate) fn visits_json(&self, place: &PlaceUse) -> Vec<Value> {
        let of_visit = |visit: &Visit| {
            json!({
                "start": self.time(visit.span.start),
                "end": self.time(visit.span.end),
                "seconds": visit.length().as_seconds(),
                "whole": visit.is_whole,
                "most_people": visit.most_people,
            })
        };
        place.visits.all.iter().map(of_visit).collect()
    }

    /// The `rows` of every place, each under its name.
    pub(crate) fn rows_of_all(&self, rows: fn(&Self, &PlaceUse) -> Vec<Value>) -> Vec<Value> {
        let named = |place: &PlaceUse| {
            let name = json!({ "zone": place.name });
            let own = rows(self, place).into_iter();
            own.map(move |row| joined([name.clone(), row]))
        };
        self.places().flat_map(named).collect()
    }

    fn time(&self, time: LabTime) -> String {
        time.format(&self.scope.time_zone, JSON_TIME_FORMAT)
    }
}

fn tally_json(tally: &Tally) -> Value {
    json!({
        "share": tally.share(),
        "in_use_s": tally.in_use.as_seconds(),
        "empty_s": tally.empty.as_seconds(),
        "unknown_s": tally.unknown.as_seconds(),
        "from_labels_s": tally.labelled.as_seconds(),
        "from_beliefs_s": (tally.known() - tally.labelled).as_seconds(),
        "mean_people": tally.mean_people(),
        "most_people": tally.most_people,
    })
}

/// One object with the fields of all.
fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    let fields = objects.into_iter().flat_map(|object| match object {
        Value::Object(fields) => fields,
        _ => Default::default(),
    });
    Value::Object(fields.collect())
}
