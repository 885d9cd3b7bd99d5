//! Trains models, runs them on a simulated ATmega328P and prints their cycles as CSV. Part of
//! `scripts/benchmarks/avr`.
//!
//! Arguments: the flat image of `scripts/benchmarks/avr/image`, and `tasks`, `dimensions` or
//! `check`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/models/cases.rs"]
mod cases;
#[path = "../tests/support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use cases::{Case, PATIENT_RULE, corners, node_labels};
use support::public_office_files;
use tacit_learn::quantise::{as_part, parse};
use tacit_learn::{Kind, Recipe, Scheme, train};
use tacit_node::settle::{MARGIN_UNIT, Rule};
use tacit_protocol::program::{self, HEADER_BYTES};
use tacit_protocol::{BoardSpec, Label, MAX_CHANNELS};

/// Where the image looks for its job, and the largest body that it holds.
const JOB_ADDRESS: usize = 0x4000;
const IMAGE_CAPACITY: usize = 1_100;

/// A job whose program is empty checks the assembly against the portable arithmetic.
const ARITHMETIC_JOB: [u8; 2] = [0, 0];
const ERASED_FLASH: u8 = 0xFF;

/// A figure is the mean over this many evenly spaced rows.
const ROWS: usize = 100;

const COLUMNS: &str = "task,model,cycles,worst_cycles,features,bytes,fits";

/// In the order of the table's rows.
const KINDS: [Kind; 8] = [
    Kind::Lda,
    Kind::Svm,
    Kind::Qda,
    Kind::Gnb,
    Kind::Tree,
    Kind::Forest,
    Kind::Boost,
    Kind::Logistic,
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [image, table] = &arguments[..] else {
        panic!("expected an image and a table's name")
    };
    let chip = Chip {
        image: std::fs::read(image).expect("the image"),
    };
    match table.as_str() {
        "tasks" => tasks(&chip),
        "dimensions" => dimensions(&chip),
        "check" => check(&chip),
        _ => panic!("the tables are tasks, dimensions and check"),
    }
}

/// The peers' tasks, and then the whole step of the `settled` programs that `tacit train` makes for
/// them, of one with more and more traces, and of parts.
fn tasks(chip: &Chip) {
    let mut office = Case::of("office", public_office_files(&["datatraining.txt"]));
    office.channels.truncate(3);
    let tasks = [("office", office), ("room", Case::room().binary())];

    println!("{COLUMNS}");
    for (task, case) in &tasks {
        for kind in KINDS {
            chip.print_row(task, case, kind, &case.train(kind).program);
        }
    }
    for (task, case) in &tasks {
        for kind in KINDS {
            let model = train(&case.dataset(), &Recipe::new(kind, Scheme::Settled)).unwrap();
            chip.print_row(&format!("{task}-settled"), case, kind, &model.program);
        }
    }
    let (_, office) = &tasks[0];
    for traces in [0, 1, 2, 3, 6] {
        let mut case = office.with_memory();
        case.traces.truncate(traces);
        let trained = case.train_with(Kind::Lda, &PATIENT_RULE, |_| true);
        chip.print_row("office-traces", &case, Kind::Lda, &trained.program);
    }
    for (task, case) in &tasks {
        for kind in [Kind::Logistic, Kind::Boost] {
            let rule = Rule::dead_band(MARGIN_UNIT as u16, 0);
            let part = as_part(&case.train(kind).program, &rule).unwrap();
            chip.print_row(&format!("{task}-part"), case, kind, &part);
        }
    }
}

/// The first channels of the room. Features past sixteen are averages, whose upkeep is counted.
fn dimensions(chip: &Chip) {
    let room = Case::room().binary();
    println!("{COLUMNS}");
    for features in [1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 17, 18, 24, 32, 48] {
        let mut case = room.with_memory();
        case.channels.truncate(features);
        case.traces.truncate(features.saturating_sub(MAX_CHANNELS));
        for kind in [Kind::Lda, Kind::Svm, Kind::Qda, Kind::Gnb] {
            chip.print_row("dimensions", &case, kind, &case.train(kind).program);
        }
    }
}

/// Needs no recording. Panics if the chip's arithmetic or any label is not the host's.
fn check(chip: &Chip) {
    let [(trials, faults)] = chip.run(&ARITHMETIC_JOB)[..] else {
        panic!("the check of the arithmetic did not end")
    };
    assert!(trials > 0, "the assembly was not tried");
    assert_eq!(faults, 0, "faults in {trials} trials of the assembly");

    for case in [
        Case::simulated(2, 3, 600),
        Case::simulated(4, 2, 600),
        Case::simulated(2, 2, 600).with_switch(),
    ] {
        let rows = [spaced_rows(&case), corners(&case.readings(0))].concat();
        let with_memory = case.with_memory();
        for (case, rule) in [
            (&with_memory, PATIENT_RULE),
            (&case, PATIENT_RULE),
            (&case, Rule::ON_CHANGE),
        ] {
            for kind in KINDS {
                let trained = case.train_with(kind, &rule, |row| row < 160);
                chip.checked_cycles(&trained.program, &rows);
            }
        }
    }
    println!(
        "The assembly passed {trials} trials, and every kind of model gave the host's labels."
    );
}

fn spaced_rows(case: &Case) -> Vec<Vec<i16>> {
    (0..ROWS)
        .map(|row| case.readings(row * (case.rows() - 1) / (ROWS - 1)))
        .collect()
}

struct Chip {
    image: Vec<u8>,
}

impl Chip {
    fn print_row(&self, task: &str, case: &Case, kind: Kind, program: &[u8]) {
        let features = parse(program).unwrap().features();
        let bytes = program.len();
        if bytes > HEADER_BYTES + IMAGE_CAPACITY {
            println!("{task},{kind},,,{features},{bytes},nothing");
            return;
        }

        let cycles = self.checked_cycles(program, &spaced_rows(case));
        let mean = f64::from(cycles.iter().sum::<u32>()) / ROWS as f64;
        let worst = cycles.iter().max().unwrap();
        let fits = if bytes <= BoardSpec::ATMEGA328P.program_bytes {
            "eeprom"
        } else {
            "ram only"
        };
        println!("{task},{kind},{mean:.0},{worst},{features},{bytes},{fits}");
    }

    /// The cycles of each row. Panics unless its label is the host's.
    fn checked_cycles(&self, program: &[u8], rows: &[Vec<i16>]) -> Vec<u32> {
        let (kind, body) = program::split(program).unwrap();
        let mut job = Vec::new();
        job.extend((body.len() as u16).to_le_bytes());
        job.push(kind as u8);
        job.extend(body);
        job.extend((rows.len() as u16).to_le_bytes());
        for reading in rows.iter().flatten() {
            job.extend(reading.to_le_bytes());
        }

        let (cycles, labels): (Vec<_>, Vec<_>) = self
            .run(&job)
            .into_iter()
            .map(|(cycles, label)| (cycles, Label(label.try_into().unwrap())))
            .unzip();
        assert_eq!(
            labels,
            node_labels(program, rows),
            "the chip's labels and the host's, for {}",
            hex::encode(program)
        );
        cycles
    }

    /// The pairs of numbers that the image prints, each after an `@`.
    fn run(&self, job: &[u8]) -> Vec<(u32, u32)> {
        assert!(
            self.image.len() <= JOB_ADDRESS,
            "the image has grown into its job"
        );
        let mut flash = self.image.clone();
        flash.resize(JOB_ADDRESS, ERASED_FLASH);
        flash.extend(job);

        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("flash.bin"), flash).unwrap();
        run_tool(
            folder,
            "avr-objcopy",
            "-I binary -O ihex flash.bin flash.hex",
        );
        let printed = run_tool(
            folder,
            "timeout",
            "120 simavr -m atmega328p -f 16000000 flash.hex",
        );
        printed.split('@').skip(1).filter_map(hex_pair).collect()
    }
}

/// All that it prints.
fn run_tool(folder: &Path, name: &str, arguments: &str) -> String {
    let output = Command::new(name)
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .expect(name);
    assert!(output.status.success(), "{name}: {output:?}");
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

fn hex_pair(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|letter: char| !letter.is_ascii_hexdigit());
    let first = u32::from_str_radix(numbers.next()?, 16).ok()?;
    let second = u32::from_str_radix(numbers.next()?, 16).ok()?;
    Some((first, second))
}
