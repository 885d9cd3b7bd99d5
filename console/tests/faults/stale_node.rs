//! The console calls a node that has fallen silent, if it could be listening.

use jiff::tz::TimeZone;
use tacit::sim::Room;
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_recording::Dataset;
use tacit_recording::time::{HOUR, LabTime};
use tacit_sink::{Effect, NodeState, Sink};

use crate::bench::Bench;

/// A quiet node that has missed its heartbeat, and what the console did about that.
fn stale_node(sleeps: bool) -> (Bench, Vec<Effect>) {
    let room = Room::built_in().record(LabTime(0), 2, TimeZone::UTC);
    let (dataset, _) = Dataset::of_node(&room, &room.nodes[0]).unwrap();
    let model = tacit_learn::train(&dataset, &Recipe::new(Kind::Lda, Scheme::OnChange)).unwrap();
    let mut bench = Bench::new(&model, LabTime(0));
    bench.console.settings().sleep = sleeps;
    bench.upload(&model);
    bench.sample(bench.console.now, &vec![0; model.inputs.len()]);

    bench.console.now += 2 * HOUR;
    let effects = bench.console.with_sink(Sink::tick);
    assert_eq!(bench.console.view().state, NodeState::Stale);
    (bench, effects)
}

#[test]
fn a_stale_node_is_called_and_its_answer_makes_it_fresh() {
    let (mut bench, effects) = stale_node(false);
    for effect in effects {
        if let Effect::Send(_, call) = effect {
            bench.node.run(&mut bench.board, 0, Some(&call));
        }
    }
    for answer in std::mem::take(&mut bench.board.sent) {
        bench.console.hear(&answer);
    }
    assert_eq!(bench.console.view().state, NodeState::Quiet);
    assert!(bench.console.view().belief.is_some());
}

#[test]
fn a_stale_node_that_sleeps_is_left_alone() {
    let (_, effects) = stale_node(true);
    assert!(
        !effects
            .iter()
            .any(|effect| matches!(effect, Effect::Send(..)))
    );
}
