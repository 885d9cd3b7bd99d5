//! Files in which each line names its own values: JSON Lines, MQTT dumps and what sketches print.

use super::messages::MessageSheet;
use crate::limits;
use crate::message::json::JsonError;
use crate::message::{Decoder, Message};
use crate::parallel;
use crate::read::sheet::Sheet;
use crate::read::text::Blocks;
use crate::read::{Problem, Reader};

pub(super) fn sheet(
    blocks: impl Blocks,
    decoder: &Decoder,
    reader: &mut Reader,
) -> Result<Sheet, Problem> {
    let mut log = Log::default();
    parallel::in_order(
        blocks,
        |text| text.map(|text| Block::parse(&text, decoder)),
        |block| log.add_block(block?, reader),
    )?;

    match log.first_broken {
        Some(problem) if log.messages.sheet.rows() == 0 => Err(problem),
        _ => log.messages.finish(reader),
    }
}

/// Some lines, decoded without regard to those above them.
struct Block {
    lines: Vec<Line>,
    text_bytes: usize,
}

enum Line {
    Messages(Vec<Message>),
    Blank,
    Chatter,
    TooLong,
    Failed(JsonError),
}

impl Block {
    fn parse(text: &str, decoder: &Decoder) -> Self {
        Self {
            lines: text
                .lines()
                .map(|line| Line::parse(line, decoder))
                .collect(),
            text_bytes: text.len(),
        }
    }

    fn messages(&self) -> impl Iterator<Item = &Message> {
        self.lines.iter().flat_map(|line| match line {
            Line::Messages(messages) => &messages[..],
            _ => &[],
        })
    }
}

impl Line {
    fn parse(line: &str, decoder: &Decoder) -> Self {
        if line.len() > limits::LINE {
            return Self::TooLong;
        }
        if line.trim().is_empty() {
            return Self::Blank;
        }
        match decoder.line(line) {
            Ok(messages) if messages.iter().all(|own| own.fields.is_empty()) => Self::Chatter,
            Ok(messages) => Self::Messages(messages),
            Err(error) => Self::Failed(error),
        }
    }
}

/// The blocks so far.
#[derive(Default)]
struct Log {
    messages: MessageSheet,
    line: u32,
    first_broken: Option<Problem>,
}

impl Log {
    fn add_block(&mut self, block: Block, reader: &mut Reader) -> Result<(), Problem> {
        self.messages.sheet.add_text_bytes(block.text_bytes);
        self.messages.prepare_for(block.messages());
        for line in block.lines {
            self.line += 1;
            match line {
                Line::Messages(messages) => {
                    for message in messages {
                        self.messages.add(message, self.line)?;
                    }
                }
                Line::Blank => {}
                Line::Chatter => reader.skip_row("chatter, with no reading", self.line),
                Line::TooLong => {
                    return Err(Problem::LongLine {
                        line: self.line as usize,
                        limit: limits::LINE,
                    });
                }
                Line::Failed(JsonError::Broken(cause)) => {
                    // The parser saw only this line.
                    let place = format!("line {}", self.line);
                    let problem = Problem::Json(cause.to_string().replace("line 1", &place));
                    self.first_broken.get_or_insert(problem);
                    reader.skip_row("broken JSON", self.line);
                }
                Line::Failed(past_limit) => return Err(past_limit.into()),
            }
        }
        Ok(())
    }
}
