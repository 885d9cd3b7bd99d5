//! A written date, in each order that it may be read in.

use std::str::FromStr;

use jiff::civil::Date;

use super::month::{is_weekday, month_number};
use crate::names::{is_one_of, starts_with_digit};

const YEARS: std::ops::Range<i16> = 1900..2200;
const MARKS: &str = "/-.,_'’年月日년월일";
const FILLERS: &str = "st nd rd th er º the at of on um den à le de del a las às alle om kl r г";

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
        let Some(mut words) = words_of_date(&lower) else {
            return Self::default();
        };
        let month = words.iter().position(|word| !starts_with_digit(word));
        let month_number = month.and_then(|month| month_number(words[month]));
        let month_number = month_number.map(|number| number.to_string());
        if let Some((month, number)) = month.zip(month_number.as_ref()) {
            words[month] = number;
        }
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
            [year, _, _] if year.len() == 4 => certain(&["%Y %m %d"]),
            [_, _, _] if month == Some(0) => certain(&["%m %d %Y", "%m %d %y"]),
            [_, _, _] if month.is_some() => certain(&["%d %m %Y", "%d %m %y"]),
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

/// The numbers and the month's name, without a weekday or fillers. `None` if it has other words.
fn words_of_date(text: &str) -> Option<Vec<&str>> {
    let mut words = Vec::new();
    for mut rest in text.split(|letter: char| letter.is_whitespace() || MARKS.contains(letter)) {
        // As in `14th` and `14mar2026`, digits and letters may touch.
        while !rest.is_empty() {
            let is_number = starts_with_digit(rest);
            let end = rest.find(|letter: char| letter.is_ascii_digit() != is_number);
            let word;
            (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
            if is_number || month_number(word).is_some() {
                words.push(word);
            } else if !is_one_of(word, FILLERS) && !is_weekday(word) {
                return None;
            }
        }
    }
    // In three languages this is also short for Tuesday.
    if let ["mar" | "mart", _, _, _] = words[..] {
        words.remove(0);
    }
    Some(words)
}
