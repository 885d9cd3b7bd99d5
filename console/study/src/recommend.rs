//! Choosing the longest battery life within a tolerance of the best F1.

use crate::{Cost, Score, text};

/// Estimates of battery life within this ratio are taken as equal, and traffic decides between them.
const SAME_LIFE: f64 = 0.98;

/// Traffic within this ratio is taken as equal too, and F1 decides.
const SAME_TRAFFIC: f64 = 1.25;

/// Scores are shown to three decimals. Of models that look the same, the smallest wins.
pub(crate) const SAME_F1: f64 = 0.000_5;

/// A model is any good if it gets this share of the way from guessing to a perfect macro F1.
const LEAST_SKILL: f64 = 0.3;

pub(crate) struct Choice {
    pub chosen: usize,
    pub best_f1: f64,
}

pub(crate) fn choose(options: &[(&Score, &Cost)], tolerance: f64) -> Option<Choice> {
    let f1 = |at: usize| options[at].0.deciding_f1();
    let days = |at: usize| options[at].1.battery_days;
    let best_f1 = (0..options.len()).map(f1).reduce(f64::max)?;
    let good = || (0..options.len()).filter(|&at| f1(at) >= best_f1 - tolerance);
    let longest = good().map(days).reduce(f64::max)?;
    let lasting = || good().filter(|&at| days(at) >= longest * SAME_LIFE);
    let sent = |at: usize| options[at].1.traffic.sent() as f64;
    let fewest = lasting().map(sent).reduce(f64::min)?;
    let quiet = || lasting().filter(|&at| sent(at) <= fewest * SAME_TRAFFIC);
    let highest = quiet().map(f1).reduce(f64::max)?;
    let chosen = quiet()
        .filter(|&at| f1(at) >= highest - SAME_F1)
        .min_by_key(|&at| options[at].1.model_bytes)?;
    Some(Choice { chosen, best_f1 })
}

impl Choice {
    /// A sentence, if even the best model is little better than guessing among `classes`.
    pub fn no_good(&self, classes: usize) -> Option<String> {
        let guessing = 1.0 / classes as f64;
        (self.best_f1 < guessing + LEAST_SKILL * (1.0 - guessing)).then(|| {
            format!(
                "No model is any good: the best macro F1 is {:.3}, where guessing gives about {guessing:.2}. Check \
                 the labels and their times, or try other sensors or places.",
                self.best_f1
            )
        })
    }

    /// Why the chosen one, which has this `score` and `cost`, was chosen.
    pub fn reason(
        &self,
        score: &Score,
        cost: &Cost,
        streaming: Option<&Cost>,
        tolerance: f64,
    ) -> String {
        let f1 = score.deciding_f1();
        let folds = if score.macro_f1_by_day.is_some() {
            "on days left out"
        } else {
            "on the paper's folds"
        };
        let rank = match self.best_f1 - f1 > SAME_F1 {
            true => format!("within {tolerance} of the best ({:.3})", self.best_f1),
            false => "as good as any".to_owned(),
        };
        let gain = streaming.map(|streaming| {
            format!(
                ", {:.1} times that of streaming",
                cost.battery_days / streaming.battery_days
            )
        });
        format!(
            "its F1 {folds} is {f1:.3}, {rank}, and its estimated battery life is {}{}.",
            text::life(cost.battery_days),
            gain.unwrap_or_default()
        )
    }
}
