//! The use of a room in words and marks, the same in a terminal, on the screen and on the page.

use jiff::tz::TimeZone;
use tacit_recording::time::{HOUR, Length, MINUTE};

use super::{Basis, Bound, DayUse, PlaceUse, RoomUse, Tally};
use crate::deployment::SUMMARY_TIME_FORMAT;
use crate::text::{self, DASH};

const UNKNOWN: &str = "?";
const EMPTY: &str = "▁";
/// For up to a quarter of the known time in use, a half, three quarters, and more.
const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];

pub const LEGEND: &str = "▁ empty  in use up to ░ 25% ▒ 50% ▓ 75% █ 100%  ? unknown, or mostly";

/// One day, or a run of days of which nothing is known.
pub struct DayRow<'a> {
    /// The first.
    pub day: &'a DayUse,
    /// Under [`DayRow::HEADINGS`].
    pub cells: [String; 7],
}

impl DayRow<'_> {
    pub const HEADINGS: [&'static str; 7] = [
        "day", "first in", "last out", "visits", "in use", "most", "unknown",
    ];
}

/// `3h 20min`, `310h` or `45s`. Days would be taken for calendar ones.
pub fn hours(length: Length) -> String {
    let minutes = (length + MINUTE / 2) / MINUTE;
    match (minutes / 60, minutes % 60) {
        _ if length < MINUTE => format!("{}s", length.as_seconds().ceil()),
        (0, minutes) => format!("{minutes}min"),
        (hours @ ..100, minutes @ 1..) => format!("{hours}h {minutes}min"),
        _ => format!("{}h", text::count(((length + HOUR / 2) / HOUR) as usize)),
    }
}

pub(super) fn left_out_of_room(zones: &[&PlaceUse]) -> Option<String> {
    let names = Vec::from_iter(zones.iter().map(|zone| &zone.name));
    (!names.is_empty()).then(|| {
        let names = text::list(&names);
        format!("Nothing is known of {names}, so \"all zones\" means the others.")
    })
}

impl Tally {
    /// One cell of a heat map, as [`LEGEND`] explains it.
    pub fn shade(&self) -> &'static str {
        match self.share() {
            None => UNKNOWN,
            Some(0.0) => EMPTY,
            Some(share) => SHADES[(share * SHADES.len() as f64).ceil() as usize - 1],
        }
    }

    /// What follows a shade that rests on the lesser part of its time.
    pub fn doubt(&self) -> &'static str {
        if self.share().is_some() && self.is_mostly_unknown() {
            UNKNOWN
        } else {
            " "
        }
    }

    /// Only none is `0%`, and only all is `100%`.
    pub fn share_text(&self) -> String {
        match self.share() {
            None => UNKNOWN.to_owned(),
            Some(share) if 0.0 < share && share < 0.01 => "<1%".to_owned(),
            Some(share) => text::share(share),
        }
    }

    /// What the known time was taken from.
    pub fn source(&self) -> String {
        match self.labelled {
            _ if self.known() == Length::ZERO => DASH.to_owned(),
            Length::ZERO => "beliefs".to_owned(),
            labelled if labelled == self.known() => "labels".to_owned(),
            labelled => {
                let percent = (100.0 * labelled.share_of(self.known())).round();
                let percent = percent.clamp(1.0, 99.0);
                format!("labels {percent}%, beliefs {}%", 100.0 - percent)
            }
        }
    }
}

impl Bound {
    /// `sign` goes before a time that is only a bound.
    fn text(self, sign: &str, day: &DayUse, time_zone: &TimeZone) -> String {
        let sign = if self.is_certain { "" } else { sign };
        match self.time {
            Some(time) if time == day.span.end => format!("{sign}24:00"),
            Some(time) => format!("{sign}{}", time.format(time_zone, "%H:%M")),
            None if self.is_certain => DASH.to_owned(),
            None => UNKNOWN.to_owned(),
        }
    }
}

impl PlaceUse {
    /// In order.
    pub fn day_rows(&self, time_zone: &TimeZone) -> Vec<DayRow<'_>> {
        let is_unknown = |day: &DayUse| day.tally.share().is_none();
        let runs = self
            .days
            .chunk_by(|one, next| is_unknown(one) && is_unknown(next));
        runs.map(|run| DayRow {
            day: &run[0],
            cells: self.day_cells(run, time_zone),
        })
        .collect()
    }

    fn day_cells(&self, run: &[DayUse], time_zone: &TimeZone) -> [String; 7] {
        let day = &run[0];
        let tally = &day.tally;
        let if_known = |text: String| tally.share().map_or(UNKNOWN.to_owned(), |_| text);
        let most = tally
            .most_people
            .map_or(UNKNOWN.to_owned(), |most| most.to_string());
        [
            day.date.strftime("%a %F").to_string(),
            day.first_arrival.text("≤", day, time_zone),
            day.last_departure.text("≥", day, time_zone),
            if_known(day.visits.to_string()),
            if_known(hours_or_dash(tally.in_use)),
            if self.has_head_count {
                most
            } else {
                String::new()
            },
            match run.len() {
                1 => hours_or_dash(tally.unknown),
                days => text::counted(days, "day"),
            },
        ]
    }

    /// Where it has more classes than empty and in use.
    pub fn class_sentence(&self) -> Option<String> {
        let classes = self.classes.iter();
        let parts = classes.map(|(class, length)| format!("{class} for {}", hours(*length)));
        (self.classes.len() > 2)
            .then(|| format!("{} was {}.", self.name, text::list(&Vec::from_iter(parts))))
    }

    /// `None` without a head count.
    pub fn people_sentence(&self) -> Option<String> {
        let (mean, most) = self.total.mean_people().zip(self.total.most_people)?;
        Some(format!(
            "The count was {mean:.2} on average, and {most} at most."
        ))
    }

    pub fn visit_sentence(&self) -> String {
        let visits = &self.visits;
        let mut sentence = text::counted(visits.all.len(), "visit");
        if let Some((median, longest)) = visits.median().zip(visits.longest()) {
            sentence += &format!(", {} at the median", hours(median));
            sentence += &format!(" and {} at the longest", hours(longest));
        }
        match visits.cut_count() {
            0 => sentence + ".",
            cut => format!("{sentence}. Unknown time hides the length of {cut}."),
        }
    }
}

fn hours_or_dash(length: Length) -> String {
    match length {
        Length::ZERO => DASH.to_owned(),
        length => hours(length),
    }
}

impl RoomUse {
    /// Its time, and what it rests on.
    pub fn summary(&self) -> String {
        let scope = &self.scope;
        let [from, to] = [scope.span.start, scope.span.end]
            .map(|time| time.format(&scope.time_zone, SUMMARY_TIME_FORMAT));
        let basis = match scope.basis {
            Basis::Both => "the labels, or else the sink's beliefs",
            Basis::Labels => "the labels alone",
            Basis::Beliefs => "the sink's beliefs alone",
        };
        let subject = if self.simulated {
            "Simulated use"
        } else {
            "Use"
        };
        let time_zone = scope.time_zone.iana_name().unwrap_or("the lab's time");
        format!("{subject} from {from} to {to} ({time_zone}), by {basis}.")
    }
}
