//! Runs a program on the host, through the code that a node runs it with.

use tacit_node::Inference;
use tacit_node::model::Classifier;
use tacit_protocol::NO_LABEL;
use tacit_protocol::program::{HEADER_BYTES, Scheme};
use tacit_protocol::uplink::Scores;
use tacit_protocol::wire::List;

use super::{MAX_BODY_BYTES, QuantiseError, parse};

/// A classifier with its memory and evidence.
pub struct Runner(Box<Classifier<MAX_BODY_BYTES>>);

impl Runner {
    pub fn new(program: &[u8]) -> Result<Self, QuantiseError> {
        parse(program)?;
        let (mut classifier, body) = (Box::new(Classifier::EMPTY), &program[HEADER_BYTES..]);
        let loaded = classifier.load(Scheme::Classifier, body.len(), |place| {
            place.copy_from_slice(body)
        });
        loaded
            .map(|()| Self(classifier))
            .map_err(|_| QuantiseError::NotAClassifier)
    }

    /// The label after the next sample, whose readings are in the order of the model's channels.
    pub fn step(&mut self, readings: &[i16]) -> u8 {
        self.0.step(readings).answer.label
    }

    /// Forgets the past, as a node does after a gap.
    pub fn restart(&mut self) {
        self.0.restart();
    }

    /// The label and all the scores that a node must give when it is probed with these readings.
    pub fn probe(&self, readings: &[i16]) -> (u8, Vec<i32>) {
        let mut scores = Vec::new();
        loop {
            let mut page = Scores {
                nonce: 0,
                label: NO_LABEL,
                total: 0,
                scores: List::new(),
            };
            self.0.probe(readings, scores.len() as u8, &mut page);
            scores.extend_from_slice(&page.scores);
            if scores.len() >= page.total.into() {
                return (page.label, scores);
            }
        }
    }
}
