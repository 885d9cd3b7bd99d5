//! Stays in clusters, and the labels that they propose.

use tacit_learn::cluster::{ClusterError, Clustering, Stay};
use tacit_recording::time::LabTime;
use tacit_recording::{Origin, Span};

use crate::shapes::{PERIOD, dataset, with_k};

/// Low for 10 rows, high for 20 with a dip of one, and after a gap high for 10 more.
fn clustering() -> Clustering {
    let mut points = vec![vec![1.0]; 40];
    points[..10].fill(vec![0.0]);
    points[20] = vec![0.0];
    let mut dataset = dataset(&points);
    for time in &mut dataset.times[30..] {
        *time += 100 * PERIOD;
    }
    Clustering::of(&dataset, &with_k(2)).unwrap()
}

fn time(periods: i64) -> LabTime {
    LabTime::default() + periods * PERIOD
}

fn stay(start: i64, end: i64, cluster: u8) -> Stay {
    Stay {
        start: time(start),
        end: time(end),
        cluster,
    }
}

fn span(start: i64, end: i64, origin: Origin) -> Span {
    Span {
        start: time(start),
        end: time(end),
        class: "busy".into(),
        origin,
    }
}

#[test]
fn stays_pass_over_a_dip_and_stop_at_a_gap() {
    let expected = [stay(0, 10, 0), stay(10, 30, 1), stay(130, 140, 1)];
    assert_eq!(clustering().stays, expected);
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
}

#[test]
fn a_cluster_that_does_not_exist_proposes_nothing() {
    let error = clustering().propose(2, "busy", &[]).unwrap_err();
    assert_eq!(error, ClusterError::NoCluster { cluster: 2, k: 2 });
}
