//! What `settled` promises against `on-change`, on the paper's folds.

use tacit_learn::folds::Folds;

use crate::comparison::{Comparison, KINDS};
use crate::simulated;
use crate::tasks::{Task, other_tasks, reference_tasks, with_channels};

/// Over all tasks and kinds.
#[derive(Debug, Default)]
struct Summary {
    /// A geometric mean.
    times_fewer_packets: f64,
    mean_f1_gain: f64,
    /// The most that any task's best F1 falls by.
    worst_loss_of_best_f1: f64,
    missed_on_change: usize,
    missed_settled: usize,
}

impl Summary {
    fn of(tasks: &[Task]) -> Self {
        let count = (tasks.len() * KINDS.len()) as f64;
        let mut summary = Self {
            times_fewer_packets: 1.0,
            ..Self::default()
        };
        for Task { dataset, .. } in tasks {
            let folds = Folds::paper(dataset).unwrap();
            let mut best_on_change = 0.0_f64;
            let mut best_settled = 0.0_f64;
            for kind in KINDS {
                let Comparison { on_change, settled } = Comparison::of(dataset, &folds, kind);
                let times_fewer = on_change.packets as f64 / settled.packets as f64;
                summary.times_fewer_packets *= times_fewer.powf(1.0 / count);
                summary.mean_f1_gain += (settled.f1 - on_change.f1) / count;
                summary.missed_on_change += on_change.missed;
                summary.missed_settled += settled.missed;
                best_on_change = best_on_change.max(on_change.f1);
                best_settled = best_settled.max(settled.f1);
            }
            let loss = best_on_change - best_settled;
            summary.worst_loss_of_best_f1 = summary.worst_loss_of_best_f1.max(loss);
        }
        summary
    }

    fn assert_gains(&self, times_fewer_packets: f64, mean_f1_gain: f64) {
        assert!(self.times_fewer_packets >= times_fewer_packets, "{self:?}");
        assert!(self.mean_f1_gain >= mean_f1_gain, "{self:?}");
        assert!(self.worst_loss_of_best_f1 <= 0.005, "{self:?}");
    }
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_reference_tasks_take_a_quarter_of_the_packets_and_miss_no_more_events() {
    let summary = Summary::of(&reference_tasks());
    summary.assert_gains(4.0, 0.01);
    assert!(
        summary.missed_settled <= summary.missed_on_change,
        "{summary:?}"
    );
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn other_channels_and_periods_gain_too() {
    Summary::of(&other_tasks()).assert_gains(3.0, 0.01);
}

#[test]
fn simulated_offices_gain_at_any_period() {
    for (period_seconds, days, times_fewer) in [(4, 2, 10.0), (60, 6, 2.0), (300, 20, 1.0)] {
        let office = simulated::office(7, period_seconds, days, 1);
        let dataset = with_channels(&office, &["temperature", "light", "sound"]);
        Summary::of(&[Task::new("office", dataset)]).assert_gains(times_fewer, 0.0);
    }
}
