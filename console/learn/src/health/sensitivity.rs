//! How far a channel may shift before a model's answers change, found by trying.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use jiff::tz::TimeZone;
use tacit_recording::time::{HOUR, LabTime};
use tacit_recording::{Channel, LabelNumber, Mark, NodeLog, Timeline};

use crate::fusion::{ZoneModel, ZoneReplay};
use crate::run::Pacing;
use crate::{SavedModel, Scheme};

/// Each channel takes a dozen runs over this many rows at most.
const MOST_ROWS: usize = 20_000;
/// A model at the sink may be a hundred times slower than a node's.
const MOST_ROWS_AT_SINK: usize = 1_500;

/// A shift is harmful if the answers with it have a macro F1 this far below 1 against those
/// without.
const HARMFUL_F1_LOSS: f64 = 0.1;
/// Or for a number, if it moves by this share of its own mean deviation.
const HARMFUL_MOVE: f64 = 0.3;

const GAINS: [f64; 11] = [0.9, 0.8, 0.65, 0.5, 0.25, 0.0, 1.1, 1.25, 1.5, 2.0, 3.0];
/// In swings of the channel, up and down.
const OFFSETS: [f64; 6] = [0.1, 0.2, 0.35, 0.6, 1.0, 2.0];

type Run<'a> = Box<dyn Fn(&[NodeLog]) -> Option<Timeline<Mark>> + 'a>;

/// A model, with logs to try it on.
pub struct Trial<'a> {
    run: Run<'a>,
    logs: Vec<NodeLog>,
    gives_numbers: bool,
    /// The model's answers to the logs as they are.
    pub answers: Timeline<Mark>,
}

/// A reading becomes `reading * gain + offset`.
#[derive(Clone, Copy)]
struct Fault {
    gain: f64,
    offset: f64,
}

impl<'a> Trial<'a> {
    pub fn of_node(model: &'a SavedModel, log: &NodeLog, zone: &'a TimeZone) -> Option<Self> {
        let run = move |logs: &[NodeLog]| model.run(&logs[0], zone).ok();
        let logs = vec![thinned(log, MOST_ROWS)];
        Self::new(Box::new(run), logs, model.number.is_some())
    }

    pub fn of_zone(model: &ZoneModel, logs: &[NodeLog], zone: &'a TimeZone) -> Option<Self> {
        let most_rows = match model.scheme {
            Scheme::Fused => MOST_ROWS,
            _ => MOST_ROWS_AT_SINK,
        };
        let logs = Vec::from_iter(logs.iter().map(|log| thinned(log, most_rows)));
        let gives_numbers = model.number.is_some();
        let mut model = model.clone();
        // Or else the thinned rows would all follow gaps.
        model.period = logs.iter().filter_map(NodeLog::period).max()?;
        let model = Arc::new(model);
        let run = move |logs: &[NodeLog]| {
            let pacing = vec![Pacing::EverySample; logs.len()];
            let mut replay = ZoneReplay::new(Arc::clone(&model), &pacing, HOUR, zone).ok()?;
            replay.extend(logs);
            Some(replay.answers())
        };
        Self::new(Box::new(run), logs, gives_numbers)
    }

    fn new(run: Run<'a>, logs: Vec<NodeLog>, gives_numbers: bool) -> Option<Self> {
        Some(Self {
            answers: run(&logs)?,
            run,
            logs,
            gives_numbers,
        })
    }

    /// By how much the mildest harmful gain or offset moves the channel's high readings, in its
    /// unit.
    pub fn harmful_shift(&self, member: usize, channel: &str) -> Option<f64> {
        let position = self.logs[member].channel_called(channel)?;
        let values = &self.logs[member].channels[position].values;
        let (low, high) = usual_range(values)?;
        let gains = GAINS.map(|gain| Fault { gain, offset: 0.0 });
        let offsets = OFFSETS.into_iter().cartesian_product([1.0, -1.0]);
        let offsets = offsets.map(|(swings, sign)| Fault {
            gain: 1.0,
            offset: sign * swings * (high - low),
        });
        let size = |fault: &Fault| (high * (fault.gain - 1.0) + fault.offset).abs();

        let mut logs = self.logs.clone();
        let faults = gains.into_iter().chain(offsets);
        let mut mildest_first = faults.sorted_by(|one, other| size(one).total_cmp(&size(other)));
        let harmful = mildest_first.find(|fault| {
            let shifted = values.iter().map(|value| value * fault.gain + fault.offset);
            logs[member].channels[position].values = shifted.collect();
            (self.run)(&logs).is_some_and(|answers| self.is_harmed(&answers))
        });
        harmful.as_ref().map(size)
    }

    fn is_harmed(&self, shifted: &Timeline<Mark>) -> bool {
        let mut pairs = Vec::new();
        for (span, own) in self.answers.stretches(LabTime::ALWAYS) {
            for piece in shifted.pieces(span) {
                if let (Some(own), Some(other)) = (own.class(), shifted.at(piece.start).class()) {
                    pairs.push(Pair {
                        own,
                        shifted: other,
                        seconds: (piece.end - piece.start).as_seconds(),
                    });
                }
            }
        }
        if self.gives_numbers {
            has_number_moved(&pairs)
        } else {
            1.0 - agreement_f1(&pairs) >= HARMFUL_F1_LOSS
        }
    }
}

/// An answer without a shift and with it, and for how long they were given.
struct Pair<'a> {
    own: &'a str,
    shifted: &'a str,
    seconds: f64,
}

/// The seconds in which a class was given, summed over both runs.
#[derive(Default)]
struct ClassTime {
    agreed: f64,
    given: f64,
}

fn agreement_f1(pairs: &[Pair]) -> f64 {
    let mut by_class = HashMap::<&str, ClassTime>::new();
    for pair in pairs {
        for class in [pair.own, pair.shifted] {
            let time = by_class.entry(class).or_default();
            time.given += pair.seconds;
            if pair.own == pair.shifted {
                time.agreed += pair.seconds;
            }
        }
    }
    let scores = by_class.values().map(|time| time.agreed / time.given);
    scores.sum::<f64>() / by_class.len() as f64
}

fn has_number_moved(pairs: &[Pair]) -> bool {
    let total = |of: &dyn Fn(f64, f64) -> f64| -> f64 {
        let weighted = |pair: &Pair| {
            let own = LabelNumber::value_of(pair.own)?;
            let shifted = LabelNumber::value_of(pair.shifted)?;
            Some(pair.seconds * of(own, shifted))
        };
        pairs.iter().filter_map(weighted).sum()
    };
    let mean = total(&|own, _| own) / total(&|_, _| 1.0);
    total(&|own, other| (own - other).abs()) > HARMFUL_MOVE * total(&|own, _| (own - mean).abs())
}

/// Without the lowest and the highest fiftieth.
fn usual_range(values: &[f64]) -> Option<(f64, f64)> {
    let known = values.iter().copied().filter(|value| value.is_finite());
    let sorted = Vec::from_iter(known.sorted_by(f64::total_cmp));
    let outliers = sorted.len() / 50;
    Some((*sorted.get(outliers)?, sorted[sorted.len() - 1 - outliers]))
}

/// Every so many rows. A device that sends its channels in turn has each held, so that rows are
/// whole.
fn thinned(log: &NodeLog, most_rows: usize) -> NodeLog {
    let stride = log.times.len().div_ceil(most_rows).max(1);
    let thin = |channel: &Channel| {
        let held = channel.values.iter().scan(f64::NAN, |last, &value| {
            *last = if value.is_nan() { *last } else { value };
            Some(*last)
        });
        Channel {
            name: channel.name.clone(),
            values: held.step_by(stride).collect(),
            ..Channel::default()
        }
    };
    NodeLog {
        times: log.times.iter().copied().step_by(stride).collect(),
        channels: log.channels.iter().map(thin).collect(),
        ..NodeLog::default()
    }
}
