//! The columns of a table that has one reading on each row.

use super::unassigned::Unassigned;
use crate::field_names::{MAYBE_SERIES, NODE_IDS, SERIES, UNITS, VALUES};
use crate::quantity::Quantity;
use crate::read::sheet::{Column, Kind};

pub struct LongColumns {
    /// Together they say what a row's reading is of.
    pub series: Vec<usize>,
    pub value: usize,
    pub unit: Option<usize>,
    /// Home Assistant logs a state only when it changes.
    pub is_of_changes: bool,
}

impl LongColumns {
    /// `None` if the table is not long.
    pub(super) fn take_from(left: &mut Unassigned) -> Option<Self> {
        Self::take_topic_and_number(left).or_else(|| Self::take_named(left))
    }

    /// A topic or a quantity, and then a number, under no header.
    fn take_topic_and_number(left: &mut Unassigned) -> Option<Self> {
        let topics = left.find(|column| {
            let are_quantities =
                column.varies() && column.sample().all(|name| Quantity::named(name).is_some());
            is_text(column)
                && column.heading.is_made_up()
                && (are_quantities || column.cells.text_contains('/'))
        });
        let (&[topic], &[value]) = (&topics[..], &left.find(is_number)[..]) else {
            return None;
        };
        left.remove(&[topic, value]);
        Some(Self {
            series: vec![topic],
            value,
            unit: None,
            is_of_changes: false,
        })
    }

    fn take_named(left: &mut Unassigned) -> Option<Self> {
        let mut value = left.find_called(VALUES, is_number);
        let mut main = left.find_called(SERIES, is_text);
        let numbers = left.find(|column| is_number(column) && !column.heading.is(NODE_IDS));
        if main.is_some() {
            value = value.or_else(|| left.find_called(VALUES, |_| true));
        } else if numbers.len() == 1 {
            main = left.find_called(MAYBE_SERIES, is_text);
        }
        let value = value?;
        let main = main.filter(|&main| main != value)?;
        left.remove(&[value, main]);

        // InfluxDB names a series by its measurement and its field together.
        let mut series =
            left.take(|column| matches!(&*column.heading.name, "_measurement" | "_field"));
        let is_of_changes = left.sheet.columns[main].heading.is("entityid");
        if is_of_changes {
            series.insert(0, main);
        } else {
            series.push(main);
        }
        let units = left.take(|column| column.heading.is(UNITS));
        Some(Self {
            series,
            value,
            unit: units.first().copied(),
            is_of_changes,
        })
    }
}

fn is_text(column: &Column) -> bool {
    column.kind == Kind::Text
}

fn is_number(column: &Column) -> bool {
    column.kind == Kind::Number
}
