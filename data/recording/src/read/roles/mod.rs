//! What each column of a sheet is for.

mod counter;
mod long;
mod node;
mod senders;
mod states;
mod unassigned;

use itertools::Itertools;
pub use long::LongColumns;
use states::{holds_known_states, holds_occupancy, holds_words};
use unassigned::Unassigned;

use super::labels::class_name;
use super::sheet::{Column, Kind, Rows, Sheet};
use super::time::RawTime;
use super::{Problem, ReadOptions, Reader};
use crate::field_names::{names_label, says_label};
use crate::names::{is_one_of, key};
use crate::quantity::Quantity;

/// Sensors also report these, so they are labels only in a plain table with a few classes.
const OCCUPANCY: &str = "occupancy occupied occupants headcount";
/// What InfluxDB, Mosquitto, Node-RED and Adafruit IO add to every row.
const BOOKKEEPING: &str = "result table qos retain payloadlen mid feedid";
/// The headings by which their exports are known.
const SIGNS_OF_EXPORT: &str = "_time tst feed_id _msgid retain";

/// Positions among a sheet's columns.
#[derive(Default)]
pub(super) struct Roles {
    pub time: Vec<usize>,
    pub nodes: Vec<usize>,
    pub labels: Vec<usize>,
    pub channels: Vec<usize>,
    /// Columns of words, which give channels too.
    pub states: Vec<usize>,
    pub long: Option<LongColumns>,
    pub unused: Vec<Unused>,
}

pub(super) struct Unused {
    pub column: usize,
    pub why: &'static str,
}

impl Roles {
    /// Each step takes its columns from those that the steps before it left.
    pub fn assign(
        sheet: &Sheet,
        time: Vec<usize>,
        times: &[RawTime],
        rows: &Rows,
        reader: &mut Reader,
    ) -> Result<Self, Problem> {
        let options = reader.options;
        let mut roles = Self::as_given(sheet, time, reader)?;
        let mut left = Unassigned::all(sheet);
        left.remove(&roles.time);
        left.remove(&roles.nodes);
        left.remove(&roles.labels);

        // No guess takes a column that the user wants as a channel.
        let is_free = |column: &Column| !is_feature(column, options);
        // A second column of ground truth must not become a channel: it would give the label away.
        let mut guessed_labels =
            left.take(|column| is_free(column) && is_label(column, sheet, options));
        let numbers = left.find(|column| column.kind == Kind::Number).len();
        let is_table = sheet.separator.is_some();
        if guessed_labels.is_empty() && options.guesses_labels() && is_table && numbers > 0 {
            guessed_labels = left.take(|column| {
                is_free(column) && holds_occupancy(column) && !column.heading.is("value")
            });
        }
        let counters = left.take(|column| {
            numbers > 1 && is_free(column) && counter::is_row_counter(column, sheet, rows, times)
        });
        let clocks = left.take(|column| {
            is_free(column) && (column.kind == Kind::Stamp || column.heading.names_time())
        });
        let bookkeeping = left.take(|column| is_free(column) && is_bookkeeping(column, sheet));

        roles.long = LongColumns::take_from(&mut left);
        roles.take_nodes_and_states(&mut left, times, rows, reader);
        let long = roles.long.as_ref();
        roles.channels = left.take(|column| is_channel(column, long, options));

        let left_of = |kind| left.find(|column| column.kind == kind);
        roles.leave_unused(left_of(Kind::Stamp), "a second time");
        roles.leave_unused(counters, "a row counter");
        roles.leave_unused(clocks, "a second time");
        roles.leave_unused(bookkeeping, "the exporter's bookkeeping");
        roles.leave_unused(left_of(Kind::Missing), "no readings");
        roles.leave_unused(
            left_of(Kind::Text),
            "text, which --label, --node or --features can use",
        );
        roles.leave_unused(left_of(Kind::Number), "beside the values of a long table");
        if options.guesses_labels() {
            roles.labels = guessed_labels;
        } else {
            let why = "other labels; name it in --features if it is a sensor";
            roles.leave_unused(guessed_labels, why);
        }
        Ok(roles)
    }

    /// Words that take turns may name nodes, or be states.
    fn take_nodes_and_states(
        &mut self,
        left: &mut Unassigned,
        times: &[RawTime],
        rows: &Rows,
        reader: &mut Reader,
    ) {
        let options = reader.options;
        let is_free = |column: &Column| !is_feature(column, options);
        let long = self.long.as_ref();
        let are_messages = left.sheet.separator.is_none();
        if long.is_none() {
            self.states = left.take(|column| {
                holds_known_states(column) || (!is_free(column) && holds_words(column))
            });
        }

        if options.node.is_none() {
            let is_device = |column: &Column| {
                are_messages && matches!(&*column.heading.name, "device" | "topic")
            };
            let has_devices = left.sheet.columns.iter().any(is_device);
            self.nodes = left.take(|column| {
                let may_name_nodes =
                    is_free(column) && (!has_devices || node::is_named_for_nodes(column));
                is_device(column)
                    || (may_name_nodes && node::names_nodes(column, rows, times, long))
            });
        }
        if long.is_none() && are_messages {
            let is_state = |column: &Column| {
                holds_words(column) && column.varies() && !node::is_named_for_nodes(column)
            };
            self.states.extend(left.take(is_state));
        } else if long.is_none() && self.nodes.is_empty() {
            self.nodes = senders::take(left, is_free, rows, times, reader);
        }
    }

    /// The time, and the nodes and labels that the user named.
    fn as_given(sheet: &Sheet, time: Vec<usize>, reader: &mut Reader) -> Result<Self, Problem> {
        let mut roles = Self {
            time,
            ..Self::default()
        };
        if let Some(names) = &reader.options.node {
            for name in names.split(',') {
                roles.nodes.push(sheet.require("--node", name)?);
            }
        }
        for name in &reader.options.labels {
            let columns = sheet.called(name);
            if !columns.is_empty() {
                reader.labels_found.insert(name.clone());
            }
            roles.labels.extend(columns);
        }
        Ok(roles)
    }

    fn leave_unused(&mut self, columns: Vec<usize>, why: &'static str) {
        self.unused
            .extend(columns.into_iter().map(|column| Unused { column, why }));
    }
}

fn is_feature(column: &Column, options: &ReadOptions) -> bool {
    let spellings = [key(&column.heading.name), key(&column.heading.written)];
    let mut features = options.features.iter();
    features.any(|feature| spellings.contains(&key(feature)))
}

fn is_channel(column: &Column, long: Option<&LongColumns>, options: &ReadOptions) -> bool {
    match (column.kind, long) {
        // A thermostat's readings are attributes beside its state.
        (Kind::Number, Some(long)) => {
            long.is_of_changes && Quantity::named(&column.heading.name).is_some()
        }
        (Kind::Number, None) => true,
        (Kind::Missing, None) => is_feature(column, options),
        _ => false,
    }
}

fn is_label(column: &Column, sheet: &Sheet, options: &ReadOptions) -> bool {
    const TOO_MANY_CLASSES: usize = 32;
    let is_fraction = |cell: &str| {
        let number = class_name(cell).and_then(|class| class.parse::<f64>().ok());
        number.is_some_and(|number| number.fract() != 0.0)
    };
    let is_occupancy = sheet.separator.is_some() && column.heading.mentions(OCCUPANCY);
    let has_few_classes =
        || !column.sample().any(is_fraction) && column.sample().unique().count() < TOO_MANY_CLASSES;
    // A thermostat's `target` is a reading, but nothing that says `label` is.
    let may_hold_numbers =
        column.kind == Kind::Number && (options.number || says_label(&column.heading.name));
    column.kind != Kind::Missing
        && (is_occupancy || names_label(&column.heading.name))
        && (may_hold_numbers || has_few_classes())
}

fn is_bookkeeping(column: &Column, sheet: &Sheet) -> bool {
    let heading = &column.heading;
    if heading.is("year month day hour minute second") {
        return sheet.headings().any(|other| other.names_time());
    }
    // Where these differ from row to row, they tell nodes apart.
    if heading.is("feedid serialnumber") && !column.cells.filled().all_equal() {
        return false;
    }
    let is_export = || {
        sheet
            .headings()
            .any(|other| is_one_of(&other.name, SIGNS_OF_EXPORT))
    };
    heading.is("serial serialnumber") || (heading.is(BOOKKEEPING) && is_export())
}
