//! The loss for a number: the distance from the truth, rounded near zero (Huber, 1964).
//!
//! It is round within the mean error so far. So the first trees go a long way, as under squared
//! error, and the last look for medians. An answer is cut to the range of the labels, so one beyond
//! the end at which its truth lies costs nothing. That lets trees of one split each keep an empty
//! room at exactly 0.

use super::Boost;
use super::ensemble::{Points, most_points};
use super::grow::Limits;
use super::loss::Loss;
use super::sums::{FULL_SCALE, Sums};
use crate::number_scale::HIGHEST_LEAD;
use crate::score::Deviation;
use crate::{POINTS_PER_NAT, PerClass, Rows};

const HIGHEST_POINTS: f32 = (HIGHEST_LEAD * POINTS_PER_NAT) as f32;

/// In points. Any narrower, and a leaf's step would round to nothing.
const LEAST_WIDTH: f32 = 4.0;

pub struct AbsoluteLoss {
    rows: Vec<Row>,
    prior: i16,
    /// Of the round part, in points. Slopes and steps are in this unit.
    width: f32,
}

struct Row {
    /// Leads, in points.
    wanted: f32,
    given: f32,
    /// Either adds up to [`FULL_SCALE`], and sizes do so equally by class.
    weight: f32,
    size: i32,
}

impl AbsoluteLoss {
    pub fn new(rows: &Rows) -> Self {
        let weights = (0..rows.len()).map(|row| rows.weight(row));
        let total: f64 = weights.clone().sum();
        let weights = weights.map(|weight| FULL_SCALE * weight / total);
        let wanted = rows.leads.iter().map(|lead| lead * POINTS_PER_NAT);

        let weighted = wanted
            .clone()
            .zip(weights.clone().map(|weight| weight as u64));
        let median = Deviation::best_constant(weighted.collect()).map_or(0.0, |(best, _)| best);
        let counts = rows.class_counts();
        let classes = counts.iter().filter(|&&count| count > 0).count();
        let row = |(wanted, weight, label): (f64, f64, &tacit_protocol::Label)| Row {
            wanted: wanted as f32,
            given: median.round() as f32,
            weight: weight as f32,
            size: (FULL_SCALE / (classes * counts[label.index()]) as f64) as i32,
        };
        Self {
            rows: itertools::izip!(wanted, weights, rows.labels())
                .map(row)
                .collect(),
            prior: median.round() as i16,
            width: LEAST_WIDTH,
        }
    }
}

impl Row {
    /// `None` if the answer would be cut to the truth.
    fn shortfall(&self) -> Option<f32> {
        let is_cut = self.given.abs() > HIGHEST_POINTS
            && (self.wanted - HIGHEST_POINTS.copysign(self.given)).abs() < 0.5;
        (!is_cut).then_some(self.wanted - self.given)
    }
}

impl Loss for AbsoluteLoss {
    fn prior(&self) -> Points {
        with_lead(self.prior)
    }

    fn limits(&self, boost: &Boost) -> Limits {
        let mut ridge: PerClass<f32> = [1.0; _];
        ridge[0] += (boost.ridge * FULL_SCALE) as f32;
        Limits {
            min_size: ((boost.min_leaf * FULL_SCALE) as i32).max(1),
            ridge,
            // In widths, the mean error is always about 1.
            min_gain: (boost.min_gain * FULL_SCALE) as f32,
        }
    }

    fn slopes<const LANES: usize>(&mut self) -> impl Iterator<Item = Sums<LANES>> {
        let error = |row: &Row| f64::from(row.weight * row.shortfall().unwrap_or(0.0).abs());
        let mean_error = self.rows.iter().map(error).sum::<f64>() / FULL_SCALE;
        self.width = (mean_error as f32).max(LEAST_WIDTH);

        let width = self.width;
        self.rows.iter().map(move |row| {
            let mut sums = Sums::of_size(row.size);
            if let Some(shortfall) = row.shortfall() {
                // The curvature is that of the parabola that touches the loss here and stays above
                // it.
                let pull = row.weight / shortfall.abs().max(width);
                sums.set(0, (pull * shortfall) as i32, (pull * width) as i32);
            }
            sums
        })
    }

    fn points(&self, mut newton_steps: impl Iterator<Item = f32>, rate: f64) -> Points {
        let step = rate as f32 * self.width * newton_steps.next().unwrap_or(0.0);
        with_lead((step.round() as i16).clamp(-most_points(2), most_points(2)))
    }

    fn add(&mut self, rows: &[u32], leaf: &Points) {
        let lead = f32::from(leaf[1] - leaf[0]);
        for &row in rows {
            self.rows[row as usize].given += lead;
        }
    }
}

fn with_lead(lead: i16) -> Points {
    let mut points = Points::default();
    points[1] = lead;
    points
}
