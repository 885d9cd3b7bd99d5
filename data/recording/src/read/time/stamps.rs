//! Reading more rows of a time column that is already understood.

use super::stamp::{Clock, HOUR, Setting};
use super::{Basis, counted, written};
use crate::DateOrder;
use crate::read::sheet::Sheet;
use crate::read::{Millis, Reader};

pub(in crate::read) enum Stamps {
    Counted(counted::Scale),
    Written(Dating),
}

pub(in crate::read) struct Dating {
    /// The cells that one time takes up.
    pub cells: usize,
    order: Option<DateOrder>,
    in_heading: Option<Millis>,
    has_offset: bool,
}

impl Stamps {
    pub fn new(sheet: &Sheet, positions: &[usize], basis: Basis, reader: &Reader) -> Option<Self> {
        let columns = || positions.iter().map(|&at| &sheet.columns[at]);
        match (positions, basis) {
            (_, Basis::Period(_) | Basis::ClockAlone) => None,
            (&[at], _) if super::is_counted(&sheet.columns[at]) => {
                counted::Scale::of(&sheet.columns[at], reader)
                    .ok()
                    .map(Self::Counted)
            }
            _ => Some(Self::Written(Dating {
                cells: positions.len(),
                order: reader.options.date_order.or(reader.date_order),
                in_heading: columns().find_map(|cells| written::offset_in(&cells.heading)),
                has_offset: basis != Basis::Wall,
            })),
        }
    }
}

/// The bytes around the clock of the last time, and what they mean. Most rows have the same.
#[derive(Default)]
pub(in crate::read) struct Day {
    before: Vec<u8>,
    after: Vec<u8>,
    setting: Setting,
    /// Midnight as an instant, or nothing before the first time is learnt.
    start: Option<Millis>,
}

impl Day {
    /// The time at the front of `bytes` and what follows, if it is on the same day and its clock is `HH:MM:SS`.
    #[inline]
    pub fn next<'a>(&self, bytes: &'a [u8]) -> Option<(Millis, &'a [u8])> {
        let (clock, mut rest) = bytes
            .strip_prefix(&self.before[..])?
            .split_first_chunk::<8>()?;
        // This leaves each digit's value in its byte, and 0 for each colon.
        let digits = u64::from_le_bytes(*clock) ^ u64::from_le_bytes(*b"00:00:00");
        let over_the_highest = digits.wrapping_add(u64::from_le_bytes(
            [2, 9, 0, 5, 9, 0, 5, 9].map(|highest| 0x7F - highest),
        ));
        let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8);
        let [hours, minutes, seconds] =
            [0, 24, 48].map(|shift| Millis::from((pairs >> shift) as u8));
        if (digits | over_the_highest) & 0x8080_8080_8080_8080 != 0 || hours > 23 {
            return None;
        }
        let mut millis = hours * HOUR + minutes * 60_000 + seconds * 1000;
        if let [b'.', fraction @ ..] = rest {
            let (count, fraction) = super::stamp::fraction(fraction);
            (millis, rest) = (millis + fraction, &rest[1 + count..]);
        }
        let (after, rest) = rest.split_at_checked(self.after.len())?;
        // What follows must end the cell, and not be more of the time.
        if !after.iter().zip(&self.after).all(|(a, b)| a == b)
            || !matches!(
                rest.first(),
                Some(b',' | b';' | b'\t' | b'|' | b'\r' | b'\n')
            )
        {
            return None;
        }
        Some((self.start? + self.setting.on_24_hours(millis), rest))
    }

    /// Parses the time in `text`, whose cells are `written` so in the file, and remembers its day.
    pub fn learn(&mut self, written: &[u8], text: &str, dating: &Dating) -> Option<Millis> {
        let clock = Clock::find(text).filter(|clock| clock.tick <= 60_000)?;
        let length = text.len() - clock.before.len() - clock.after.len();
        let start =
            memchr::memmem::find(written, &text.as_bytes()[clock.before.len()..][..length])?;
        let (before, after) = (&written[..start], &written[start + length..]);
        if self.start.is_none() || before != self.before || after != self.after {
            let setting = Setting::parse(&clock)?;
            let is_certain =
                setting.date(DateOrder::DayFirst) == setting.date(DateOrder::YearFirst);
            let date = setting.date(dating.order.or(is_certain.then_some(DateOrder::DayFirst))?)?;
            let offset = Some(setting.offset.or(dating.in_heading))
                .filter(|it| it.is_some() == dating.has_offset)?;
            let start = Some(super::midnight(date) - offset.unwrap_or(0));
            *self = Self {
                before: before.to_vec(),
                after: after.to_vec(),
                setting,
                start,
            };
        }
        Some(self.start? + self.setting.on_24_hours(clock.millis))
    }
}
