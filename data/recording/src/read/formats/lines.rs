//! Files in which each line names its own values: JSON Lines, MQTT dumps and what sketches print.

use std::collections::HashSet;
use std::ops::Range;

use super::line::{Content, Line, TOPIC_HEADING};
use super::line_time::LINE_TIME_HEADING;
use crate::limits;
use crate::payload::json::{self, JsonError};
use crate::read::sheet::{Cell, Cells, Sheet, SheetBuilder};
use crate::read::text::Blocks;
use crate::read::{Problem, Reader, parallel};

pub(super) fn sheet(blocks: impl Blocks, reader: &mut Reader) -> Result<Sheet, Problem> {
    let mut log = Log {
        sheet: SheetBuilder::default(),
        line: 0,
        printed_columns: HashSet::new(),
        may_join_row: false,
        first_broken: None,
    };
    parallel::in_order(
        blocks,
        |text| text.map(|text| Block::parse(&text)),
        |block| log.add_block(block?, reader),
    )?;

    if let Some(problem) = log.first_broken
        && log.sheet.rows() == 0
    {
        return Err(problem);
    }
    let mut sheet = log.sheet.finish(None)?;
    drop_seldom_printed(&mut sheet, &log.printed_columns, reader);
    Ok(sheet)
}

/// Some lines, parsed without regard to those above them.
#[derive(Default)]
struct Block {
    lines: Vec<ParsedLine>,
    /// The named values of all the lines.
    names: Cells,
    values: Cells,
    text_bytes: usize,
}

/// The ranges are in the block's values.
enum ParsedLine {
    Object(Range<usize>),
    /// If it has a time, that is the last of its values.
    Printed {
        values: Range<usize>,
        has_time: bool,
    },
    Blank,
    Chatter,
    TooLong,
    Failed(JsonError),
}

impl Block {
    fn parse(text: &str) -> Self {
        let mut block = Self {
            text_bytes: text.len(),
            ..Self::default()
        };
        for line in text.lines() {
            let parsed = block.parse_line(line).unwrap_or_else(ParsedLine::Failed);
            block.lines.push(parsed);
        }
        block
    }

    fn parse_line(&mut self, line: &str) -> Result<ParsedLine, JsonError> {
        if line.len() > limits::LINE {
            return Ok(ParsedLine::TooLong);
        }
        let first = self.values.len();
        let Line { time, content } = Line::parse(line);
        match content {
            Content::Object(object) => {
                json::flatten(&json::parse(object.json)?, |name, cell| {
                    self.push(name, cell)
                })?;
                self.push_if_any(TOPIC_HEADING, object.topic);
                self.push_if_any(LINE_TIME_HEADING, time);
                Ok(ParsedLine::Object(first..self.values.len()))
            }
            Content::Pairs(pairs) => {
                for pair in pairs {
                    self.push(&pair.name, pair.cell);
                }
                self.push_if_any(LINE_TIME_HEADING, time);
                Ok(ParsedLine::Printed {
                    values: first..self.values.len(),
                    has_time: time.is_some(),
                })
            }
            Content::Blank => Ok(ParsedLine::Blank),
            Content::Chatter => Ok(ParsedLine::Chatter),
        }
    }

    fn push(&mut self, name: &str, cell: &str) {
        self.names.push(Cell::Text(name));
        self.values.push(Cell::new(cell));
    }

    fn push_if_any(&mut self, name: &str, cell: Option<&str>) {
        if let Some(cell) = cell {
            self.push(name, cell);
        }
    }
}

/// The blocks so far.
struct Log {
    sheet: SheetBuilder,
    line: u32,
    /// Those that a sketch's names made.
    printed_columns: HashSet<usize>,
    /// Whether the last printed line had no time, so that the next may be more of its sample.
    may_join_row: bool,
    first_broken: Option<Problem>,
}

impl Log {
    fn add_block(&mut self, mut block: Block, reader: &mut Reader) -> Result<(), Problem> {
        self.sheet.add_text_bytes(block.text_bytes);
        for parsed in std::mem::take(&mut block.lines) {
            self.line += 1;
            match parsed {
                ParsedLine::Object(values) => self.add_row(&block, values)?,
                ParsedLine::Printed { values, has_time } if has_time => {
                    self.printed_columns_of(&block, values.start..values.end - 1)?;
                    self.add_row(&block, values)?;
                    self.may_join_row = false;
                }
                ParsedLine::Printed { values, .. } => self.add_untimed(&block, values)?,
                ParsedLine::Blank => {}
                ParsedLine::Chatter => reader.skip_row("chatter, with no reading", self.line),
                ParsedLine::TooLong => {
                    return Err(Problem::LongLine {
                        line: self.line as usize,
                        limit: limits::LINE,
                    });
                }
                ParsedLine::Failed(JsonError::Broken(cause)) => {
                    // The parser saw only this line.
                    let place = format!("line {}", self.line);
                    let problem = Problem::Json(cause.to_string().replace("line 1", &place));
                    self.first_broken.get_or_insert(problem);
                    reader.skip_row("broken JSON", self.line);
                }
                ParsedLine::Failed(past_limit) => return Err(past_limit.into()),
            }
        }
        Ok(())
    }

    fn add_row(&mut self, block: &Block, values: Range<usize>) -> Result<(), Problem> {
        self.fill_row(self.sheet.rows(), block, values)?;
        self.sheet.end_row(self.line)
    }

    fn fill_row(&mut self, row: usize, block: &Block, values: Range<usize>) -> Result<(), Problem> {
        for value in values {
            let name = block.names.get(value).text();
            self.sheet.set_under(row, &name, block.values.get(value))?;
        }
        Ok(())
    }

    /// A sketch may print one sample on several lines. Where they have times, merging joins them.
    fn add_untimed(&mut self, block: &Block, values: Range<usize>) -> Result<(), Problem> {
        let columns = self.printed_columns_of(block, values.clone())?;
        if self.may_join_row {
            let last_row = self.sheet.rows() - 1;
            if !columns
                .iter()
                .any(|&column| self.sheet.is_set(last_row, column))
            {
                return self.fill_row(last_row, block, values);
            }
        }
        self.may_join_row = true;
        self.add_row(block, values)
    }

    /// Finds the columns of `values`, and notes that a sketch printed them.
    fn printed_columns_of(
        &mut self,
        block: &Block,
        values: Range<usize>,
    ) -> Result<Vec<usize>, Problem> {
        let columns: Vec<_> = values
            .map(|value| self.sheet.column(&block.names.get(value).text()))
            .collect::<Result<_, _>>()?;
        self.printed_columns.extend(&columns);
        Ok(columns)
    }
}

/// Drops the names that a sketch printed only when it started, or that a cut line mangled.
fn drop_seldom_printed(sheet: &mut Sheet, printed: &HashSet<usize>, reader: &mut Reader) {
    const RARER_BY: usize = 500;
    let count = |column: usize| sheet.columns[column].cells.filled().count();
    let most = printed
        .iter()
        .map(|&column| count(column))
        .max()
        .unwrap_or(0);
    let is_seldom = |count: usize| (count == 1 && most >= 3) || count * RARER_BY < most;

    for (position, column) in std::mem::take(&mut sheet.columns).into_iter().enumerate() {
        let count = column.cells.filled().count();
        if printed.contains(&position) && is_seldom(count) {
            let why = "printed too seldom to be a reading";
            reader.skip(&column.heading.name, why, count, None);
        } else {
            sheet.columns.push(column);
        }
    }
}
