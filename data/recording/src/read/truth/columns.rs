//! Which columns of a table of intervals are which.

use itertools::Itertools;

use crate::read::sheet::{Kind, Sheet};
use crate::read::{Reader, time};

const STARTS: &str = "start started from begin since onset von beginn";
const ENDS: &str = "end ended to until stop finish offset bis ende";
const DAYS: &str = "date day datum";
const DURATIONS: &str = "duration length";
const ZONES: &str = "zone room node location place area";
/// In order of preference.
const LABELS: &str =
    "label class state activity occupancy occupied count people truth value status event";

pub(super) struct IntervalColumns {
    pub bounds: Bounds,
    pub duration: Option<usize>,
    pub zone: Option<usize>,
    pub label: usize,
}

/// Each is a time, or a date and a clock. The end may be absent.
pub(super) struct Bounds {
    pub start: Vec<usize>,
    pub end: Vec<usize>,
}

impl IntervalColumns {
    pub fn find(sheet: &Sheet, reader: &mut Reader) -> Option<Self> {
        let bounds = Bounds::find(sheet)?;
        let duration = mentioning(sheet, DURATIONS).first().copied();
        let is_free = |column: &usize| {
            !bounds.start.contains(column)
                && !bounds.end.contains(column)
                && Some(*column) != duration
        };
        let mut zones = mentioning(sheet, ZONES);
        zones.retain(is_free);

        let named_label = || {
            let mut names = LABELS.split(' ');
            names.find_map(|name| mentioning(sheet, name).into_iter().find(is_free))
        };
        let only_other = || {
            let filled = sheet.positions(|column| column.kind != Kind::Missing);
            let is_other = |column: &usize| is_free(column) && !zones.contains(column);
            filled.into_iter().filter(is_other).exactly_one().ok()
        };
        let label = given_label(sheet, reader)
            .or_else(named_label)
            .or_else(only_other)?;
        Some(Self {
            zone: zones.into_iter().find(|&zone| zone != label),
            bounds,
            duration,
            label,
        })
    }
}

impl Bounds {
    fn find(sheet: &Sheet) -> Option<Self> {
        let mut bounds = Self {
            start: mentioning(sheet, STARTS),
            end: mentioning(sheet, ENDS),
        };
        if bounds.start.is_empty() {
            bounds.find_unnamed(sheet);
        } else if let [start] = bounds.start[..]
            && let [day] = mentioning(sheet, DAYS)[..]
            && day != start
            && !bounds.end.contains(&day)
        {
            bounds.start.insert(0, day);
            if !bounds.end.is_empty() {
                bounds.end.insert(0, day);
            }
        }
        let is_sound = matches!(bounds.start.len(), 1 | 2) && bounds.end.len() <= 2;
        is_sound.then_some(bounds)
    }

    fn find_unnamed(&mut self, sheet: &Sheet) {
        self.start = time::columns::find(sheet);
        let kinds: Vec<_> = sheet.columns.iter().map(|column| column.kind).collect();
        match sheet.positions(|column| column.kind == Kind::Stamp)[..] {
            [first, second] if self.start.len() == 1 => {
                self.start = vec![first];
                self.end = vec![second];
            }
            // Audacity's labels are seconds from the start, with no header.
            [] if matches!(kinds[..], [Kind::Number, Kind::Number, _])
                && matches!(self.start[..], [] | [0]) =>
            {
                self.start = vec![0];
                self.end = vec![1];
            }
            _ => {}
        }
    }

    /// Whether one column gives the date of both clocks.
    pub fn share_date(&self) -> bool {
        self.start.len() == 2 && self.start.first() == self.end.first()
    }
}

/// Whether the headings are those of intervals, with no readings among them.
pub fn names_intervals(sheet: &Sheet) -> bool {
    let has = |words| !mentioning(sheet, words).is_empty();
    let readings = sheet.positions(|column| {
        let roles = [STARTS, ENDS, DURATIONS, ZONES, LABELS];
        column.kind == Kind::Number && !roles.iter().any(|words| column.heading.mentions(words))
    });
    has(STARTS) && (has(ENDS) || has(DURATIONS) || has(LABELS)) && readings.is_empty()
}

fn mentioning(sheet: &Sheet, words: &str) -> Vec<usize> {
    sheet.positions(|column| column.heading.mentions(words))
}

fn given_label(sheet: &Sheet, reader: &mut Reader) -> Option<usize> {
    for name in &reader.options.labels {
        if let Some(&column) = sheet.called(name).first() {
            reader.labels_found.insert(name.clone());
            return Some(column);
        }
    }
    None
}
