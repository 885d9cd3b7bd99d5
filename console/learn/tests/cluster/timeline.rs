//! Stays in clusters, the labels that they propose, and their picture.

use tacit_learn::cluster::{Clustering, Config, Error};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Origin, Span};

use crate::streams::{PERIOD, dataset};

/// Low for 10 rows, high for 20 with a dip of one, and after a gap high for 10 more.
fn clustering() -> Clustering {
    let level = |row| vec![f64::from(row >= 10 && row != 20)];
    let mut dataset = dataset(&Vec::from_iter((0..40).map(level)));
    dataset.times[30..]
        .iter_mut()
        .for_each(|time| *time += Length(100 * PERIOD));
    Clustering::of(
        &dataset,
        &Config {
            k: 2,
            ..Config::default()
        },
    )
    .unwrap()
}

fn span(start: i64, end: i64, origin: Origin) -> Span {
    Span {
        start: LabTime(start * PERIOD),
        end: LabTime(end * PERIOD),
        class: "busy".into(),
        origin,
    }
}

#[test]
fn stays_pass_over_a_dip_and_stop_at_a_gap() {
    let stays = clustering()
        .timeline
        .into_iter()
        .map(|stay| (stay.start.0 / PERIOD, stay.end.0 / PERIOD, stay.cluster));
    assert_eq!(
        Vec::from_iter(stays),
        [(0, 10, 0), (10, 30, 1), (130, 140, 1)]
    );
}

#[test]
fn proposals_leave_out_what_a_person_has_labelled() {
    let known = [
        span(5, 12, Origin::Person),
        span(15, 17, Origin::Person),
        span(25, 200, Origin::Recording),
    ];
    let proposed = [span(12, 15, Origin::Cluster), span(17, 25, Origin::Cluster)];
    assert_eq!(clustering().propose(1, "busy", &known).unwrap(), proposed);
    assert_eq!(
        clustering().propose(2, "busy", &[]),
        Err(Error::NoCluster { cluster: 2, k: 2 })
    );
}
