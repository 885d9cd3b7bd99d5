//! The series of a long table: their names and units, and whether they are readings or labels.

use std::collections::HashSet;
use std::mem;
use std::ops::Range;

use super::{node_name, states};
use crate::Channel;
use crate::field_names::names_label;
use crate::names::key;
use crate::read::groups::Group;
use crate::read::labels::Labels;
use crate::read::part::{RawPart, Shape};
use crate::read::readings::Readings;
use crate::read::roles::LongColumns;
use crate::read::sheet::{Rows, Sheet};
use crate::read::{Problem, Reader};
use crate::select::{ChannelName, Fit};
use crate::unit::same_unit;

pub(super) struct LongTable<'a> {
    sheet: &'a Sheet,
    columns: &'a LongColumns,
    /// How many of a group's names are its node's. The others are its series'.
    node_names: usize,
    /// Which of a group's names make its channel's name.
    channel_names: Range<usize>,
}

impl<'a> LongTable<'a> {
    pub fn new(sheet: &'a Sheet, columns: &'a LongColumns, groups: &[Group]) -> Self {
        let series_names = columns.series.len();
        let node_names = groups
            .first()
            .map_or(0, |group| group.names.len() - series_names);
        let all = node_names..node_names + series_names;
        let main = if columns.is_of_changes {
            all.start
        } else {
            all.end - 1
        };
        let alone = [main, all.start]
            .into_iter()
            .find(|&name| is_enough(groups, node_names, name));
        Self {
            sheet,
            columns,
            node_names,
            channel_names: alone.map_or(all, |name| name..name + 1),
        }
    }

    /// The part for one series, and one for each attribute that came with it as a channel.
    pub fn series_parts(
        &self,
        mut part: RawPart,
        group: &Group,
        values: Readings,
        reader: &mut Reader,
    ) -> Result<Vec<RawPart>, Problem> {
        let full_name = group.names[self.channel_names.clone()].join("_");
        let on_topic;
        let series = if self.columns.is_of_changes {
            channel_name("", without_domain(&full_name))
        } else if full_name.contains('/') {
            on_topic = reader.options.decoder.series_on(&full_name);
            let Some((device, field)) = &on_topic else {
                let why = "a topic that has no readings";
                reader.skip(&full_name, why, part.times.len(), None);
                return Ok(Vec::new());
            };
            channel_name(&device.name, &field.name)
        } else {
            channel_name("", &full_name)
        };
        part.shape = if self.columns.is_of_changes {
            Shape::Changes
        } else {
            Shape::Long
        };
        let node_names = group.names[..self.node_names].iter().map(String::as_str);
        part.node = node_name(node_names.chain([series.node]));
        reader.column_names.push(full_name.clone());
        let mut attributes = split_off_attributes(&mut part, series.name);

        if claim_as_label(series, &full_name, reader) {
            part.labels.push(held_labels(series.name, &values, reader));
        } else if series.name.is_empty() || values.are_text() {
            let rows = 0..part.times.len();
            let mut channels =
                states::channels(series.name, &values.to_cells(), rows.clone()).into_iter();
            part.channels.extend(channels.next());
            if part.channels.is_empty() {
                reader.skip(&full_name, "text, which --label can use", rows.len(), None);
            }
            attributes.extend(channels.map(|channel| part_of(channel, &part)));
        } else {
            let unit = self.unit_on(&group.rows, &full_name)?;
            let line_of_row = |row| self.sheet.lines.of(group.rows.get(row));
            let channel = values.into_channel(series.name, &unit, line_of_row, reader)?;
            part.channels.push(channel);
        }
        Ok([part].into_iter().chain(attributes).collect())
    }

    fn unit_on(&self, rows: &Rows, channel: &str) -> Result<String, Problem> {
        let Some(column) = self.columns.unit else {
            return Ok(String::new());
        };
        let cells = rows
            .iter()
            .map(|row| self.sheet.columns[column].cells.get(row));
        let mut units = cells.filter(|cell| !cell.is_empty());
        let Some(first) = units.next() else {
            return Ok(String::new());
        };

        let unit = first.text().into_owned();
        match units.find(|other| !same_unit(&unit, &other.text())) {
            Some(other) => Err(Problem::MixedUnits {
                channel: channel.to_owned(),
                units: [unit, other.text().into_owned()],
            }),
            None => Ok(unit),
        }
    }
}

/// Whether the name at this position tells each node's series apart.
fn is_enough(groups: &[Group], node_names: usize, position: usize) -> bool {
    // Where every field is called `value`, the measurement is the name.
    let is_nameless = groups.iter().all(|group| group.names[position] == "value");
    let distinct: HashSet<_> = groups
        .iter()
        .map(|group| (&group.names[..node_names], &group.names[position]))
        .collect();
    !is_nameless && distinct.len() == groups.len()
}

fn channel_name<'a>(node: &'a str, name: &'a str) -> ChannelName<'a> {
    ChannelName {
        node,
        name,
        unit: "",
    }
}

/// The channel in Home Assistant's `sensor.desk_temperature`.
fn without_domain(entity: &str) -> &str {
    entity.split_once('.').map_or(entity, |(_, name)| name)
}

fn held_labels(name: &str, values: &Readings, reader: &mut Reader) -> Labels {
    let cells = values.to_cells();
    let cells = (0..cells.len()).map(|row| cells.get(row));
    Labels {
        are_held: true,
        ..Labels::read(name, cells, reader.options.decimal, &mut reader.findings)
    }
}

fn split_off_attributes(part: &mut RawPart, series: &str) -> Vec<RawPart> {
    let mut attributes = Vec::new();
    for mut channel in mem::take(&mut part.channels) {
        channel.name = format!("{series}_{}", channel.name);
        attributes.push(part_of(channel, part));
    }
    attributes
}

/// Each part of a long table has one channel.
fn part_of(channel: Channel, series: &RawPart) -> RawPart {
    let mut part = series.sibling(series.times.clone());
    part.channels.push(channel);
    part
}

/// Whether a series is ground truth. The user's labels that name it count as found.
fn claim_as_label(series: ChannelName, full_name: &str, reader: &mut Reader) -> bool {
    let mut is_label = reader.options.guesses_labels() && names_label(series.name);
    for label in &reader.options.labels {
        let names_channel = series.fit(label).is_some_and(|fit| fit != Fit::WholeNode);
        if names_channel || key(label) == key(full_name) {
            reader.labels_found.insert(label.clone());
            is_label = true;
        }
    }
    is_label
}
