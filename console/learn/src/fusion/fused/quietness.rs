//! How far a part must move to be sent, and how long the zone's label holds.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use tacit_node::settle::{MARGIN_UNIT, Rule};
use tacit_recording::Dataset;

use super::FusedRecipe;
use super::run::{EveryPart, FusedRun};
use super::share::Share;
use crate::features::smoothing_lag;
use crate::fusion::ZoneModel;
use crate::median::median;
use crate::quantise::{QuantiseError, as_part, parse};
use crate::score::{Deviation, change_packets};
use crate::training::{cost_of_packets, max_delay_samples, number_quality, quality};

/// Every setting is tried on this many rows in a row.
const TRIAL_ROWS: usize = 40_000;

/// The widths to try are the usual lead times the square root of two to these powers.
const WIDTH_POWERS: Range<i32> = -10..6;

/// The widths for a number then run from a 256th of its range to over a half.
const USUAL_SHARE_OF_REACH: f64 = 0.25;

/// Leads are smaller on days that a model has not seen. So a width is judged by the labels of
/// itself and of the next ones too, up to twice as wide.
const WIDTHS_JUDGED_TOGETHER: usize = 3;

/// The shares of the delay to try as patience, and then of what that leaves as the hold.
const DELAY_SHARES: [f64; 4] = [0.0, 0.125, 0.25, 0.5];

/// Fusing should send under this share of streaming's packets, unless the events alone are more.
const MOST_OF_STREAMING: f64 = 0.01;
/// Later days may be busier, so training aims at this share of that.
const BUDGET_MARGIN: f64 = 0.5;
/// Where the events are more, each may take this many packets.
const PACKETS_PER_EVENT: f64 = 2.0;
/// In F1, for each e times more packets than the budget.
const COST_BEYOND_BUDGET: f64 = 0.15;

#[derive(Clone)]
pub struct Quietness {
    dead_band: Rule,
    hold_samples: u16,
    /// For each member, whether its part ever left the dead band.
    speaks: Vec<bool>,
    /// Of its answers, in F1.
    quality: f64,
    /// Of its packets, in F1.
    cost: f64,
}

impl Quietness {
    /// The one with the highest merit on the training `rows`.
    pub fn best(
        model: &ZoneModel,
        dataset: &Dataset,
        rows: &[usize],
        recipe: &FusedRecipe,
    ) -> Self {
        let trials = Trials::new(model, dataset, busiest(dataset, rows), recipe);
        let members = model.members.iter();
        let models = members.filter_map(|member| parse(&member.program.program).ok());
        let lag = models.map(|model| smoothing_lag(model.traces())).max();
        let delay = max_delay_samples(recipe.max_delay, dataset.period) - lag.unwrap_or(0);

        let dead_band = trials.best_dead_band(delay);
        // A number follows its parts at once.
        let most_hold = if model.number.is_some() {
            0
        } else {
            delay - dead_band.patience
        };
        let holds = shares_of(most_hold).into_iter();
        best_of(holds.map(|hold| trials.run(dead_band, hold)))
    }

    /// Those of the members that [speak](Self::speaks). `shares` has one for each member.
    pub fn speaking_columns(&self, shares: &[Share]) -> Vec<usize> {
        let members = shares.iter().zip(&self.speaks);
        members
            .filter(|&(_, &speaks)| speaks)
            .flat_map(|(share, _)| share.columns.clone())
            .collect()
    }

    pub fn apply_to(&self, model: &mut ZoneModel) -> Result<(), QuantiseError> {
        model.hold = i64::from(self.hold_samples) * model.period;
        for member in &mut model.members {
            member.program.program = as_part(&member.program.program, &self.dead_band)?;
        }
        Ok(())
    }
}

fn shares_of(samples: u16) -> Vec<u16> {
    let shares = DELAY_SHARES.map(|share| (share * f64::from(samples)).ceil() as u16);
    shares.into_iter().dedup().collect()
}

/// The first of equals, which is the narrowest and the quickest.
fn best_of(tried: impl Iterator<Item = Quietness>) -> Quietness {
    let merit = |tried: &Quietness| tried.quality - tried.cost;
    let best = tried.min_by(|one, other| merit(other).total_cmp(&merit(one)));
    best.expect("there is always a setting to try")
}

/// The stretch of `rows` in which the label changes most often.
fn busiest<'a>(dataset: &Dataset, rows: &'a [usize]) -> &'a [usize] {
    let stretches = rows.chunks(rows.len().div_ceil(rows.len().div_ceil(TRIAL_ROWS)));
    stretches
        .max_by_key(|rows| events(dataset, rows))
        .unwrap_or(rows)
}

fn events(dataset: &Dataset, rows: &[usize]) -> usize {
    let target = &dataset.target;
    let labels = rows
        .iter()
        .map(|&row| (target.labels[row], target.numbers.get(row)));
    labels.dedup().count()
}

fn packet_budget(streaming: usize, events: usize) -> f64 {
    let most = MOST_OF_STREAMING * streaming as f64;
    match events as f64 {
        events if events > most => PACKETS_PER_EVENT * events,
        events => events.max(BUDGET_MARGIN * most),
    }
}

struct Trials<'a> {
    model: &'a ZoneModel,
    dataset: &'a Dataset,
    rows: &'a [usize],
    members: Vec<EveryPart>,
    packet_budget: f64,
    /// Those that the members send whatever the dead band.
    heartbeats: usize,
    /// For a number, the error of the best constant.
    of_constant: Option<Deviation>,
}

impl<'a> Trials<'a> {
    fn new(
        model: &'a ZoneModel,
        dataset: &'a Dataset,
        rows: &'a [usize],
        recipe: &FusedRecipe,
    ) -> Self {
        let span = rows[0]..rows[rows.len() - 1] + 1;

        let members = model.members.iter();
        let time = (span.len() * members.len()) as i64 * dataset.period;
        let numbers = rows
            .iter()
            .filter_map(|&row| Some((*dataset.target.numbers.get(row)?, 1)));
        Self {
            of_constant: Deviation::best_constant(numbers.collect())
                .map(|(_, deviation)| deviation),
            heartbeats: (time / recipe.heartbeat) as usize,
            members: members
                .map(|member| EveryPart::of(member, dataset, span.clone()))
                .collect(),
            packet_budget: packet_budget(span.len() * recipe.node_count, events(dataset, rows)),
            model,
            dataset,
            rows,
        }
    }

    /// With no hold, and a patience of at most `delay` samples.
    fn best_dead_band(&self, delay: u16) -> Rule {
        let usual_lead = self.usual_lead();
        let widths = WIDTH_POWERS.map(|power| (usual_lead * 2f64.sqrt().powi(power)) as u16);
        let widths: Vec<_> = widths.dedup().collect();

        let mut judged = Vec::new();
        for patience in shares_of(delay) {
            let run = |&width: &u16| self.run(Rule::dead_band(width, patience), 0);
            let tried: Vec<_> = widths.iter().map(run).collect();
            for alike in tried.windows(WIDTHS_JUDGED_TOGETHER.min(tried.len())) {
                let total_quality: f64 = alike.iter().map(|tried| tried.quality).sum();
                judged.push(Quietness {
                    quality: total_quality / alike.len() as f64,
                    ..alike[0].clone()
                });
            }
        }
        best_of(judged.into_iter()).dead_band
    }

    /// The median lead of the winner over the runner-up, where every class counts alike.
    /// For a number, a share of its range.
    fn usual_lead(&self) -> f64 {
        if let Some(scale) = self.model.number {
            return USUAL_SHARE_OF_REACH * f64::from(scale.reach);
        }
        let mut leads_by_class = vec![Vec::new(); self.model.classes.len()];
        for &row in self.rows {
            let mut scores = vec![0; self.model.classes.len()];
            for member in &self.members {
                let part = &member.parts[row - member.rows.start];
                for (score, &lead) in scores[1..].iter_mut().zip(part) {
                    *score += i32::from(lead);
                }
            }
            scores.sort_unstable_by(|one, other| other.cmp(one));
            if let Some(class) = self.dataset.target.labels[row] {
                leads_by_class[class.index()].push(scores[0] - scores[1]);
            }
        }
        let medians = leads_by_class.into_iter().filter_map(median).collect();
        median(medians)
            .filter(|&lead| lead > 0)
            .unwrap_or(MARGIN_UNIT.into())
            .into()
    }

    /// The quality of the zone's answers, and how often they change.
    fn judge(&self, run: &FusedRun, model: &Arc<ZoneModel>) -> (f64, usize) {
        let rows = self.rows.iter().copied();
        let Some(of_constant) = &self.of_constant else {
            let labels = run.labels(model, self.dataset, rows);
            return (
                quality(self.dataset, self.rows, &labels),
                change_packets(&labels),
            );
        };
        let numbers = run.numbers(model, self.dataset, rows.clone());
        let truth = rows.map(|row| self.dataset.target.numbers[row]);
        let deviation = Deviation::by_rows(truth.zip(numbers.iter().copied()));
        (
            number_quality(&deviation, of_constant),
            numbers.iter().dedup().count(),
        )
    }

    fn run(&self, dead_band: Rule, hold_samples: u16) -> Quietness {
        let members = self.members.iter();
        let run = FusedRun {
            moves: members
                .clone()
                .map(|member| member.moves(&dead_band))
                .collect(),
        };
        let model = Arc::new(ZoneModel {
            hold: i64::from(hold_samples) * self.model.period,
            ..self.model.clone()
        });
        let (quality, changes) = self.judge(&run, &model);

        // A change of label costs no node a packet, but someone must be told of it.
        let packets = run.packets() + self.heartbeats + changes;
        let excess = (run.packets() as f64 / self.packet_budget).max(1.0);
        Quietness {
            dead_band,
            hold_samples,
            speaks: members
                .zip(&run.moves)
                .map(|(member, moves)| member.has_cause_to_speak(moves))
                .collect(),
            quality,
            cost: cost_of_packets(packets) + COST_BEYOND_BUDGET * excess.ln(),
        }
    }
}
