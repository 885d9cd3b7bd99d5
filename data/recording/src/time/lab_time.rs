//! The time of a sample or a label.

use std::fmt;
use std::ops::{Add, AddAssign, Range, Sub};

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{Length, MINUTE, WEEK};

/// Milliseconds since 1970 in UTC, on the clock of a lab or a recording. In a replay, that is not
/// the wall clock. Arithmetic stops at [`Self::MIN`] and [`Self::MAX`], which stand for open ends.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct LabTime(pub i64);

impl LabTime {
    pub const MIN: Self = Self(i64::MIN);
    pub const MAX: Self = Self(i64::MAX);
    pub const UNIX_EPOCH: Self = Self(0);
    pub const ALWAYS: Range<Self> = Self::MIN..Self::MAX;

    pub fn wall_clock() -> Self {
        Timestamp::now().into()
    }

    pub fn day_start(date: Date, zone: &TimeZone) -> Option<Self> {
        let start = zone.to_timestamp(date.to_datetime(Time::midnight()));
        start.ok().map(Self::from)
    }

    /// The end of a span whose last moment this is.
    pub fn just_after(self) -> Self {
        self + Length::MILLISECOND
    }

    /// The latest multiple of `step` since 1970 that is not later than this.
    pub fn rounded_down(self, step: Length) -> Self {
        self - Length(self.0.rem_euclid(step.0))
    }

    /// The earliest multiple of `step` since 1970 that is not earlier than this.
    pub fn rounded_up(self, step: Length) -> Self {
        (self + step - Length::MILLISECOND).rounded_down(step)
    }

    /// The times in `span` that are whole steps after its start.
    pub fn every(step: Length, span: Range<Self>) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(span.start), move |&time| Some(time + step))
            .take_while(move |&time| time < span.end)
    }

    /// A time past the calendar's ends becomes the nearest one on it.
    pub fn timestamp(self) -> Timestamp {
        let nearest_end = if self.0 < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        };
        Timestamp::from_millisecond(self.0).unwrap_or(nearest_end)
    }

    pub fn zoned(self, zone: &TimeZone) -> ZonedDateTime {
        self.timestamp().to_zoned_datetime(zone.clone())
    }

    pub fn date(self, zone: &TimeZone) -> Date {
        zone.to_datetime(self.timestamp()).date()
    }

    /// Monday to Friday.
    pub fn is_working_day(self, zone: &TimeZone) -> bool {
        self.time_of_week(zone) < Length::days(5)
    }

    /// What a clock on the wall shows, as a length from Monday 00:00.
    pub fn time_of_week(self, zone: &TimeZone) -> Length {
        const FIRST_MONDAY: LabTime = LabTime(Length::days(4).0);

        let offset = Length::seconds(zone.to_offset(self.timestamp()).seconds().into());
        Length((self + offset - FIRST_MONDAY).0.rem_euclid(WEEK.0))
    }

    /// The reading of the [clock's channel](tacit_protocol::CLOCK_CHANNEL) at this time.
    ///
    /// ```
    /// use jiff::{Timestamp, tz::TimeZone};
    /// use tacit_recording::time::LabTime;
    ///
    /// let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3")?;
    /// let time = |utc: &str| LabTime::from(utc.parse::<Timestamp>().unwrap());
    /// let minute = |utc| time(utc).minute_of_week(&berlin);
    ///
    /// assert_eq!(minute("2026-03-22T22:59:59Z"), 10_079);
    /// assert_eq!(minute("2026-03-22T23:00:00Z"), 0);
    /// // Daylight saving skips an hour on the next Sunday.
    /// assert_eq!(minute("2026-03-29T01:00:00Z") - minute("2026-03-29T00:59:00Z"), 61);
    /// # Ok::<(), jiff::Error>(())
    /// ```
    pub fn minute_of_week(self, zone: &TimeZone) -> i16 {
        (self.time_of_week(zone).0 / MINUTE.0) as i16
    }

    /// When its day began.
    pub fn midnight(self, zone: &TimeZone) -> Self {
        Self::day_start(self.date(zone), zone).unwrap_or(self)
    }

    /// When its day ends, unless the calendar does first.
    pub fn next_midnight(self, zone: &TimeZone) -> Option<Self> {
        Self::day_start(self.date(zone).tomorrow().ok()?, zone)
    }

    /// With an offset, and always with milliseconds, since pandas wants one format for a column.
    pub fn rfc3339(self, zone: &TimeZone) -> impl fmt::Display + use<> {
        let time = self.timestamp();
        let offset = zone.to_offset(time);
        fmt::from_fn(move |formatter| write!(formatter, "{:.3}", time.display_with_offset(offset)))
    }

    /// To the second, for people.
    pub fn readable(self, zone: &TimeZone) -> String {
        self.unambiguous(zone, "%Y-%m-%d %H:%M:%S")
    }

    /// As [`format`](Self::format), and then its offset if the clocks repeat that hour.
    pub fn unambiguous(self, zone: &TimeZone, format: &str) -> String {
        let mut text = self.format(zone, format);
        let local = zone.to_datetime(self.timestamp());
        if zone.to_ambiguous_timestamp(local).is_ambiguous() {
            text += &self.format(zone, "%:z");
        }
        text
    }

    /// In a format of `strftime`.
    pub fn format(self, zone: &TimeZone, format: &str) -> String {
        self.zoned(zone).strftime(format).to_string()
    }
}

impl From<Timestamp> for LabTime {
    fn from(time: Timestamp) -> Self {
        Self(time.as_millisecond())
    }
}

impl Add<Length> for LabTime {
    type Output = Self;

    fn add(self, length: Length) -> Self {
        Self(self.0.saturating_add(length.0))
    }
}

impl AddAssign<Length> for LabTime {
    fn add_assign(&mut self, length: Length) {
        *self = *self + length;
    }
}

impl Sub<Length> for LabTime {
    type Output = Self;

    fn sub(self, length: Length) -> Self {
        Self(self.0.saturating_sub(length.0))
    }
}

impl Sub for LabTime {
    type Output = Length;

    fn sub(self, earlier: Self) -> Length {
        Length(self.0.saturating_sub(earlier.0))
    }
}

/// As for integers, so that closures over slices need no stars.
macro_rules! by_reference {
    ($($operation:ident::$method:ident($right:ty) -> $output:ty;)*) => {$(
        impl $operation<$right> for &LabTime {
            type Output = $output;

            fn $method(self, right: $right) -> $output {
                LabTime::$method(*self, right.to_owned())
            }
        }
    )*};
}

by_reference! {
    Add::add(Length) -> LabTime;
    Sub::sub(Length) -> LabTime;
    Sub::sub(LabTime) -> Length;
    Sub::sub(&LabTime) -> Length;
}
