//! Files in which each line names its own values: JSON Lines, MQTT dumps and what sketches print.

use std::ops::Range;

use super::records::{end_row, set};
use super::stamped;
use crate::number::Numeral;
use crate::payload::{json, sketch};
use crate::quantity::among;
use crate::read::Reader;
use crate::read::parallel::{BLOCK, in_order};
use crate::read::sheet::{Cells, Kind, Sheet};
use crate::{Problem, limits};

/// The heading of the time that stands in front of a line.
pub(super) const MONITOR_TIME: &str = "received";

/// What a line holds after its time.
enum Content<'a> {
    /// Its topic, and where its values are in the block's `leaves`.
    Object(Option<&'a str>, Range<usize>),
    Printed(Vec<(String, &'a str)>),
    Blank,
    Chatter,
    TooLong,
    Failed(Box<Problem>),
}

#[derive(Default)]
struct Block<'a> {
    lines: Vec<(Option<&'a str>, Content<'a>)>,
    /// The name and then the cell of each value in the objects.
    leaves: Cells,
    count: usize,
}

/// The MQTT topic before a JSON object that ends the line, if there is one, and the object.
pub(super) fn object_in(line: &str) -> Option<(Option<&str>, &str)> {
    let (before, object) = line
        .trim_end()
        .trim_end_matches(',')
        .split_at_checked(line.find('{')?)?;
    // As Zigbee2MQTT logs it.
    if let Some((_, topic)) = before
        .strip_suffix("', payload '")
        .and_then(|it| it.split_once("topic '"))
    {
        return Some((Some(topic), object.strip_suffix('\'')?));
    }
    (object.ends_with('}') && !before.ends_with('"')).then(|| (topic_in(before), object))
}

/// `mosquitto_sub -v` prints the topic alone, and it may have spaces. Tasmota prints `MQT: topic =`.
fn topic_in(before: &str) -> Option<&str> {
    let before = before.trim().trim_end_matches([' ', '=']);
    let Some(slash) = before.find('/').filter(|_| before.contains(' ')) else {
        return Some(before).filter(|word| !word.is_empty() && !word.contains(' '));
    };
    Some(&before[before[..slash].rfind(' ').map_or(0, |space| space + 1)..])
        .filter(|topic| topic.starts_with(char::is_alphabetic))
}

/// The cells in `home/desk/temperature 21.5`.
fn bare_message(line: &str) -> Option<Vec<(String, &str)>> {
    let (topic, cell) = line
        .trim()
        .split_once(' ')
        .filter(|(topic, _)| !topic.contains([':', '=']))?;
    let (node, name) = topic
        .rsplit_once('/')
        .filter(|_| topic.starts_with(char::is_alphabetic))?;
    (Kind::of(cell) == Kind::Number)
        .then(|| vec![("topic".to_owned(), node), (name.to_owned(), cell)])
}

impl<'a> Block<'a> {
    /// The lines that start in the block at this position.
    fn parse(text: &'a str, position: usize) -> Self {
        let [start, end] = [position, position + 1].map(|position| {
            let Some(before) = (position * BLOCK).min(text.len()).checked_sub(1) else {
                return 0;
            };
            memchr::memchr(b'\n', &text.as_bytes()[before..])
                .map_or(text.len(), |end| before + end + 1)
        });
        let mut block = Self::default();
        for line in text[start..end].lines() {
            let parsed = if line.len() > limits::LINE {
                (None, Content::TooLong)
            } else {
                block.line(line)
            };
            block.lines.push(parsed);
        }
        block
    }

    fn line(&mut self, line: &'a str) -> (Option<&'a str>, Content<'a>) {
        let (stamp, body) = stamped(line);
        if let Some((topic, object)) = object_in(body) {
            let first = self.count;
            let mut add = |name: &str, cell: &str| {
                self.leaves.set(2 * self.count, name);
                self.leaves.set(2 * self.count + 1, cell);
                self.count += 1;
            };
            return match json::parse(object).and_then(|object| json::flatten(&object, &mut add)) {
                Ok(()) => (stamp, Content::Object(topic, first..self.count)),
                Err(problem) => (stamp, Content::Failed(problem.into())),
            };
        } else if let Some(cells) = bare_message(body) {
            return (stamp, Content::Printed(cells));
        }
        let (prefix, body) = prefix(body);
        let pairs = if body.starts_with('{') {
            Vec::new()
        } else {
            sketch::pairs(body)
        };
        if !pairs
            .iter()
            .any(|(_, cell)| Numeral::new(cell).is_some() || cell.eq_ignore_ascii_case("nan"))
        {
            return (
                stamp,
                if body.trim().is_empty() {
                    Content::Blank
                } else {
                    Content::Chatter
                },
            );
        }
        // InfluxDB's line protocol ends with the time.
        let last = body
            .rsplit(' ')
            .next()
            .filter(|last| last.len() >= 10 && last.parse::<u64>().is_ok());
        let prefix = prefix.map(|(name, cell)| (name.to_owned(), cell));
        (
            stamp.or(last),
            Content::Printed(prefix.into_iter().chain(pairs).collect()),
        )
    }
}

pub(super) fn sheet(text: &str, reader: &mut Reader) -> Result<Sheet, Problem> {
    let (mut sheet, mut broken) = (Sheet::default(), None);
    let (mut printed, mut open, mut number) = (Vec::new(), false, 0);
    let take = |Block { lines, leaves, .. }| {
        for (stamp, content) in lines {
            number += 1;
            let mut row = sheet.rows();
            match content {
                Content::Object(topic, values) => {
                    for at in values {
                        set(&mut sheet, row, leaves.get(2 * at), leaves.get(2 * at + 1))?;
                    }
                    topic
                        .map(|topic| set(&mut sheet, row, "topic", topic))
                        .transpose()?;
                }
                Content::Printed(pairs) => {
                    let places = pairs
                        .iter()
                        .map(|(name, _)| sheet.place(name))
                        .collect::<Result<Vec<_>, _>>()?;
                    // A sketch may print one sample on several lines. With times, merging joins them later.
                    if open
                        && stamp.is_none()
                        && !places.iter().any(|&at| sheet.columns[at].reaches(row - 1))
                    {
                        row -= 1;
                    }
                    printed.resize(sheet.columns.len(), false);
                    for (&at, (_, cell)) in places.iter().zip(&pairs) {
                        sheet.columns[at].set(row, cell);
                        printed[at] = true;
                    }
                    open = stamp.is_none();
                }
                Content::Blank => continue,
                Content::Chatter => {
                    reader.skip_row("chatter, with no reading", number);
                    continue;
                }
                Content::TooLong => {
                    return Err(Problem::LongLine {
                        line: number as usize,
                        limit: limits::LINE,
                    });
                }
                Content::Failed(problem) => {
                    let Problem::Json(cause) = *problem else {
                        return Err(*problem);
                    };
                    broken.get_or_insert(Problem::Json(
                        cause.replace("line 1", &format!("line {number}")),
                    ));
                    reader.skip_row("broken JSON", number);
                    continue;
                }
            }
            if let Some(stamp) = stamp {
                set(&mut sheet, row, MONITOR_TIME, stamp)?;
            }
            if row == sheet.rows() {
                end_row(&mut sheet, number, text)?;
            }
        }
        Ok(())
    };
    in_order(
        text.len().div_ceil(BLOCK),
        |position| Ok(Block::parse(text, position)),
        take,
    )?;
    if let Some(problem) = broken.filter(|_| sheet.rows() == 0) {
        return Err(problem);
    }
    drop_chatter(&mut sheet, &printed, reader);
    Ok(sheet)
}

/// The `Node 1` or `[kitchen]` in front of a line's pairs, under its heading, and the rest of the line.
fn prefix(line: &str) -> (Option<(&'static str, &str)>, &str) {
    let is_node = |word: &str| among("node device board mote", &word.to_lowercase());
    if let Some((tag, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
        return (
            tag.starts_with(char::is_alphabetic).then_some(("tag", tag)),
            rest,
        );
    }
    let (word, rest) = line.split_at(line.find(|it: char| !it.is_alphabetic()).unwrap_or(0));
    let number = rest.trim_start_matches([' ', '#', '_']);
    let after = number.trim_start_matches(|it: char| it.is_ascii_digit());
    let pairs = after.trim_start_matches([' ', ':', ',', '-', '>', '|']);
    // In `Node 1: 21.5` and in `node1_temp=21 node2_temp=22` it is part of a name.
    if is_node(word)
        && after.len() < number.len()
        && pairs.starts_with(char::is_alphabetic)
        && !pairs.contains(word)
    {
        (Some(("node", &line[..line.len() - after.len()])), pairs)
    } else {
        (None, line)
    }
}

/// Drops the names that a sketch printed only when it started, or that a cut line mangled.
fn drop_chatter(sheet: &mut Sheet, printed: &[bool], reader: &mut Reader) {
    let counts: Vec<_> = sheet
        .columns
        .iter()
        .map(|column| column.filled().count())
        .collect();
    let most = counts
        .iter()
        .zip(printed)
        .filter(|(_, printed)| **printed)
        .map(|(&count, _)| count)
        .max()
        .unwrap_or(0);
    let mut at = 0;
    sheet.columns.retain(|column| {
        let rare = printed.get(at) == Some(&true)
            && ((counts[at] == 1 && most >= 3) || counts[at] * 500 < most);
        if rare {
            reader.findings.skip(
                &column.heading.name,
                "printed too seldom to be a reading",
                counts[at],
                || None,
            );
        }
        at += 1;
        !rare
    });
}
