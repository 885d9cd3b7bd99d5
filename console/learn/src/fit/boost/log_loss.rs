//! The loss for classes: minus the log of the probability that the points give the true class.

use tacit_protocol::Label;

use super::Boost;
use super::ensemble::{Points, add_points, most_points};
use super::grow::Limits;
use super::loss::Loss;
use super::sums::{FULL_SCALE, Sums};
use crate::fitted::POINTS_PER_NAT;
use crate::{PerClass, Rows};

/// No round moves a score by more nats, since Newton's step is far too long for a rare class. Any
/// round's leaf then fits the node's seven bits.
const LONGEST_STEP: f64 = 1.9;

/// A class that trails by this many points has no chance worth counting.
const HOPELESS_POINTS: usize = 16 * POINTS_PER_NAT as usize;

pub struct LogLoss<'a> {
    labels: &'a [Label],
    /// Those that have rows.
    classes: Vec<usize>,
    /// Of each class, with its weight.
    shares: PerClass<f64>,
    /// Of one row of each class. Either adds up to [`FULL_SCALE`], and sizes do so equally by
    /// class.
    weights: PerClass<f32>,
    sizes: PerClass<i32>,
    /// The odds of a class against the leader, by the points that it trails.
    odds: Vec<f32>,
    prior: Points,
    /// For each row, from the prior and the trees so far.
    points: Vec<Points>,
}

impl<'a> LogLoss<'a> {
    pub fn new(rows: &'a Rows) -> Self {
        let counts = rows.class_counts().map(|count| count as f64);
        let classes: Vec<_> = (0..rows.classes())
            .filter(|&class| counts[class] > 0.0)
            .collect();
        let weighted = |class: usize| counts[class] * rows.weights[class];
        let total: f64 = classes.iter().copied().map(weighted).sum();
        let shares = std::array::from_fn(|class| weighted(class) / total);

        let commonest = shares.into_iter().fold(0.0, f64::max);
        let mut prior = Points::default();
        let mut sizes = PerClass::default();
        for &class in &classes {
            // What does not fit one leaf is left to the trees.
            let points = to_points((shares[class] / commonest).ln());
            prior[class] = points.max(1 - most_points(rows.classes()));
            sizes[class] = (FULL_SCALE / classes.len() as f64 / counts[class]) as i32;
        }

        let odds = (0..=HOPELESS_POINTS).map(|points| (-(points as f64) / POINTS_PER_NAT).exp());
        Self {
            labels: rows.labels(),
            classes,
            shares,
            weights: rows
                .weights
                .map(|weight| (FULL_SCALE * weight / total) as f32),
            sizes,
            odds: odds.map(|odds| odds as f32).collect(),
            prior,
            points: vec![prior; rows.len()],
        }
    }

    pub fn scores(&self) -> usize {
        self.scored_classes().len()
    }

    /// Of two classes only the second needs a score, which is its lead.
    fn scored_classes(&self) -> &[usize] {
        match &self.classes[..] {
            [_, second] => std::slice::from_ref(second),
            all => all,
        }
    }

    fn size_of_share(&self, share: f64) -> i32 {
        ((share * FULL_SCALE) as i32).max(1)
    }

    /// For each score, under the prior.
    fn curvature_of_share(&self, share: f64) -> PerClass<f32> {
        let mut curvatures = [1.0; _];
        for (curvature, &class) in curvatures.iter_mut().zip(self.scored_classes()) {
            let chance = self.shares[class];
            *curvature += (share * FULL_SCALE * chance * (1.0 - chance)) as f32;
        }
        curvatures
    }

    /// That share of the prior's loss.
    fn gain_of_share(&self, share: f64) -> f32 {
        let chances = self.classes.iter().map(|&class| self.shares[class]);
        let entropy: f64 = chances.map(|chance| -chance * chance.ln()).sum();
        (share * FULL_SCALE * entropy) as f32
    }

    fn slopes_of_row<const LANES: usize>(&self, points: &Points, truth: usize) -> Sums<LANES> {
        let all_points = self.classes.iter().map(|&class| points[class]);
        let highest = all_points.max().unwrap_or(0);
        let odds = |class: usize| {
            let behind = usize::from(highest.abs_diff(points[class]));
            self.odds[behind.min(HOPELESS_POINTS)]
        };
        let chance_per_odds = self.classes.iter().copied().map(odds).sum::<f32>().recip();

        let weight = self.weights[truth];
        let mut sums = Sums::of_size(self.sizes[truth]);
        for (score, &class) in self.scored_classes().iter().enumerate() {
            let chance = odds(class) * chance_per_odds;
            let slope = f32::from(class == truth) - chance;
            let curvature = chance * (1.0 - chance);
            sums.set(score, (weight * slope) as i32, (weight * curvature) as i32);
        }
        sums
    }
}

impl Loss for LogLoss<'_> {
    fn prior(&self) -> Points {
        self.prior
    }

    fn limits(&self, boost: &Boost) -> Limits {
        Limits {
            min_size: self.size_of_share(boost.min_leaf),
            ridge: self.curvature_of_share(boost.ridge),
            min_gain: self.gain_of_share(boost.min_gain),
        }
    }

    fn slopes<const LANES: usize>(&mut self) -> impl Iterator<Item = Sums<LANES>> {
        let loss = &*self;
        let mut last_row = None;
        let mut slopes = Sums::ZERO;
        let rows = loss.points.iter().zip(loss.labels);
        rows.map(move |row @ (points, label)| {
            // Neighbours in time mostly reach the same leaves.
            if last_row != Some(row) {
                last_row = Some(row);
                slopes = loss.slopes_of_row(points, label.index());
            }
            slopes
        })
    }

    fn points(&self, newton_steps: impl Iterator<Item = f32>, rate: f64) -> Points {
        // Each step supposes that the other scores stay, so together they overshoot (Friedman,
        // 2001).
        let damping = match self.scores() as f64 {
            1.0 => 1.0,
            scores => (scores - 1.0) / scores,
        };
        let mut points = Points::default();
        for (&class, step) in self.scored_classes().iter().zip(newton_steps) {
            let nats = rate * damping * f64::from(step);
            points[class] = to_points(nats.clamp(-LONGEST_STEP, LONGEST_STEP));
        }
        points
    }

    fn add(&mut self, rows: &[u32], leaf: &Points) {
        for &row in rows {
            let points = &mut self.points[row as usize];
            *points = add_points(points, leaf);
        }
    }
}

fn to_points(nats: f64) -> i16 {
    (nats * POINTS_PER_NAT).round() as i16
}
