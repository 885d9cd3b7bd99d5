//! What `settled` promises against `on-change`.

use tacit_learn::folds::Folds;

use crate::comparison::{KINDS, Outcome, both_schemes};
use crate::recordings::{Recordings, Task, columns};
use crate::simulated;

#[derive(Debug)]
struct Summary {
    times_fewer: f64,
    f1_gain: f64,
    least_gain_of_a_best_f1: f64,
    missed: [usize; 2],
}

fn compare(tasks: &[Task]) -> Summary {
    let run = |(_, dataset): &Task| {
        KINDS.map(|kind| both_schemes(dataset, &Folds::paper(dataset).unwrap(), kind))
    };
    let by_task: Vec<_> = tasks.iter().map(run).collect();
    let all = by_task.as_flattened();
    let mean =
        |value: fn(&[Outcome; 2]) -> f64| all.iter().map(value).sum::<f64>() / all.len() as f64;
    let best = |task: &[[Outcome; 2]], scheme: usize| {
        task.iter().map(|it| it[scheme].f1).fold(0.0, f64::max)
    };
    Summary {
        times_fewer: mean(|[plain, settled]| (plain.packets as f64 / settled.packets as f64).ln())
            .exp(),
        f1_gain: mean(|[plain, settled]| settled.f1 - plain.f1),
        least_gain_of_a_best_f1: by_task
            .iter()
            .map(|it| best(it, 1) - best(it, 0))
            .fold(1.0, f64::min),
        missed: [0, 1].map(|scheme| all.iter().map(|it| it[scheme].missed).sum()),
    }
}

fn assert_fewer_packets_and_a_better_f1(summary: &Summary, times_fewer: f64, f1_gain: f64) {
    assert!(summary.times_fewer >= times_fewer, "{summary:?}");
    assert!(summary.f1_gain >= f1_gain, "{summary:?}");
    assert!(summary.least_gain_of_a_best_f1 >= -0.005, "{summary:?}");
}

#[test]
fn the_reference_tasks_take_a_quarter_of_the_packets_and_miss_no_more_events() {
    let Some(recordings) = Recordings::read() else {
        return;
    };
    let summary = compare(&recordings.reference());
    assert_fewer_packets_and_a_better_f1(&summary, 4.0, 0.01);
    assert!(summary.missed[1] <= summary.missed[0], "{summary:?}");
}

#[test]
fn other_channels_and_periods_gain_too() {
    let Some(recordings) = Recordings::read() else {
        return;
    };
    assert_fewer_packets_and_a_better_f1(&compare(&recordings.others()), 3.0, 0.01);
}

#[test]
fn simulated_offices_gain_at_any_period() {
    for (period, days, times_fewer) in [(4, 2, 10.0), (60, 6, 2.0), (300, 20, 1.0)] {
        let dataset = columns(
            &simulated::office(7, period, days, 1),
            &["temperature", "light", "sound"],
        );
        assert_fewer_packets_and_a_better_f1(
            &compare(&[(String::new(), dataset)]),
            times_fewer,
            0.0,
        );
    }
}
