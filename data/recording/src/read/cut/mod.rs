//! Cutting a sheet into parts, each with one node's rows or one series of a long table.

mod series;
mod states;

use std::collections::HashSet;
use std::mem;

use series::LongTable;

use super::groups::{self, Group};
use super::labels::{Labels, needed_mark};
use super::part::{RawPart, Shape};
use super::readings::{Readings, decimal_marks};
use super::roles::Roles;
use super::sheet::{Cells, Column, Kind, Rows, Sheet};
use super::time::{self, RowTimes};
use super::{Problem, Reader};
use crate::names::listed;
use crate::parallel;
use crate::states::is_word;
use crate::{Channel, DecimalMark, is_link_detail};

pub(super) fn into_parts(mut sheet: Sheet, reader: &mut Reader) -> Result<Vec<RawPart>, Problem> {
    if !sheet.columns.iter().any(may_hold_readings) {
        return Err(Problem::NoReadings);
    }

    let time_columns = match &reader.options.time {
        Some(name) => time::columns::named(&sheet, name)?,
        None => time::columns::find(&sheet),
    };
    let mut times = time::of_log(&sheet, &time_columns, reader)?;
    let rows = time::timed_rows(&sheet, &time_columns, &times.times, reader)?;
    let roles = Roles::assign(&sheet, time_columns, &times.times, &rows, reader)?;
    report_roles(&sheet, &roles, reader);

    let groups = group_rows(&sheet, &roles, rows)?;
    let mut label_columns = Vec::new();
    for &column in &roles.labels {
        let mark = needed_mark(&sheet, column, &roles.channels, reader)?;
        label_columns.push((column, mark));
    }
    let readings = take_readings(&mut sheet, &roles, &groups, reader)?;
    let long_table = roles
        .long
        .as_ref()
        .map(|long| LongTable::new(&sheet, long, &groups));

    let mut parts = Vec::new();
    for (group, mut readings) in groups.iter().zip(readings) {
        let mut part = empty_part(group, &mut times);
        let series_values = readings.split_off(roles.channels.len()).pop();
        add_channels(&mut part, &sheet, &roles, &group.rows, readings, reader)?;
        for &(column, mark) in &label_columns {
            let Column { heading, cells, .. } = &sheet.columns[column];
            let cells = group.rows.iter().map(|row| cells.get(row));
            let labels = Labels::read(&heading.name, cells, mark, &mut reader.findings);
            part.labels.push(labels);
        }
        // Nodes that share a table need not have the same sensors.
        if groups.len() > 1 {
            part.channels
                .retain(|channel| channel.readings().next().is_some());
        }

        match long_table.as_ref().zip(series_values) {
            Some((table, values)) => parts.extend(table.series_parts(part, group, values, reader)?),
            None => parts.push(part),
        }
    }
    drop_passers_by(&mut parts, reader);
    Ok(parts)
}

fn may_hold_readings(column: &Column) -> bool {
    let has_state = column.varies() && column.sample().all(is_word);
    column.kind == Kind::Number || column.heading.is("state value") || has_state
}

/// Drops the senders that a receiver heard but that measure nothing, unless there are no others.
fn drop_passers_by(parts: &mut Vec<RawPart>, reader: &mut Reader) {
    let measures = |part: &&RawPart| {
        !part.labels.is_empty()
            || part
                .channels
                .iter()
                .any(|channel| !is_link_detail(&channel.name))
    };
    let nodes: HashSet<_> = parts
        .iter()
        .filter(measures)
        .map(|part| part.node.clone())
        .collect();
    if !nodes.is_empty() && reader.options.features.is_empty() {
        let dropped = parts.extract_if(.., |part| {
            !part.channels.is_empty() && !nodes.contains(&part.node)
        });
        let rows = dropped.map(|part| part.times.len()).sum();
        reader.skip("rows", "from a sender that measures nothing", rows, None);
    }
}

fn report_roles(sheet: &Sheet, roles: &Roles, reader: &mut Reader) {
    let quoted = |&column: &usize| format!("\"{}\"", sheet.columns[column].heading.name);
    let series = roles.long.as_ref().map_or(&[][..], |long| &long.series);
    for (what, columns) in [
        ("Times are", &roles.time[..]),
        ("Nodes are", &roles.nodes),
        ("Labels are", &roles.labels),
        ("Each row is one reading, and its channel is", series),
    ] {
        if !columns.is_empty() {
            reader.note(format!(
                "{what} from {}.",
                listed(columns.iter().map(quoted))
            ));
        }
    }

    for unused in &roles.unused {
        let column = &sheet.columns[unused.column];
        let count = column.cells.filled().count();
        reader.skip(&column.heading.name, unused.why, count, None);
    }
    reader.column_names.extend(sheet.names());
}

/// By node, and then by series.
fn group_rows(sheet: &Sheet, roles: &Roles, rows: Rows) -> Result<Vec<Group>, Problem> {
    let mut groups = vec![Group::unnamed(rows)];
    // A column that never varies, as `sensor` may not, names the node only if no other does.
    let mut columns = Vec::from_iter(roles.nodes.iter().map(|&column| &sheet.columns[column]));
    columns.sort_by_key(|column| !column.varies());
    for column in columns {
        let finer = groups::split(&groups, &column.cells)?;
        // A column that tells no more nodes apart, as a name beside an id, is not in their names.
        let is_any_unnamed = groups
            .iter()
            .any(|group| group.names.iter().all(String::is_empty));
        if is_any_unnamed || finer.len() > groups.len() {
            groups = finer;
        }
    }
    for &column in roles.long.iter().flat_map(|long| &long.series) {
        groups = groups::split(&groups, &sheet.columns[column].cells)?;
    }
    Ok(groups)
}

/// For each group, the readings of each channel and then a long table's values. Their columns are
/// left empty, since the readings take over their memory.
fn take_readings(
    sheet: &mut Sheet,
    roles: &Roles,
    groups: &[Group],
    reader: &mut Reader,
) -> Result<Vec<Vec<Readings>>, Problem> {
    let mut columns = roles.channels.clone();
    columns.extend(roles.long.as_ref().map(|long| long.value));
    let marks = decimal_marks(sheet, &columns, reader);

    let cells = columns
        .iter()
        .map(|&column| mem::take(&mut sheet.columns[column].cells));
    let jobs = cells.zip(marks).collect();
    let by_column = parallel::map(jobs, sheet.rows(), |(cells, mark)| {
        read_column(cells, mark, groups)
    });

    let mut by_group: Vec<_> = groups.iter().map(|_| Vec::new()).collect();
    for column in by_column {
        for (group, readings) in by_group.iter_mut().zip(column) {
            group.push(readings);
        }
    }
    Ok(by_group)
}

/// One column's readings for each group.
fn read_column(cells: Cells, mark: Option<DecimalMark>, groups: &[Group]) -> Vec<Readings> {
    if let [only] = groups
        && let Rows::All(count) = only.rows
    {
        return vec![Readings::read(cells, count, mark)];
    }
    let read_group = |group: &Group| {
        let own_cells = group.rows.iter().map(|row| cells.get(row)).collect();
        Readings::read(own_cells, group.rows.len(), mark)
    };
    groups.iter().map(read_group).collect()
}

fn empty_part(group: &Group, times: &mut RowTimes) -> RawPart {
    RawPart {
        file: 0,
        node: node_name(group.names.iter().map(String::as_str)),
        shape: Shape::Wide,
        basis: times.basis,
        tick: times.tick,
        times: match &group.rows {
            Rows::All(_) => mem::take(&mut times.times),
            rows => rows.iter().map(|row| times.times[row]).collect(),
        },
        channels: Vec::new(),
        labels: Vec::new(),
    }
}

/// One for each of `readings`, and then those of the columns of states.
fn add_channels(
    part: &mut RawPart,
    sheet: &Sheet,
    roles: &Roles,
    rows: &Rows,
    readings: Vec<Readings>,
    reader: &mut Reader,
) -> Result<(), Problem> {
    let line_of_row = |row| sheet.lines.of(rows.get(row));
    for (readings, &column) in readings.into_iter().zip(&roles.channels) {
        let heading = &sheet.columns[column].heading;
        let channel = readings.into_channel(&heading.name, &heading.unit, line_of_row, reader)?;
        part.channels.push(Channel {
            simulated: heading.simulated,
            ..channel
        });
    }
    for &column in &roles.states {
        let Column { heading, cells, .. } = &sheet.columns[column];
        part.channels
            .extend(states::channels(&heading.name, cells, rows.iter()));
    }
    Ok(())
}

fn node_name<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let filled: Vec<_> = names.filter(|name| !name.is_empty()).collect();
    (!filled.is_empty()).then(|| filled.join("-"))
}
