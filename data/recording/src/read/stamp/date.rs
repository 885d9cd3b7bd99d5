//! A written date, in each order that it may be read in.

use std::str::FromStr;

use jiff::civil::Date;

use crate::names::{is_one_of, starts_with_digit};

const YEARS: std::ops::Range<i16> = 1900..2200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("choose dmy, mdy or ymd")]
pub struct UnknownDateOrder;

impl FromStr for DateOrder {
    type Err = UnknownDateOrder;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "dmy" | "day-first" => Ok(Self::DayFirst),
            "mdy" | "month-first" => Ok(Self::MonthFirst),
            "ymd" | "year-first" => Ok(Self::YearFirst),
            _ => Err(UnknownDateOrder),
        }
    }
}

/// A date that can be read only one way is the same in all three.
#[derive(Clone, Copy, Debug, Default)]
pub struct PossibleDates {
    day_first: Option<Date>,
    month_first: Option<Date>,
    year_first: Option<Date>,
}

impl PossibleDates {
    pub fn parse(written: &str) -> Self {
        let lower = written.to_lowercase();
        let words: Vec<_> = lower
            .split([' ', '/', '-', '.', ',', '_', '年', '月', '日'])
            .filter_map(shortened)
            .collect();
        let text = words.join(" ");
        let parse = |format: &str| {
            let date = Date::strptime(format, &text).ok()?;
            YEARS.contains(&date.year()).then_some(date)
        };
        let certain = |formats: &[&str]| {
            let date = formats.iter().find_map(|format| parse(format));
            Self {
                day_first: date,
                month_first: date,
                year_first: date,
            }
        };

        match words[..] {
            [compact] if compact.len() == 8 => certain(&["%Y%m%d"]),
            [year, _, _] if year.len() == 4 => certain(&["%Y %m %d", "%Y %b %d"]),
            [_, _, _] if text.contains(char::is_alphabetic) => {
                certain(&["%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"])
            }
            [_, _, year] if year.len() == 4 => Self {
                day_first: parse("%d %m %Y"),
                month_first: parse("%m %d %Y"),
                year_first: None,
            },
            [_, _, year] if year.len() == 2 => Self {
                day_first: parse("%d %m %y"),
                month_first: parse("%m %d %y"),
                year_first: parse("%y %m %d"),
            },
            _ => Self::default(),
        }
    }

    pub fn in_order(self, order: DateOrder) -> Option<Date> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
            DateOrder::YearFirst => self.year_first,
        }
    }

    pub fn is_any(self) -> bool {
        self.day_first.is_some() || self.month_first.is_some() || self.year_first.is_some()
    }
}

/// `14` for `14th` and `mar` for `march`, and nothing for a weekday or a filler.
fn shortened(word: &str) -> Option<&str> {
    if starts_with_digit(word) {
        let mut endings = ["st", "nd", "rd", "th"].into_iter();
        let number = endings.find_map(|ending| word.strip_suffix(ending));
        return Some(number.unwrap_or(word));
    }
    let start = &word[..word.floor_char_boundary(3)];
    let is_filler = start.is_empty() || is_one_of(start, "mon tue wed thu fri sat sun at of");
    (!is_filler).then_some(start)
}
