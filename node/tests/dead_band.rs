//! When a part of a model's scores is sent.

use fastrand::Rng;
use tacit_node::settle::{DeadBand, Rule};
use tacit_protocol::MAX_CLASSES;
use tacit_protocol::uplink::Part;

/// The rule as it is told, in numbers that cannot overflow.
#[derive(Default)]
struct Reference {
    held: Option<Vec<i32>>,
    outside: u16,
}

impl Reference {
    fn step(&mut self, width: u16, patience: u16, part: &[i16]) -> bool {
        let scores = Vec::from_iter([0].iter().chain(part).map(|&score| i32::from(score)));
        if let Some(held) = &self.held {
            let lead_has_moved = |one: usize, other: usize| {
                (scores[one] - scores[other]) - (held[one] - held[other]) > width.into()
            };
            let classes = || 0..scores.len();
            let is_outside = classes().any(|one| classes().any(|other| lead_has_moved(one, other)));
            self.outside = if is_outside { self.outside + 1 } else { 0 };
            if self.outside <= patience {
                return false;
            }
        }
        self.held = Some(scores);
        self.outside = 0;
        true
    }
}

fn sent(rule: Rule, scores: &[i16]) -> Vec<i16> {
    let mut band = DeadBand::EMPTY;
    let is_sent = |&score: &i16| band.step(&rule, &Part::from_array([score]));
    scores.iter().copied().filter(is_sent).collect()
}

#[test]
fn a_slow_drift_is_measured_from_the_part_that_was_sent() {
    let scores = [0, 6, 10, 11, 17, 22, 12, 11];
    assert_eq!(sent(Rule::dead_band(10, 0), &scores), [0, 11, 22, 11]);
}

#[test]
fn a_return_to_the_band_starts_the_patience_again() {
    let scores = [0, 50, 51, 0, 52, -53, 54, 54];
    assert_eq!(sent(Rule::dead_band(10, 2), &scores), [0, 54]);
}

#[test]
fn a_swing_from_limit_to_limit_does_not_wrap_into_the_band() {
    let scores = [i16::MAX, i16::MIN, i16::MAX];
    assert_eq!(sent(Rule::dead_band(10, 0), &scores), scores);
}

#[test]
fn it_matches_the_plain_rule() {
    let mut rng = Rng::with_seed(1);
    let mut moves = 0;
    let mut samples = 0;
    for _ in 0..300 {
        // A move saturates at `i16::MAX`, so no wider band can be left.
        let widest = rng.choice([0, 100, i16::MAX as u16 - 1]).unwrap();
        let width = rng.u16(widest / 2..=widest);
        let patience = rng.u16(..3);
        let rule = Rule::dead_band(width, patience);
        let mut band = DeadBand::EMPTY;
        let mut reference = Reference::default();
        let mut part = Part::from_iter((0..rng.usize(1..MAX_CLASSES)).map(|_| 0));
        for _ in 0..60 {
            let place = rng.usize(..part.len());
            part[place] = match rng.u8(..20) {
                0 => i16::MIN,
                1 => i16::MAX,
                2 => rng.i16(..),
                _ => part[place].saturating_add(rng.i16(-60..=60)),
            };
            if rng.u8(..40) == 0 {
                band.restart();
                reference.held = None;
            }

            let has_moved = band.step(&rule, &part);
            assert_eq!(has_moved, reference.step(width, patience, &part));
            let held = band.held().iter().map(|&score| i32::from(score));
            assert_eq!(Vec::from_iter(held), reference.held.as_ref().unwrap()[1..]);
            moves += usize::from(has_moved);
            samples += 1;
        }
    }
    assert!((samples / 10..samples / 2).contains(&moves), "{moves}");
}
