//! A sheet with a row for each of a file's messages.

use std::collections::{BTreeSet, HashMap, HashSet};

use compact_str::{CompactString, format_compact};

use super::printed;
use crate::message::headings::Headings;
use crate::message::short_names::ShortNames;
use crate::message::{Device, Field, Form, Message, RECEIVED};
use crate::read::sheet::{Cell, Sheet, SheetBuilder};
use crate::read::{Problem, Reader};

#[derive(Default)]
pub(super) struct MessageSheet {
    pub sheet: SheetBuilder,
    /// One reading on each row, since a column for each of many topics would be nearly empty.
    is_long: bool,
    headings: Headings,
    short_names: ShortNames,
    /// By address. No two are alike.
    device_names: HashMap<CompactString, CompactString>,
    names_taken: HashSet<String>,
    /// The columns that came from a sketch's printed names.
    printed_columns: BTreeSet<usize>,
    /// The last message was printed with no time, so the next may be more of the same sample.
    may_join_row: bool,
}

impl MessageSheet {
    /// Chooses its shape by the first messages that there are.
    pub fn prepare_for<'a>(&mut self, mut messages: impl Iterator<Item = &'a Message>) {
        if self.sheet.rows() == 0 {
            self.is_long = messages.all(|own| own.form == Form::Single && own.device.is_some());
        }
    }

    pub fn add(&mut self, mut message: Message, line: u32) -> Result<(), Problem> {
        if self.headings.note(&message) {
            self.may_join_row = false;
            return Ok(());
        }
        self.short_names.apply(&mut message);
        let device = message.device.take().map(|device| self.field_of(device));
        if self.is_long {
            return self.add_long(message.fields, device, line);
        }
        let is_printed = matches!(message.form, Form::Printed | Form::Single) && device.is_none();
        let mut joins_row = std::mem::take(&mut self.may_join_row);
        if is_printed {
            let last_row = self.sheet.rows().wrapping_sub(1);
            self.may_join_row = message.fields.iter().all(|field| field.name != RECEIVED);
            for field in &message.fields {
                let column = self.sheet.column(&field.name)?;
                joins_row &= !self.sheet.is_set(last_row, column);
                self.printed_columns.insert(column);
            }
        }
        // A sketch may print one sample on several lines. Merging joins the lines that have times.
        if joins_row && self.may_join_row {
            return self.fill_row(self.sheet.rows() - 1, &message.fields);
        }
        if device.is_none() {
            self.headings.complete(&mut message);
        }
        self.add_row(message.fields.iter().chain(&device), line)
    }

    fn add_long(
        &mut self,
        fields: Vec<Field>,
        device: Option<Field>,
        line: u32,
    ) -> Result<(), Problem> {
        let is_time = |field: &Field| field.name == RECEIVED || field.is_time();
        let (times, readings): (Vec<_>, Vec<_>) = fields.into_iter().partition(is_time);
        for Field { name, cell } in readings {
            let reading = [Field::new("field", name), Field::new("value", cell)];
            self.add_row(times.iter().chain(&device).chain(&reading), line)?;
        }
        Ok(())
    }

    fn add_row<'a>(
        &mut self,
        fields: impl IntoIterator<Item = &'a Field>,
        line: u32,
    ) -> Result<(), Problem> {
        self.fill_row(self.sheet.rows(), fields)?;
        self.sheet.end_row(line)
    }

    fn fill_row<'a>(
        &mut self,
        row: usize,
        fields: impl IntoIterator<Item = &'a Field>,
    ) -> Result<(), Problem> {
        let mut fields = fields.into_iter();
        fields.try_for_each(|field| {
            self.sheet
                .set_under(row, &field.name, Cell::new(&field.cell))
        })
    }

    /// A rule has taken out the fields that could have the heading `device`.
    fn field_of(&mut self, device: Device) -> Field {
        let name = self.device_names.entry(device.address).or_insert_with(|| {
            let mut name = device.name.clone();
            if !self.names_taken.insert(name.to_lowercase().into()) {
                name = format_compact!("{name}-{}", self.names_taken.len() + 1);
                self.names_taken.insert(name.to_lowercase().into());
            }
            name
        });
        Field::new(
            if device.is_certain { "device" } else { "topic" },
            name.clone(),
        )
    }

    pub fn finish(self, reader: &mut Reader) -> Result<Sheet, Problem> {
        let mut sheet = self.sheet.finish(None)?;
        printed::drop_chatter(&mut sheet, &self.printed_columns, reader);
        drop_rare_times(&mut sheet, reader);
        Ok(sheet)
    }
}

/// A gateway may date its own few messages, and none of those that it passes on.
fn drop_rare_times(sheet: &mut Sheet, reader: &mut Reader) {
    let rows = sheet.rows();
    let times = sheet.columns.iter().filter(|own| own.heading.names_time());
    let timed_rows: usize = times.map(|column| column.cells.filled().count()).sum();
    if timed_rows * 2 < rows {
        for column in sheet.columns.extract_if(.., |own| own.heading.names_time()) {
            let why = "most messages have none";
            reader.skip(&column.heading.name, why, timed_rows, None);
        }
    }
}
