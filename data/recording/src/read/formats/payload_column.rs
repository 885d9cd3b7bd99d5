//! A table whose rows each hold a message, as a database's export of a broker does.

use itertools::Itertools;

use super::messages::MessageSheet;
use crate::field_names::VALUES;
use crate::message::Field;
use crate::message::envelope::is_bookkeeping;
use crate::message::json::is_record;
use crate::names::starts_with_letter;
use crate::read::sheet::Sheet;
use crate::read::{Problem, Reader};

/// The same sheet, unless it has such a column.
pub(super) fn unpack(table: Sheet, reader: &mut Reader) -> Result<Sheet, Problem> {
    let has_records = table.positions(|column| column.sample().any(is_record));
    let Some(&payloads) = has_records.first() else {
        return Ok(table);
    };
    let topics = table.positions(|column| {
        let heading = &column.heading;
        heading.is("topic") || (heading.is_made_up() && column.sample().all(is_topic))
    });
    let topics = topics.first().copied();
    let beside = table.positions(|column| !is_bookkeeping(&column.heading.name));
    let beside = beside
        .into_iter()
        .filter(|&column| column != payloads && Some(column) != topics)
        .collect_vec();
    // Beside a value, as in Home Assistant's tables, it holds only that value's details.
    if beside
        .iter()
        .any(|&column| table.columns[column].heading.is(VALUES))
    {
        return Ok(table);
    }

    let mut messages = MessageSheet::default();
    messages
        .sheet
        .add_text_bytes(table.columns[payloads].cells.memory());
    for row in 0..table.rows() {
        let cell = |column: usize| table.columns[column].cells.get(row).text();
        let line = table.lines.of(row);
        let topic = topics.map(cell);
        let Ok(decoded) = reader
            .options
            .decoder
            .payload(topic.as_deref(), &cell(payloads))
        else {
            reader.skip_row("broken JSON", line);
            continue;
        };
        for mut message in decoded {
            let fields = beside
                .iter()
                .map(|&column| Field::new(&table.columns[column].heading.written, cell(column)));
            message.fields.extend(fields);
            messages.add(message, line)?;
        }
    }
    messages.finish(reader)
}

fn is_topic(cell: &str) -> bool {
    starts_with_letter(cell) && cell.contains('/')
}
