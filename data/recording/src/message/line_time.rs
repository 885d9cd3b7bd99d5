//! The time that a serial monitor or a logger puts in front of a line.

use crate::names::{is_one_of, starts_with_digit};
use crate::stamp::{StampParts, is_stamp};

/// A time in front of a line ends within so many bytes.
const LONGEST_TIME: usize = 48;
/// In seconds, this is in 2001.
const SMALLEST_EPOCH_TIME: f64 = 1e9;

/// The time in `12:00:01 -> text` or `[12:00:01] text`, and the text.
pub fn split_monitor_time(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let (time, rest) = match line.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?,
        None => {
            let (before_arrow, rest) = line.split_once('>')?;
            (before_arrow.trim_end_matches([' ', '-']), rest)
        }
    };
    (is_stamp(time) && !ends_in_other_word(time)).then(|| (time, rest.trim_start_matches(' ')))
}

/// The time in front of a line, in any form, and the rest of the line.
pub fn split_time(line: &str) -> (Option<&str>, &str) {
    if line.starts_with('{') {
        return (None, line);
    }
    let timed = without_log_level(line);
    match split_monitor_time(timed).or_else(|| split_bare_time(timed)) {
        Some((time, rest)) => (Some(time), rest),
        None => (None, line),
    }
}

/// Drops a word such as `Zigbee2MQTT:info` that stands before a date.
fn without_log_level(line: &str) -> &str {
    let Some((word, rest)) = line.split_once(' ') else {
        return line;
    };
    let rest = rest.trim_start();
    let level = word.rsplit_once(':').map_or(word, |(_, level)| level);
    if rest.starts_with("20") && is_one_of(&level.to_lowercase(), "info debug warn warning error") {
        rest
    } else {
        line
    }
}

/// The longest start of the line that is a time.
fn split_bare_time(line: &str) -> Option<(&str, &str)> {
    if !starts_with_digit(line) {
        return None;
    }
    let start = &line[..line.floor_char_boundary(LONGEST_TIME)];
    for (end, _) in start.rmatch_indices([' ', ',', ';', '\t']) {
        let time = line[..end].trim_end_matches([':', ' ', ',', '-']);
        let is_epoch = |number: f64| number >= SMALLEST_EPOCH_TIME;
        if (is_stamp(time) && !ends_in_other_word(time)) || time.parse().is_ok_and(is_epoch) {
            return Some((time, &line[end + 1..]));
        }
    }
    None
}

/// A table's time may end in any zone's name. In front of a line, the word after a whole time is
/// more likely a topic or a tag.
fn ends_in_other_word(time: &str) -> bool {
    let Some((before, word)) = time.rsplit_once(' ') else {
        return false;
    };
    let is_in_capitals = !word.contains(char::is_lowercase);
    let is_zone = is_in_capitals
        && (word.ends_with('T')
            || word.starts_with(['+', '-'])
            || word.starts_with("UTC")
            || word.starts_with("GMT"));
    let belongs =
        is_zone || starts_with_digit(word) || is_one_of(&word.to_lowercase(), "am pm a.m. p.m. z");
    (!belongs || ends_in_other_word(before))
        && StampParts::of(before).is_some_and(|parts| parts.has_clock)
}
