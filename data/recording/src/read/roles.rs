//! What each column of a sheet is for.

use std::collections::HashSet;

use super::Reader;
use super::groups::Pattern;
use super::heading::Heading;
use super::marks::class;
use super::sheet::{Cells, Kind, Sheet};
use super::time::{Basis, Times, names_time};
use crate::Problem;
use crate::names::{key, words};
use crate::quantity::{Quantity, among};
use crate::read::Millis;

const NODE_IDS: &str = "node nodeid nodename device deviceid devicename devid deveui sensorid mote moteid board boardid \
                        station stationid id address addr mac unitid room roomid feedid serialnumber";
/// As numbers these would be readings, so they name a node only as text.
const NODE_NAMES: &str =
    "sensor sensorname name friendlyname host hostname location place site source topic zone";
const VALUES: &str = "value state reading val payload measurement wert";
/// In order of preference. With these a table is long whatever else it holds.
const SERIES: &str = "entityid statisticid field variable metric parameter quantity";
/// With these it is long if it has one column of numbers.
const MAYBE_SERIES: &str =
    "channel sensortype type kind measurement measure key feed topic sensor sensorname name tag";
const COUNTERS: &str = "id idx index row rowid rownames rownumber no nr num number record recordnumber entryid seq seqno \
                        sequence sample sampleno samplenumber unnamed0 fcnt packetid";
/// What InfluxDB, Mosquitto, Node-RED and Adafruit IO add to every row.
const BOOKKEEPING: &str = "result table qos retain payloadlen mid feedid";
const LABELS: &str = "label labels class target truth groundtruth activity";
/// Sensors also report these, so they are labels only in a plain table with a few classes.
const OCCUPANCY: &str = "occupancy occupied occupants headcount";

pub(super) struct Long {
    pub series: Vec<usize>,
    pub value: usize,
    pub unit: Option<usize>,
    /// Home Assistant logs a state only when it changes.
    pub of_changes: bool,
}

#[derive(Default)]
pub(super) struct Roles {
    pub nodes: Vec<usize>,
    pub labels: Vec<usize>,
    pub channels: Vec<usize>,
    pub long: Option<Long>,
    /// The columns that are not used, and why.
    pub passed: Vec<(usize, &'static str)>,
}

/// The columns that have no role yet.
struct Open<'a> {
    sheet: &'a Sheet,
    kinds: &'a [Kind],
    positions: Vec<usize>,
}

impl Open<'_> {
    fn find(&self, test: impl Fn(&Cells, Kind) -> bool) -> Vec<usize> {
        self.positions
            .iter()
            .copied()
            .filter(|&at| test(&self.sheet.columns[at], self.kinds[at]))
            .collect()
    }

    fn close(&mut self, positions: Vec<usize>) -> Vec<usize> {
        self.positions.retain(|at| !positions.contains(at));
        positions
    }

    fn take(&mut self, test: impl Fn(&Cells, Kind) -> bool) -> Vec<usize> {
        self.close(self.find(test))
    }

    /// The first of `keys` that heads a column of this kind.
    fn called(&self, keys: &str, fits: impl Fn(Kind) -> bool) -> Option<usize> {
        keys.split(' ').find_map(|key| {
            self.find(|cells, kind| cells.heading.role == key && fits(kind))
                .first()
                .copied()
        })
    }
}

impl Roles {
    pub fn assign(
        sheet: &Sheet,
        kinds: &[Kind],
        time: &[usize],
        times: &Times,
        rows: &[u32],
        reader: &mut Reader,
    ) -> Result<Self, Problem> {
        let options = reader.options;
        let mut open = Open {
            sheet,
            kinds,
            positions: (0..kinds.len()).filter(|at| !time.contains(at)).collect(),
        };
        let is_feature = |heading: &Heading| {
            options
                .features
                .iter()
                .any(|it| [key(&heading.name), key(&heading.written)].contains(&key(it)))
        };

        let mut roles = Self::default();
        if let Some(name) = &options.node {
            roles.nodes = open.close(
                name.split(',')
                    .map(|name| sheet.require("--node", name))
                    .collect::<Result<_, _>>()?,
            );
        }
        for name in &options.labels {
            let found = open.close(sheet.called(name));
            reader
                .labels_found
                .extend((!found.is_empty()).then(|| name.clone()));
            roles.labels.extend(found);
        }
        // A second column of ground truth must not become a feature: it would give the label away.
        let other_labels = open.take(|cells, kind| {
            kind != Kind::Missing
                && !is_feature(&cells.heading)
                && is_label(cells, sheet.separator.is_some())
        });

        let numbers = open.find(|_, kind| kind == Kind::Number).len();
        let counters = open.take(|cells, kind| {
            let is_first = std::ptr::eq(cells, &sheet.columns[0]);
            kind == Kind::Number
                && numbers > 1
                && !is_feature(&cells.heading)
                && is_counter(cells, rows, is_first)
        });
        let clocks = open.take(|cells, kind| {
            !is_feature(&cells.heading) && (kind == Kind::Stamp || names_time(&cells.heading))
        });
        let bookkeeping =
            open.take(|cells, _| !is_feature(&cells.heading) && is_bookkeeping(cells, sheet));
        roles.long = long(&mut open);

        if options.node.is_none() {
            let advancing: Vec<Millis>;
            let millis = if let Basis::Period(_) = times.basis {
                advancing = (0..sheet.rows() as Millis).collect();
                &advancing
            } else {
                &times.millis
            };
            let is_long = roles.long.is_some();
            roles.nodes = open.take(|cells, kind| {
                !is_feature(&cells.heading) && is_node(cells, kind, rows, millis, is_long)
            });
        }
        roles.channels = open.take(|cells, kind| match &roles.long {
            // A thermostat's readings are attributes beside its state.
            Some(long) => {
                long.of_changes
                    && kind == Kind::Number
                    && Quantity::named(&cells.heading.name).is_some()
            }
            None => kind == Kind::Number || is_feature(&cells.heading) && kind == Kind::Missing,
        });

        let mut pass_over =
            |positions: &[usize], why| roles.passed.extend(positions.iter().map(|&at| (at, why)));
        pass_over(&open.find(|_, kind| kind == Kind::Stamp), "a second time");
        pass_over(&counters, "a row counter");
        pass_over(&clocks, "a second time");
        pass_over(&bookkeeping, "the exporter's bookkeeping");
        pass_over(&open.find(|_, kind| kind == Kind::Missing), "no readings");
        pass_over(
            &open.find(|_, kind| kind == Kind::Text),
            "text, which --label or --node can use",
        );
        pass_over(
            &open.find(|_, kind| kind == Kind::Number),
            "beside the values of a long table",
        );
        if options.labels.is_empty() && options.truth.is_none() {
            roles.labels = other_labels;
        } else {
            pass_over(
                &other_labels,
                "other labels; name it in --features if it is a sensor",
            );
        }
        Ok(roles)
    }
}

pub(super) fn names_label(name: &str) -> bool {
    among(LABELS, &key(name))
        || words(name)
            .iter()
            .any(|word| word.trim_end_matches(char::is_numeric) == "label")
}

fn is_label(cells: &Cells, tabular: bool) -> bool {
    const MOST_CLASSES: usize = 32;
    let occupancy = tabular
        && words(&cells.heading.name)
            .iter()
            .any(|word| among(OCCUPANCY, word));
    let is_fraction = |cell: &str| {
        class(cell).is_some_and(|class| class.parse::<f64>().is_ok_and(|it| it.fract() != 0.0))
    };
    (occupancy || names_label(&cells.heading.name))
        && !cells.sample().any(is_fraction)
        && cells.sample().collect::<HashSet<_>>().len() < MOST_CLASSES
}

fn is_counter(cells: &Cells, rows: &[u32], is_first: bool) -> bool {
    const JUDGED: usize = 1000;
    let numbers: Vec<_> = rows
        .iter()
        .take(JUDGED)
        .filter_map(|&row| cells.get(row as usize).parse::<f64>().ok())
        .collect();
    if numbers.is_empty() || numbers.iter().any(|number| number.fract() != 0.0) {
        return false;
    }
    let heading = &cells.heading;
    let steps = numbers.len() - 1;
    let by_one = numbers
        .array_windows()
        .filter(|[a, b]| (b - a).abs() == 1.0)
        .count();
    let distinct = numbers
        .iter()
        .map(|number| number.to_bits())
        .collect::<HashSet<_>>()
        .len();
    let counts = by_one * 10 >= steps * 7 && distinct * 2 > numbers.len();
    let is_measured =
        Quantity::named(&heading.name).is_some() || !heading.unit.is_empty() || heading.is(VALUES);
    if heading.is("id") {
        distinct * 4 > numbers.len() * 3
    } else if heading.is(COUNTERS) || heading.role.is_empty() {
        // NO is also nitric oxide.
        !heading.is("no") || counts
    } else if heading.is("column1 n i counter line") {
        counts && steps > 1
            || heading.is("column1")
                && steps > 1
                && distinct == numbers.len()
                && numbers.is_sorted()
                && numbers[0] <= 1.0
    } else {
        let starts_like_one = is_first && steps > 1 && (0.0..=1.0).contains(&numbers[0]);
        let share = |test: fn(f64) -> bool| {
            numbers.array_windows().filter(|[a, b]| test(b - a)).count() * 100
        };
        // A packet's number skips those that were lost.
        let is_sequence = heading.is_made_up() && share(|step| step >= 1.0) >= steps * 90;
        !is_measured
            && (steps >= 20 || starts_like_one)
            && share(|step| step == 1.0) >= steps * if is_sequence { 50 } else { 95 }
    }
}

fn is_bookkeeping(cells: &Cells, sheet: &Sheet) -> bool {
    let beside = |name: &str| sheet.columns.iter().any(|it| it.heading.name == name);
    // Where these differ from row to row, they tell nodes apart.
    let names_nodes = cells.heading.is("feedid serialnumber")
        && cells
            .filled()
            .any(|cell| Some(cell) != cells.filled().next());
    !names_nodes
        && (cells.heading.is("serial serialnumber")
            || (cells.heading.is(BOOKKEEPING)
                && ["_time", "tst", "feed_id", "_msgid", "retain"]
                    .into_iter()
                    .any(beside)))
        || (cells.heading.is("year month day hour minute second")
            && sheet.columns.iter().any(|it| names_time(&it.heading)))
}

/// Takes the columns of a table that has one reading on each row, if it is one.
fn long(open: &mut Open) -> Option<Long> {
    let is_text = |kind| kind == Kind::Text;
    // `mosquitto_sub -v` prints a topic and a number, under no header.
    let topics =
        open.find(|cells, kind| is_text(kind) && cells.heading.is_made_up() && cells.contains('/'));
    if let (&[topic], &[value]) = (&topics[..], &open.find(|_, kind| kind == Kind::Number)[..]) {
        open.close(vec![topic, value]);
        return Some(Long {
            series: vec![topic],
            value,
            unit: None,
            of_changes: false,
        });
    }
    let certain = open.called(SERIES, is_text);
    let value = open
        .called(VALUES, |kind| kind == Kind::Number)
        .or(certain.and(open.called(VALUES, |_| true)))?;
    let numbers = open
        .find(|cells, kind| kind == Kind::Number && !cells.heading.is(NODE_IDS))
        .len();
    let series = certain
        .or(open.called(MAYBE_SERIES, is_text).filter(|_| numbers == 1))
        .filter(|&at| at != value)?;
    open.close(vec![value, series]);
    let of_changes = open.sheet.columns[series].heading.is("entityid");
    // InfluxDB names a series by its measurement and its field together.
    let mut names =
        open.take(|cells, _| ["_measurement", "_field"].contains(&&*cells.heading.name));
    names.insert(if of_changes { 0 } else { names.len() }, series);
    let unit = open
        .take(|cells, _| cells.heading.is("unit units uom unitofmeasurement"))
        .first()
        .copied();
    Some(Long {
        series: names,
        value,
        unit,
        of_changes,
    })
}

fn is_node(cells: &Cells, kind: Kind, rows: &[u32], times: &[Millis], is_long: bool) -> bool {
    let heading = &cells.heading;
    let is_whole = || cells.sample().all(|cell| cell.parse::<u64>().is_ok());
    let may_be = kind == Kind::Text
        || (kind == Kind::Number && Quantity::named(&heading.name).is_none() && is_whole());
    if !may_be {
        return false;
    }
    if heading.is(NODE_IDS) && !heading.is("id room") {
        return true;
    }
    let pattern = Pattern::of(cells, rows, times);
    if heading.is(NODE_IDS) || (kind == Kind::Text && heading.is(NODE_NAMES)) {
        pattern.repeats()
    } else if kind == Kind::Text {
        pattern.shares_time()
            || (pattern.takes_turns() && !is_long && !heading.is("state status mode event note"))
    } else {
        (pattern.takes_turns() && (pattern.shares_time() || heading.is(NODE_NAMES)))
            || (pattern.starts_time_again() && (heading.is_made_up() || heading.is(NODE_NAMES)))
    }
}
