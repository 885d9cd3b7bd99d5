//! One written time, taken apart.
//!
//! The clock changes on every row and the rest seldom does, so the rest is parsed only when it
//! changes.

mod clock;
mod date;
mod month;
mod setting;
mod stated_zone;

use std::cell::RefCell;

pub use clock::{Clock, Surroundings, with_colons};
pub use date::{DateOrder, UnknownDateOrder};
pub use setting::{Setting, utc_offset};
pub use stated_zone::stated_zone;

use crate::names::has_digit;
use crate::time::DAY;

/// In bytes.
pub const LONGEST_STAMP: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StampParts {
    pub has_date: bool,
    pub has_clock: bool,
}

impl StampParts {
    /// `None` if the text is not a stamp.
    pub fn of(text: &str) -> Option<Self> {
        thread_local! {
            /// The text around the last clock that had a date.
            static LAST_DATED: RefCell<Option<Surroundings>> = const { RefCell::new(None) };
        }
        if text.len() > LONGEST_STAMP || !has_digit(text) {
            return None;
        }
        let text = with_colons(text);
        let clock = Clock::find(&text)?;

        let has_date = LAST_DATED.with_borrow_mut(|last| {
            if last.as_ref().is_some_and(|last| last.are_of(&clock)) {
                return Some(true);
            }
            let has_date = Setting::parse(&clock)?.has_date();
            if has_date {
                *last = Some(Surroundings::of(&clock));
            }
            Some(has_date)
        })?;
        Some(Self {
            has_date,
            has_clock: clock.tick < DAY,
        })
    }
}

pub fn is_stamp(text: &str) -> bool {
    StampParts::of(text).is_some()
}
