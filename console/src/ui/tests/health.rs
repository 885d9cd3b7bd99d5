//! What the screen says of the nodes' health.

use crossterm::event::KeyCode::F;
use insta::assert_snapshot;
use tacit_lab::{Alert, AlertKind};
use tacit_recording::time::HOUR;

use super::fixture::NOW;
use super::rig::{LARGE, Rig, assert_lacks, assert_shows};
use crate::health::{self, NodeAlert};

/// As the collector would, for each node's position.
fn raise(rig: &mut Rig, alerts: &[(usize, AlertKind, &str)]) {
    let time_zone = rig.lab().config.time_zone.clone();
    let snapshot = rig.snapshot();
    for &(node, kind, finding) in alerts {
        snapshot.nodes[node].entry.alerts.push(Alert {
            kind,
            channel: None,
            since: NOW - 3 * HOUR,
            raised: NOW,
            model: None,
            finding: finding.to_owned(),
            advice: "Check it".to_owned(),
        });
    }
    let entries = Vec::from_iter(snapshot.nodes.iter().map(|node| node.entry.clone()));
    snapshot.health = NodeAlert::of_nodes(&entries, &time_zone);
    snapshot.alerts = health::summary(&snapshot.health);
}

#[test]
fn many_alerts_take_few_lines() {
    let mut rig = Rig::office();
    let mut alerts =
        Vec::from_iter((0..3).map(|node| (node, AlertKind::Loss, "packets were lost")));
    alerts.push((1, AlertKind::Stuck, "light has been stuck at 0 lux"));
    raise(&mut rig, &alerts);
    assert_snapshot!(rig.settled());

    let in_full = rig.write("!");
    assert_eq!(in_full.matches("packets were lost").count(), 3, "{in_full}");
    assert_lacks(&in_full, "Nothing needs you");
}

#[test]
fn drift_takes_back_the_praise_that_older_labels_earned() {
    let mut rig = Rig::office();
    assert_shows(&rig.press(F(4)), "beats a constant answer");
    raise(&mut rig, &[(1, AlertKind::Drift, "light has drifted")]);
    assert_shows(&rig.settled(), "middle may have gone wrong");
}

#[test]
fn trouble_that_has_no_alert_yet_is_not_nothing() {
    let mut rig = Rig::office();
    rig.snapshot().nodes[0].trouble = Some("no reading from light".to_owned());
    let page = rig.write("!");
    assert_shows(&page, ": no reading from light");
    assert_lacks(&page, "Nothing needs you");
}

#[test]
fn a_sound_audit_gives_no_comfort_beside_a_poor_score() {
    let mut rig = Rig::office();
    rig.size = LARGE;
    let score = rig.snapshot().nodes[0].score.as_mut().unwrap();
    score.macro_f1 = Some(0.39);
    score.accuracy = 0.64;
    let screen = rig.press(F(4));
    assert_shows(&screen, "often wrong: F1 0.39");
    assert_lacks(&screen, "audit:");

    let zone = &mut rig.snapshot().zones[0].clone();
    assert_eq!(health::poor_score(zone, &[]), None);
    zone.score = rig.snapshot().nodes[0].score;
    assert_shows(&health::poor_score(zone, &[]).unwrap(), "F1 0.39");
}
