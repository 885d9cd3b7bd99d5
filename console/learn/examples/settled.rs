//! Prints both schemes' results as CSV, for `scripts/bench settled`.

#[path = "../tests/training/comparison.rs"]
mod comparison;
#[path = "../tests/training/recordings.rs"]
mod recordings;
#[path = "../tests/training/simulated.rs"]
mod simulated;

use comparison::{KINDS, both_schemes};
use recordings::{Recordings, Task, columns};
use tacit_learn::folds::Folds;

fn simulations() -> Vec<Task> {
    let mut tasks = Vec::new();
    for (seed, period, days) in [(1, 4, 4), (2, 60, 10), (3, 300, 30)] {
        let (alone, shared) = (
            simulated::office(seed, period, days, 1),
            simulated::office(seed, period, days, 3),
        );
        tasks.extend([
            (
                format!("light-{period}s"),
                columns(&alone, &["temperature", "light"]),
            ),
            (
                format!("sound-{period}s"),
                columns(&alone, &["temperature", "sound"]),
            ),
            (format!("count-{period}s"), shared),
        ]);
    }
    tasks
}

fn main() {
    let mut groups = Vec::new();
    if let Some(recordings) = Recordings::read() {
        groups.extend([
            (
                "reference",
                recordings.reference(),
                Folds::paper as fn(&_) -> _,
            ),
            ("reference-by-day", recordings.reference(), Folds::by_day),
            ("other-channels", recordings.others(), Folds::paper),
        ]);
    }
    groups.push(("simulated", simulations(), Folds::paper));
    println!("group,task,model,on_change_packets,on_change_f1,on_change_missed,packets,f1,missed");
    for (group, tasks, folds) in groups {
        for ((task, dataset), kind) in tasks.iter().flat_map(|task| KINDS.map(|kind| (task, kind)))
        {
            let outcomes = both_schemes(
                dataset,
                &folds(dataset).expect("every task has many days"),
                kind,
            );
            let [plain, settled] =
                outcomes.map(|it| format!("{},{:.6},{}", it.packets, it.f1, it.missed));
            println!("{group},{task},{kind},{plain},{settled}");
        }
    }
}
