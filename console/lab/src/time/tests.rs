//! Typed times in Paris, where 02:00 to 03:00 is skipped on 29 March 2026 and repeated on
//! 25 October.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};

use super::{TimeError, parse, parse_span};

fn paris() -> TimeZone {
    TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()
}

fn instant(text: &str) -> LabTime {
    text.parse::<Timestamp>().unwrap().into()
}

/// `02:10+01` on the day of the repeated hour.
fn autumn(time: &str) -> LabTime {
    instant(&format!("2026-10-25T{time}"))
}

fn span(from: &str, to: &str, now: LabTime) -> (LabTime, LabTime) {
    let (start, end) = parse_span(Some(from), Some(to), now, &paris()).unwrap();
    (start.unwrap(), end.unwrap())
}

#[test]
fn a_bare_end_is_the_first_after_the_start() {
    for (from, to, length) in [
        ("2026-03-28 14:00", "14:30", Length::minutes(30)),
        ("2026-03-28 23:00", "06:00", Length::hours(6)),
        ("2026-03-29 03:10", "02:30", Length::minutes(23 * 60 + 20)),
        ("2026-10-24 14:00", "14:00", Length::hours(25)),
        ("2026-03-14", "2026-03-16", Length::days(2)),
    ] {
        let (start, end) = span(from, to, instant("2027-01-01T00:00Z"));
        assert_eq!(end - start, length, "{from} to {to}");
    }
}

#[test]
fn a_time_of_day_in_the_repeated_hour_is_the_last_that_the_clock_showed() {
    for (now, typed, meant) in [
        ("02:40+02", "02:10", "02:10+02"),
        ("02:40+01", "02:10", "02:10+01"),
        ("02:40+01", "02:50", "02:50+02"),
        ("09:00+01", "02:10", "02:10+01"),
    ] {
        let time = parse(typed, autumn(now), &paris()).unwrap();
        assert_eq!(time, autumn(meant), "{typed} at {now}");
    }
}

#[test]
fn a_span_in_the_repeated_hour_is_the_last_that_has_ended() {
    for (now, from, to, start, end) in [
        ("02:40+01", "02:10", "02:30", "02:10+01", "02:30+01"),
        ("02:40+01", "02:10", "02:50", "02:10+02", "02:50+02"),
        ("09:00+01", "02:50", "02:10", "02:50+02", "02:10+01"),
        ("09:00+01", "01:30", "02:10", "01:30+02", "02:10+02"),
    ] {
        let expected = (autumn(start), autumn(end));
        assert_eq!(
            span(from, to, autumn(now)),
            expected,
            "{from} to {to} at {now}"
        );
    }
}

#[test]
fn a_dated_time_that_passed_twice_is_refused_with_both_spellings() {
    let typed = "2026-10-25 02:10";
    let now = autumn("09:00+01");
    let Err(TimeError::Repeated { first, second }) = parse(typed, now, &paris()) else {
        panic!("it was taken")
    };
    assert_eq!(parse(&first, now, &paris()).unwrap(), autumn("02:10+02"));
    assert_eq!(parse(&second, now, &paris()).unwrap(), autumn("02:10+01"));

    let passed_once = parse(typed, autumn("02:40+02"), &paris());
    assert_eq!(passed_once.unwrap(), autumn("02:10+02"));
    assert_eq!(
        span("2026-10-25 02:30+02:00", typed, now).1,
        autumn("02:10+01")
    );
}

#[test]
fn a_time_that_was_skipped_is_refused() {
    let now = instant("2026-03-29T09:00+02");
    for typed in ["02:30", "2026-03-29 02:30"] {
        let start = parse(typed, now, &paris());
        assert!(matches!(start, Err(TimeError::Skipped(_))), "{typed}");
        let end = parse_span(Some("01:00"), Some(typed), now, &paris());
        assert!(matches!(end, Err(TimeError::Skipped(_))), "{typed}");
    }
    let before_the_skip = parse("02:30", instant("2026-03-29T01:45+01"), &paris());
    assert_eq!(before_the_skip.unwrap(), instant("2026-03-28T02:30+01"));
}

#[test]
fn a_date_is_the_start_of_its_day_where_midnight_is_skipped() {
    let santiago = TimeZone::posix("<-04>4<-03>,M9.1.6/24,M4.1.6/24").unwrap();
    let start = parse("2026-09-06", LabTime::wall_clock(), &santiago);
    assert_eq!(start.unwrap(), instant("2026-09-06T01:00-03"));
}
