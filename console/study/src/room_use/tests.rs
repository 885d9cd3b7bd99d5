use jiff::civil::DateTime;
use tacit_recording::time::{HOUR, MINUTE};
use tacit_recording::{Origin, class_count};

use super::*;

fn berlin() -> TimeZone {
    TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()
}

/// As in `10-24 09:00`, in Berlin in 2026. Its clocks go back on 25 October.
fn at(time: &str) -> LabTime {
    let local: DateTime = format!("2026-{time}").parse().unwrap();
    berlin().to_timestamp(local).unwrap().into()
}

fn scope(from: &str, to: &str) -> Scope {
    Scope {
        span: at(from)..at(to),
        time_zone: berlin(),
        basis: Basis::Both,
        longest_break: Length::ZERO,
    }
}

/// Each belief holds until the next. An empty one is staleness.
fn believed(changes: &[(&str, &str)]) -> Evidence<'static> {
    let mut beliefs = Timeline::default();
    for &(time, class) in changes {
        let belief = match class {
            "" => Belief::Stale,
            class => Belief::of_class(class),
        };
        beliefs.paint(at(time)..LabTime::MAX, belief);
    }
    Evidence {
        name: "desk".to_owned(),
        labels: Timeline::default(),
        beliefs,
        people: Box::new(class_count),
        has_head_count: changes[0].1 == "0",
    }
}

fn use_of(scope: Scope, zone: Evidence) -> PlaceUse {
    RoomUse::new(scope, &[zone]).zones.remove(0)
}

fn day_rows(place: &PlaceUse) -> Vec<String> {
    let rows = place.day_rows(&berlin()).into_iter();
    rows.map(|row| row.cells.join("|")).collect()
}

#[test]
fn unknown_time_makes_bounds_of_arrivals_and_departures_and_hides_lengths() {
    let desk = believed(&[
        ("06-01 00:00", "empty"),
        ("06-01 09:00", "occupied"),
        ("06-01 10:30", "empty"),
        ("06-02 07:00", ""),
        ("06-02 08:00", "occupied"),
        ("06-02 12:00", "empty"),
        ("06-03 22:00", "occupied"),
        ("06-04 02:00", "empty"),
        ("06-04 18:00", ""),
        ("06-07 00:00", "empty"),
    ]);
    let desk = use_of(scope("06-01 00:00", "06-08 00:00"), desk);
    let expected = [
        "Mon 2026-06-01|09:00|10:30|1|1h 30min||-",
        "Tue 2026-06-02|≤08:00|12:00|1|4h||1h",
        "Wed 2026-06-03|22:00|-|1|2h||-",
        "Thu 2026-06-04|?|≥02:00|0|2h||6h",
        "Fri 2026-06-05|?|?|?|?||2 days",
        "Sun 2026-06-07|-|-|0|-||-",
    ];
    assert_eq!(day_rows(&desk), expected);
    assert_eq!(desk.visits.lengths, [90 * MINUTE, 4 * HOUR]);
    assert_eq!(desk.visits.cut_count(), 1);

    let shares =
        [(0, 8), (0, 9), (0, 10), (1, 7)].map(|(day, hour)| desk.week.0[day][hour].share());
    assert_eq!(shares, [Some(0.0), Some(1.0), Some(0.5), None]);
}

#[test]
fn hours_follow_the_wall_clock_through_both_of_its_changes() {
    for (day, next, two_o_clock) in [
        ("03-29", "03-30", Length::ZERO),
        ("10-25", "10-26", 2 * HOUR),
    ] {
        let [start, arrival, departure] =
            ["00:00", "09:00", "10:00"].map(|time| format!("{day} {time}"));
        let desk = believed(&[
            (&start, "empty"),
            (&arrival, "occupied"),
            (&departure, "empty"),
        ]);
        let desk = use_of(scope(&start, &format!("{next} 00:00")), desk);

        let sunday = &desk.week.0[6];
        assert_eq!(sunday[2].empty, two_o_clock);
        assert_eq!(sunday[9].in_use, HOUR);
        assert_eq!(desk.days[0].tally.known(), 23 * HOUR + two_o_clock);
    }
}

#[test]
fn labels_outrank_beliefs_but_one_answer_makes_no_visit() {
    let hours_in_use = |basis| {
        let mut desk = believed(&[("06-01 00:00", "empty"), ("06-01 20:00", "occupied")]);
        let mut label = |from, to, mark| desk.labels.paint(at(from)..at(to), mark);
        let occupied = |origin| Mark::Class("occupied".into(), origin);
        label("06-01 09:00", "06-01 11:00", occupied(Origin::Person));
        label("06-01 15:00", "06-01 15:01", occupied(Origin::Answer));
        label("06-01 23:00", "06-02 00:00", Mark::Excluded);
        let scope = Scope {
            basis,
            ..scope("06-01 00:00", "06-02 00:00")
        };
        let total = use_of(scope, desk).total;
        [total.in_use, total.unknown, total.labelled].map(|length| length.as_seconds() / 3_600.0)
    };
    assert_eq!(hours_in_use(Basis::Both), [5.0, 1.0, 2.0]);
    assert_eq!(hours_in_use(Basis::Labels), [2.0, 22.0, 2.0]);
    assert_eq!(hours_in_use(Basis::Beliefs), [4.0, 0.0, 0.0]);
}

#[test]
fn a_short_break_joins_two_visits_unless_it_is_unknown() {
    let visits = |between| {
        let desk = believed(&[
            ("06-01 09:00", "occupied"),
            ("06-01 10:00", between),
            ("06-01 10:03", "occupied"),
        ]);
        let scope = Scope {
            longest_break: 5 * MINUTE,
            ..scope("06-01 09:00", "06-01 11:00")
        };
        use_of(scope, desk).visits.all.len()
    };
    assert_eq!([visits("empty"), visits("")], [1, 2]);
}

#[test]
fn the_room_is_in_use_if_any_zone_is_and_empty_only_if_all_are() {
    let hall = believed(&[
        ("06-01 00:00", "0"),
        ("06-01 01:00", "6"),
        ("06-01 03:00", "0"),
    ]);
    let desk = believed(&[
        ("06-01 00:00", "empty"),
        ("06-01 01:00", "occupied"),
        ("06-01 02:00", ""),
    ]);
    let all = RoomUse::new(scope("06-01 00:00", "06-01 04:00"), &[hall, desk]);
    assert_eq!(all.zones[0].total.mean_people(), Some(3.0));
    assert_eq!(all.zones[1].total.mean_people(), None);

    let room = all.room.unwrap();
    assert_eq!(room.total.mean_people(), Some(3.5));
    let hours = Vec::from_iter(
        room.week.0[0][..4]
            .iter()
            .map(|hour| (hour.share(), hour.most_people)),
    );
    assert_eq!(
        hours,
        [
            (Some(0.0), Some(0)),
            (Some(1.0), Some(7)),
            (Some(1.0), Some(6)),
            (None, None)
        ]
    );
}
