use jiff::tz::TimeZone;
use tacit_learn::Belief;
use tacit_learn::fusion::Rule;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Timeline};
use tacit_study::deployment::{Deployment, NodeRecord, ZoneRecord};

/// Seconds at which the belief changes: `0`, `1`, `s` for stale, or `?`.
fn node(name: &str, beliefs: &[(i64, char)]) -> NodeRecord {
    let mut timeline = Timeline::default();
    for &(second, letter) in beliefs {
        let belief = match letter {
            's' => Belief::Stale,
            '?' => Belief::Unknown,
            class => Belief::of_class(&class.to_string()),
        };
        timeline.paint(LabTime(second * 1_000)..LabTime::MAX, belief);
    }
    NodeRecord {
        name: name.to_owned(),
        zone: Some("desk".to_owned()),
        beliefs: timeline,
        ..NodeRecord::default()
    }
}

/// The desk is occupied from 100 to 200 s and from 300 to 400 s, of 500.
pub fn deployment() -> Deployment {
    let mut truth = Timeline::default();
    for part in 0..5 {
        let class = Mark::Class((part % 2).to_string().into(), Origin::Person);
        truth.paint(
            LabTime(part * 100_000)..LabTime((part + 1) * 100_000),
            class,
        );
    }
    let zone = ZoneRecord {
        name: "desk".to_owned(),
        truth,
        classes: vec!["0".to_owned(), "1".to_owned()],
        rule: Rule::Any,
    };
    let nodes = [
        node(
            "near",
            &[(-50, '0'), (130, '1'), (210, '0'), (280, 's'), (420, '0')],
        ),
        node("late", &[(0, '?'), (290, '0'), (305, '1'), (400, '0')]),
    ];
    Deployment::new(LabTime(0)..LabTime(500_000), TimeZone::UTC, &nodes, &[zone])
}

#[test]
fn a_stale_node_is_not_scored_and_misses_what_passes() {
    let near = &deployment().nodes[0].record;
    assert_eq!(
        (near.stale_s, near.judged_s, near.accuracy),
        (140.0, 360.0, Some(320.0 / 360.0))
    );
    assert_eq!(
        (near.events, near.missed_events, near.false_changes),
        (5, 1, 0)
    );
    assert_eq!(
        (near.median_delay_s, near.worst_delay_s),
        (Some(20.0), Some(30.0))
    );
}

#[test]
fn time_before_a_node_ran_a_model_is_not_held_against_it() {
    let late = &deployment().nodes[1].record;
    assert_eq!(
        (late.stale_s, late.judged_s, late.events, late.missed_events),
        (0.0, 210.0, 3, 0)
    );
}

#[test]
fn a_zone_is_stale_only_while_no_node_has_a_say() {
    let desk = &deployment().zones[0].record;
    assert_eq!(
        (desk.stale_s, desk.missed_events, desk.accuracy),
        (10.0, 0, Some(445.0 / 490.0))
    );
}
