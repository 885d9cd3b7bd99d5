//! A sheet cut into parts, each with one node's rows or one series of a long table.

use super::batch::Batch;
use super::groups::{Group, split};
use super::marks::Marks;
use super::roles::{Long, Roles, names_label};
use super::sheet::{Cells, Kind, Sheet};
use super::time::{self, Basis, NO_TIME, Times};
use super::{Reader, values};
use crate::names::{key, listed};
use crate::read::Millis;
use crate::select::ChannelName;
use crate::{Channel, DecimalMark, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Wide,
    Long,
    /// Long, and known to be reported only on change.
    Changes,
}

pub(super) struct Part {
    /// The position of its file among those given.
    pub file: usize,
    pub node: Option<String>,
    pub shape: Shape,
    pub basis: Basis,
    pub tick: Millis,
    /// In the file's order, until the part is sorted.
    pub times: Vec<Millis>,
    pub channels: Vec<Channel>,
    pub labels: Vec<Marks>,
}

/// How a sheet is to be taken.
pub(super) struct Reading {
    pub time_columns: Vec<usize>,
    pub times: Times,
    /// The rows that have a time, oldest first as far as their order shows.
    pub rows: Vec<u32>,
    pub roles: Roles,
    /// The channels, then a long table's values, each with its decimal mark.
    pub numeric: Vec<(usize, Option<DecimalMark>)>,
    /// The labels, then a long table's units.
    pub worded: Vec<usize>,
}

impl Reading {
    pub fn new(sheet: &Sheet, reader: &mut Reader) -> Result<Self, Problem> {
        let kinds: Vec<_> = sheet.columns.iter().map(Cells::kind).collect();
        if !kinds.contains(&Kind::Number)
            && !sheet
                .columns
                .iter()
                .any(|cells| cells.heading.is("state value"))
        {
            return Err(Problem::NoReadings);
        }
        let time_columns = time::columns(sheet, &kinds, reader)?;
        let times = time::read(sheet, &time_columns, reader)?;
        let mut rows: Vec<_> = (0..sheet.rows() as u32)
            .filter(|&row| times.millis[row as usize] != NO_TIME)
            .collect();
        let steps = || {
            rows.array_windows()
                .map(|&[a, b]| times.millis[b as usize].cmp(&times.millis[a as usize]))
        };
        if steps().filter(|step| step.is_lt()).count()
            > 2 * steps().filter(|step| step.is_gt()).count() + 1
        {
            reader
                .findings
                .note("The newest rows come first.".to_owned());
            rows.reverse();
        }
        let roles = Roles::assign(sheet, &kinds, &time_columns, &times, &rows, reader)?;
        describe(sheet, &time_columns, &roles, reader);
        let numeric = roles
            .channels
            .iter()
            .chain(roles.long.as_ref().map(|long| &long.value));
        let marks = values::Marks::in_columns(numeric.clone().map(|&at| &sheet.columns[at]));
        let numeric = numeric
            .map(|&at| (at, values::mark(sheet, at, marks, reader)))
            .collect();
        let worded = roles
            .labels
            .iter()
            .copied()
            .chain(roles.long.as_ref().and_then(|it| it.unit))
            .collect();
        Ok(Self {
            time_columns,
            times,
            rows,
            roles,
            numeric,
            worded,
        })
    }

    /// The columns that say which node, and then which series, a row is of.
    pub fn keys(&self) -> impl Iterator<Item = usize> {
        self.roles
            .nodes
            .iter()
            .chain(self.roles.long.iter().flat_map(|long| &long.series))
            .copied()
    }

    pub fn groups<'a>(
        &self,
        column: impl Fn(usize) -> &'a Cells,
        rows: Vec<u32>,
    ) -> Result<Vec<Group<'a>>, Problem> {
        let mut groups = vec![Group {
            names: Vec::new(),
            rows,
        }];
        for at in self.keys() {
            let before = groups.len();
            groups = split(groups, column(at))?;
            // A column that tells no more nodes apart, as a name beside an id, stays out of their names.
            if groups.len() == before && self.roles.nodes.iter().skip(1).any(|&node| node == at) {
                groups
                    .iter_mut()
                    .for_each(|node| node.names.truncate(node.names.len() - 1));
            }
        }
        Ok(groups)
    }

    pub fn skip_passed(&self, sheet: &Sheet, filled: impl Fn(usize) -> usize, reader: &mut Reader) {
        for &(at, why) in &self.roles.passed {
            reader.skip(&sheet.columns[at].heading.name, why, filled(at), None);
        }
    }
}

pub(super) fn parts(sheet: &Sheet, file: usize, reader: &mut Reader) -> Result<Vec<Part>, Problem> {
    let mut reading = Reading::new(sheet, reader)?;
    reading.skip_passed(sheet, |at| sheet.columns[at].filled().count(), reader);
    let rows = std::mem::take(&mut reading.rows);
    let groups = reading.groups(|at| &sheet.columns[at], rows)?;
    cut(
        sheet,
        &reading,
        &groups,
        |rows| Batch::of(sheet, &reading, rows),
        file,
        reader,
    )
}

/// The parts of a table with the headings of `sheet`. `batch` reads a group's rows.
pub(super) fn cut(
    sheet: &Sheet,
    Reading {
        times: Times { basis, tick, .. },
        roles,
        ..
    }: &Reading,
    groups: &[Group],
    mut batch: impl FnMut(&[u32]) -> Batch,
    file: usize,
    reader: &mut Reader,
) -> Result<Vec<Part>, Problem> {
    let long = roles
        .long
        .as_ref()
        .map(|long| (long, naming_columns(groups, long)));
    let mut parts = Vec::new();
    for Group { names, rows } in groups {
        let Batch {
            times,
            mut readings,
            words,
        } = batch(rows);
        let values = long.as_ref().and_then(|_| readings.pop());
        let mut channels = Vec::new();
        for (readings, &at) in readings.into_iter().zip(&roles.channels) {
            let heading = &sheet.columns[at].heading;
            channels.push(readings.channel(&heading.name, &heading.unit, reader)?);
        }
        // Nodes that share a table need not have the same sensors.
        channels.retain(|channel| {
            groups.len() == 1 || channel.values.iter().any(|value| !value.is_nan())
        });
        let labels = roles.labels.iter().zip(&words);
        let labels = labels
            .map(|(&at, runs)| Marks::new(&sheet.columns[at].heading.name, runs))
            .collect();
        let (node, basis, tick) = (node_name(names), *basis, *tick);
        let part = Part {
            file,
            node,
            shape: Shape::Wide,
            basis,
            tick,
            times,
            channels,
            labels,
        };
        match long.as_ref().zip(values) {
            Some(((long, naming), values)) => {
                let full = naming
                    .iter()
                    .map(|&at| names[at])
                    .collect::<Vec<_>>()
                    .join("_");
                let node = &names[..names.len() - long.series.len()];
                let units = words.get(roles.labels.len()).map_or(&[][..], Vec::as_slice);
                parts.extend(series(part, long, (node, &full), values, units, reader)?);
            }
            None => parts.push(part),
        }
    }
    Ok(parts)
}

fn node_name(names: &[&str]) -> Option<String> {
    let filled: Vec<_> = names
        .iter()
        .copied()
        .filter(|name| !name.is_empty())
        .collect();
    (!filled.is_empty()).then(|| filled.join("-"))
}

fn describe(sheet: &Sheet, time: &[usize], roles: &Roles, reader: &mut Reader) {
    let mut say = |what: &str, positions: &[usize]| {
        let names = positions
            .iter()
            .map(|&at| format!("\"{}\"", sheet.columns[at].heading.name));
        if !positions.is_empty() {
            reader
                .findings
                .note(format!("{what} from {}.", listed(names)));
        }
    };
    say("Times are", time);
    say("Nodes are", &roles.nodes);
    say("Labels are", &roles.labels);
    if let Some(long) = &roles.long {
        say("Each row is one reading, and its channel is", &long.series);
    }
    reader.columns.extend(sheet.names());
}

/// The part for one series of a long table, and one for each attribute that came with it.
fn series(
    mut part: Part,
    long: &Long,
    (node, full): (&[&str], &str),
    values: values::Readings,
    units: &[(String, usize)],
    reader: &mut Reader,
) -> Result<Vec<Part>, Problem> {
    let ((topic, name), options) = (series_name(full, long.of_changes), reader.options);
    part.node = node_name(&[node, &[topic]].concat());
    part.shape = if long.of_changes {
        Shape::Changes
    } else {
        Shape::Long
    };
    let attribute = |channel: Channel| Part {
        node: part.node.clone(),
        times: part.times.clone(),
        channels: vec![Channel {
            name: format!("{name}_{}", channel.name),
            ..channel
        }],
        labels: Vec::new(),
        ..part
    };
    let mut parts: Vec<_> = std::mem::take(&mut part.channels)
        .into_iter()
        .map(attribute)
        .collect();
    let called = |label: &&String| {
        ChannelName {
            node: topic,
            name,
            unit: "",
        }
        .looseness(label)
        .is_some_and(|it| it < 4)
            || key(label) == key(full)
    };
    let asked: Vec<_> = options.labels.iter().filter(called).cloned().collect();
    reader.columns.push(full.to_owned());
    if !asked.is_empty()
        || (options.labels.is_empty() && options.truth.is_none() && names_label(name))
    {
        reader.labels_found.extend(asked);
        part.labels.push(Marks {
            held: true,
            ..Marks::new(name, &values.as_words())
        });
    } else if name.is_empty() || values.is_text() {
        reader.skip(full, "text, which --label can use", part.times.len(), None);
    } else {
        let mut units = units
            .iter()
            .map(|(unit, _)| unit.as_str())
            .filter(|unit| !unit.is_empty());
        let unit = units.next().unwrap_or("");
        if let Some(other) = units.find(|other| !values::same_unit(unit, other)) {
            let units = [unit, other].map(str::to_owned);
            return Err(Problem::MixedUnits {
                channel: full.to_owned(),
                units,
            });
        }
        part.channels.push(values.channel(name, unit, reader)?);
    }
    parts.insert(0, part);
    Ok(parts)
}

/// Which of a group's names make a channel's name: the main one, and the others if it is not enough.
fn naming_columns(groups: &[Group], long: &Long) -> Vec<usize> {
    let of_node = groups
        .first()
        .map_or(0, |group| group.names.len() - long.series.len());
    let all = of_node..of_node + long.series.len();
    let main = if long.of_changes {
        all.start
    } else {
        all.end - 1
    };
    let mut seen = std::collections::HashSet::new();
    let enough = |at: usize, seen: &mut std::collections::HashSet<_>| {
        groups
            .iter()
            .all(|it| seen.insert((at, &it.names[..of_node], it.names[at])))
    };
    // Where every field is called `value`, the measurement is the name.
    let is_nameless = |at: usize| groups.iter().all(|group| group.names[at] == "value");
    let alone = [main, all.start]
        .into_iter()
        .find(|&at| !is_nameless(at) && enough(at, &mut seen));
    alone.map_or_else(|| all.collect(), |at| vec![at])
}

/// The node and the channel in `home/desk/temperature`, and the channel in `sensor.desk_temperature`.
fn series_name(full: &str, is_entity: bool) -> (&str, &str) {
    if is_entity {
        return ("", full.split_once('.').map_or(full, |(_, name)| name));
    }
    // ESPHome's topics are `desk/sensor/temperature/state`.
    let (topic, name) = full
        .trim_end_matches("/state")
        .rsplit_once('/')
        .unwrap_or(("", full));
    (
        topic
            .trim_end_matches("/binary_sensor")
            .trim_end_matches("/sensor"),
        name,
    )
}
