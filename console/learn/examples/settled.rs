//! Prints both schemes' results as CSV, for `scripts/bench settled`.

#[path = "../tests/training/comparison.rs"]
mod comparison;
#[path = "../tests/training/simulated.rs"]
mod simulated;
#[path = "../tests/support/mod.rs"]
mod support;
#[path = "../tests/training/tasks.rs"]
mod tasks;

use comparison::{Comparison, KINDS, Outcome};
use tacit_learn::folds::Folds;
use tacit_recording::Dataset;
use tasks::{Task, other_tasks, reference_tasks, with_channels};

fn main() {
    println!("group,task,model,on_change_packets,on_change_f1,on_change_missed,packets,f1,missed");
    if std::env::var_os("TACIT_DATA").is_some() {
        let reference = reference_tasks();
        print_group("reference", &reference, Folds::paper);
        print_group("reference-by-day", &reference, Folds::by_day);
        print_group("other-channels", &other_tasks(), Folds::paper);
    } else {
        eprintln!("skipped: TACIT_DATA does not name the folder of public recordings");
    }
    print_group("simulated", &simulated_tasks(), Folds::paper);
}

fn simulated_tasks() -> Vec<Task> {
    let mut tasks = Vec::new();
    for (seed, period, days) in [(1, 4, 4), (2, 60, 10), (3, 300, 30)] {
        let alone = simulated::office(seed, period, days, 1);
        let light = with_channels(&alone, &["temperature", "light"]);
        let sound = with_channels(&alone, &["temperature", "sound"]);
        let shared = simulated::office(seed, period, days, 3);
        tasks.push(Task::new(&format!("light-{period}s"), light));
        tasks.push(Task::new(&format!("sound-{period}s"), sound));
        tasks.push(Task::new(&format!("count-{period}s"), shared));
    }
    tasks
}

fn print_group(group: &str, tasks: &[Task], make_folds: fn(&Dataset) -> Option<Folds>) {
    for Task { name, dataset } in tasks {
        let folds = make_folds(dataset).expect("every task has many days");
        for kind in KINDS {
            let Comparison { on_change, settled } = Comparison::of(dataset, &folds, kind);
            println!(
                "{group},{name},{kind},{},{}",
                cells(on_change),
                cells(settled)
            );
        }
    }
}

fn cells(outcome: Outcome) -> String {
    format!("{},{:.6},{}", outcome.packets, outcome.f1, outcome.missed)
}
