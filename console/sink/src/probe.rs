//! The test samples that end an upload. The node must score each exactly as the console does.

use tacit_learn::SavedModel;
use tacit_learn::run::ModelRunner;
use tacit_node::Inference;
use tacit_protocol::downlink::Probe;
use tacit_protocol::uplink::{SCORES_PER_PACKET, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{Label, MISSING, Readings};

/// Each costs a battery node a round trip.
const MAX_PROBES: usize = 64;

/// A test sample, and what the console's own run of the same bytes gives.
pub struct ProbeCase {
    pub probe: Probe,
    pub expected: Scores,
}

/// For a node that may be streaming already. Its reply shows that it has taken the model's period,
/// since settings go first.
pub fn empty_probe() -> ProbeCase {
    ProbeCase {
        probe: Probe {
            nonce: 0,
            first: 0,
            readings: Readings::new(),
        },
        expected: Scores {
            nonce: 0,
            label: Label::NONE,
            total: 0,
            scores: List::new(),
        },
    }
}

/// The extremes of a reading, and then the model's own examples.
pub fn probe_cases(model: &SavedModel, runner: &ModelRunner) -> Vec<ProbeCase> {
    let width = runner.inference().channels().len();
    let extremes = [vec![i16::MAX; width], vec![MISSING + 1; width]];
    let samples = extremes
        .iter()
        .chain(&model.probes)
        .filter(|readings| readings.len() == width);

    // Starting from the id keeps a late reply about another model from matching.
    let mut nonce = model.id().0 as u8;
    let mut cases = Vec::new();
    for readings in samples {
        for (page, scores) in runner.probe(readings).into_iter().enumerate() {
            cases.push(ProbeCase {
                probe: Probe {
                    nonce,
                    first: (page * SCORES_PER_PACKET) as u8,
                    readings: Readings::from_slice(readings).unwrap_or_default(),
                },
                expected: Scores { nonce, ..scores },
            });
            nonce = nonce.wrapping_add(1);
        }
    }
    cases.truncate(MAX_PROBES);
    cases
}
