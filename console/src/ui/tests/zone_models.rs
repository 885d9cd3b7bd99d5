//! A zone that one model spans, on the Live screen.

use tacit_sink::{Absence, Degraded, Fallback, MissingNode, NodeState, Role};

use super::rig::{Rig, assert_lacks, assert_shows};
use crate::collector::{Request, UploadOrder};
use crate::ui::screen::Screen;

#[test]
fn live_says_what_each_node_does_and_marks_a_degraded_zone() {
    let mut rig = Rig::office();
    rig.app.shared.screen = Screen::Live;
    let snapshot = rig.snapshot();
    snapshot.nodes[1].role = Some(Role::Idle);
    snapshot.nodes[1].state = NodeState::Idle;
    snapshot.nodes[1].traffic.audited = 0;
    let marked = format!("!{}", snapshot.zones[0].name);
    let whole = rig.settled();
    assert_shows(&whole, "adds nothing, can be moved");
    assert_lacks(&whole, &marked);

    rig.snapshot().zones[0].degraded = Some(Degraded {
        missing: vec![MissingNode {
            node: "door".to_owned(),
            why: Absence::Stale,
        }],
        fallback: Fallback::Others,
        expected_f1: Some(0.81),
        expected_mae: None,
    });
    assert_shows(&rig.screen(), &marked);
}

#[test]
fn a_zones_model_is_rolled_back_on_all_its_nodes() {
    let mut rig = Rig::office();
    rig.app.shared.screen = Screen::Live;
    let mut of_hall = Vec::new();
    let roles = [
        (Role::Part, "hall"),
        (Role::Idle, "hall"),
        (Role::Part, "attic"),
    ];
    for (node, (role, zone)) in rig.snapshot().nodes.iter_mut().zip(roles) {
        node.role = Some(role);
        node.entry.zone = Some(zone.to_owned());
        node.entry.previous = Some("full".to_owned());
        of_hall.extend((zone == "hall").then(|| node.entry.name.clone()));
    }
    rig.write("v");
    let Some(Request::Upload(UploadOrder::Previous { nodes })) = rig.asked.last() else {
        panic!("{:?}", rig.asked)
    };
    assert_eq!(*nodes, of_hall);
}
