//! Choosing the longest battery life among the models that are likely to hold up best.

use tacit_learn::score::Risks;
use tacit_learn::{Kind, Scheme, cost_of_packets};

use crate::{Cost, Score, text};

/// Estimates of battery life within this ratio are taken as equal, and traffic decides.
pub(crate) const SAME_LIFE: f64 = 0.98;

/// Traffic within this ratio is taken as equal too, and F1 decides.
const SAME_TRAFFIC: f64 = 1.25;

/// A model sends far fewer packets than one that sends this many times as many.
const FAR_QUIETER: f64 = 2.0;

/// Scores are shown to three decimals. Of models that look the same, the smallest wins.
const SAME_F1: f64 = 0.000_5;

/// On the days that break the routine, a model that reads the clock may be this much less accurate
/// than the best.
const OFF_ROUTINE_TOLERANCE: f64 = 0.02;

/// A few days rank models mostly by luck, so one that leaves sensors off must prove that it can.
/// Its errors count for this share more.
const DOUBT_OF_FEWER_CHANNELS: f64 = 0.3;

/// Errors are counted from this F1 down, since the rest are mostly the labels' own.
const BEYOND_DOUBT: f64 = 0.98;

/// A few days rank models mostly by luck, and the paper's folds reward one that learns how a sensor
/// drifted. A fused LDA on few kinds of sensor has the least to overfit, so any other way must
/// remove this share of its error. So must another kind of sensor.
pub(crate) const WORTH_WITH_FEW_DAYS: f64 = 1.0 / 3.0;

/// A model is any good if it gets this share of the way from guessing to a perfect macro F1.
const LEAST_SKILL: f64 = 0.3;

#[derive(Clone, Copy)]
pub(crate) struct Contender<'a> {
    pub score: &'a Score,
    pub cost: &'a Cost,
    pub scheme: Scheme,
    pub kind: Kind,
    pub drops_channels: bool,
    /// The largest program of any fold. A study trains no final program, so its size cannot count.
    pub tested_bytes: usize,
    /// In F1, for whatever else counts against it. Only its differences mean anything.
    pub handicap: f64,
}

impl Contender<'_> {
    fn f1(&self) -> f64 {
        self.score.deciding_f1()
    }

    /// Its F1, less what it stands to lose after the days that it was tested on.
    fn lasting_f1(&self) -> f64 {
        let Some(outlook) = &self.score.outlook else {
            return self.f1() - self.handicap;
        };
        let mut doubt = doubt_of(self.kind);
        if self.drops_channels {
            doubt += DOUBT_OF_FEWER_CHANNELS;
        }
        let doubted = doubt * (BEYOND_DOUBT - self.f1()).max(0.0);
        outlook.risks.worn_f1(self.f1()) - doubted - self.handicap
    }

    fn reads_clock(&self) -> bool {
        self.score
            .features()
            .is_some_and(|features| features.reads_clock())
    }

    fn risks(&self) -> Risks {
        self.score
            .outlook
            .as_ref()
            .map(|outlook| outlook.risks)
            .unwrap_or_default()
    }

    fn off_routine_accuracy(&self) -> Option<f64> {
        Some(self.score.off_routine()?.accuracy)
    }

    fn battery_days(&self) -> f64 {
        self.cost.battery_days
    }

    /// Whether it scores higher, from clearly fewer changes.
    fn beats(&self, other: &Self) -> bool {
        self.f1() > other.f1()
            && self.cost.traffic.packets as f64 * SAME_TRAFFIC < other.cost.traffic.packets as f64
    }

    fn packets_sent(&self) -> f64 {
        self.cost.traffic.sent() as f64
    }
}

/// The share by which a kind's errors count for more. Over many rooms, the first kept most of their
/// scores on later weeks, and the last least.
fn doubt_of(kind: Kind) -> f64 {
    match kind {
        Kind::Boost | Kind::Lda | Kind::Ridge | Kind::Lasso => 0.0,
        Kind::Svm | Kind::Logistic | Kind::Forest | Kind::SvmRbf => 0.1,
        Kind::Tree | Kind::Qda | Kind::Gnb => 0.2,
    }
}

/// Adds to the handicaps of the ways to decide a zone. They differ a hundredfold in their packets,
/// so those count against the F1.
pub(crate) fn weigh_ways(contenders: &mut [Contender], has_days: bool) {
    let is_plain = |way: &Contender| way.scheme == Scheme::Fused && way.kind == Kind::Lda;
    let plain_f1 = contenders
        .iter()
        .find(|way| is_plain(way))
        .map(Contender::f1);
    let luck = plain_f1
        .filter(|_| !has_days)
        .map_or(0.0, |f1| WORTH_WITH_FEW_DAYS * (1.0 - f1));
    for way in contenders {
        way.handicap += cost_of_packets(way.cost.traffic.sent());
        if !is_plain(way) {
            way.handicap += luck;
        }
    }
}

pub(crate) enum Verdict<'a> {
    Recommended(Recommendation<'a>),
    /// Even the best model is little better than guessing.
    NoGood {
        sentence: String,
    },
}

pub(crate) struct Recommendation<'a> {
    /// Where the winner stands among the contenders.
    pub index: usize,
    winner: Contender<'a>,
    /// The one with the highest F1.
    best: Contender<'a>,
    tolerance: f64,
}

/// Judges models that tell `class_count` classes apart. `None` if there are no contenders.
pub(crate) fn recommend<'a>(
    contenders: &[Contender<'a>],
    class_count: usize,
    tolerance: f64,
) -> Option<Verdict<'a>> {
    let best = *contenders.iter().max_by(|a, b| a.f1().total_cmp(&b.f1()))?;
    let best_f1 = best.f1();
    if !is_any_good(best_f1, class_count) {
        let guessing = 1.0 / class_count as f64;
        let sentence = format!(
            "No model is any good: the best macro F1 is {best_f1:.3}, where guessing gives about \
             {guessing:.2}. Check the labels and their times, or try other sensors or places."
        );
        return Some(Verdict::NoGood { sentence });
    }

    let index = winner_index(contenders, tolerance)?;
    Some(Verdict::Recommended(Recommendation {
        index,
        winner: contenders[index],
        best,
        tolerance,
    }))
}

pub(crate) fn is_any_good(f1: f64, class_count: usize) -> bool {
    let guessing = 1.0 / class_count as f64;
    f1 >= guessing + LEAST_SKILL * (1.0 - guessing)
}

/// Keeps those that last about the longest, and of those the ones that send about the least.
pub(crate) fn keep_cheapest<'a>(remaining: &mut Vec<usize>, cost: impl Fn(usize) -> &'a Cost) {
    let battery_days = |&index: &usize| cost(index).battery_days;
    let longest_life = remaining.iter().map(battery_days).fold(0.0, f64::max);
    remaining.retain(|index| battery_days(index) >= longest_life * SAME_LIFE);

    let packets = |&index: &usize| cost(index).traffic.sent() as f64;
    let fewest_packets = remaining.iter().map(packets).fold(f64::MAX, f64::min);
    remaining.retain(|index| packets(index) <= fewest_packets * SAME_TRAFFIC);
}

/// Narrows the contenders down, one rule at a time. `None` if there are none.
pub(crate) fn winner_index(contenders: &[Contender], tolerance: f64) -> Option<usize> {
    let f1 = |&index: &usize| contenders[index].lasting_f1();

    let mut remaining: Vec<usize> = (0..contenders.len()).collect();
    drop_holiday_fillers(&mut remaining, contenders);

    let best_f1 = remaining.iter().map(f1).reduce(f64::max)?;
    remaining.retain(|index| f1(index) >= best_f1 - tolerance);

    drop_routine_followers(&mut remaining, contenders);
    keep_cheapest(&mut remaining, |index| contenders[index].cost);

    drop_beaten(&mut remaining, contenders);

    let highest_f1 = remaining.iter().map(f1).reduce(f64::max)?;
    remaining.retain(|index| f1(index) >= highest_f1 - SAME_F1);

    remaining
        .into_iter()
        .min_by_key(|&index| contenders[index].tested_bytes)
}

/// Drops those whose clock would fill a holiday, unless that leaves none.
fn drop_holiday_fillers(remaining: &mut Vec<usize>, contenders: &[Contender]) {
    let filled = |&index: &usize| contenders[index].risks().filled_on_holiday;
    let Some(least_filled) = remaining.iter().map(filled).reduce(f64::min) else {
        return;
    };
    let is_safe = |&index: &usize| {
        let contender = &contenders[index];
        !contender.reads_clock() || contender.risks().allow_the_clock(least_filled)
    };
    if remaining.iter().any(is_safe) {
        remaining.retain(is_safe);
    }
}

/// Drops those that read the clock and fall behind on the days that break the routine.
fn drop_routine_followers(remaining: &mut Vec<usize>, contenders: &[Contender]) {
    let accuracy = |&index: &usize| contenders[index].off_routine_accuracy();
    if let Some(best) = remaining.iter().filter_map(accuracy).reduce(f64::max) {
        let keeps_up = |index: &usize| accuracy(index) >= Some(best - OFF_ROUTINE_TOLERANCE);
        remaining.retain(|index| !contenders[*index].reads_clock() || keeps_up(index));
    }
}

fn drop_beaten(remaining: &mut Vec<usize>, contenders: &[Contender]) {
    let rivals = Vec::from_iter(remaining.iter().map(|&index| &contenders[index]));
    remaining.retain(|&index| !rivals.iter().any(|rival| rival.beats(&contenders[index])));
}

impl Recommendation<'_> {
    /// How far the winner's F1 lies below the best, if that shows in three decimals.
    pub fn f1_given_up(&self) -> Option<f64> {
        let shortfall = self.best.f1() - self.winner.f1();
        (shortfall > SAME_F1).then_some(shortfall)
    }

    /// Why the winner won, as the end of a sentence. `streaming` is the cost to compare with.
    pub fn reason(&self, streaming: Option<&Cost>) -> String {
        let folds = self.winner.score.deciding_test();
        let rank = match self.f1_given_up() {
            Some(shortfall) if shortfall > self.tolerance => {
                let is_quieter =
                    self.best.packets_sent() > FAR_QUIETER * self.winner.packets_sent();
                let merit = if is_quieter {
                    "far quieter"
                } else {
                    "likelier to last"
                };
                format!("below the best ({:.3}) but {merit}", self.best.f1())
            }
            Some(_) => format!(
                "within {} of the best ({:.3})",
                self.tolerance,
                self.best.f1()
            ),
            None => "as good as any".to_owned(),
        };
        let gain = match streaming {
            Some(streaming) => {
                let ratio = self.winner.battery_days() / streaming.battery_days;
                format!(", {ratio:.1} times that of streaming")
            }
            None => String::new(),
        };
        format!(
            "its F1 {folds} is {:.3}, {rank}, and its estimated battery life is {}{gain}.",
            self.winner.f1(),
            text::battery_life(self.winner.battery_days()),
        )
    }
}
