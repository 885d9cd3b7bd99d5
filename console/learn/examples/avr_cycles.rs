//! Trains models, runs them on a simulated ATmega328P and prints their cycles as CSV. Part of `scripts/benchmarks/avr`.
//!
//! Arguments: the flat image of `scripts/benchmarks/avr/image`, and `tasks`, `dimensions` or `check`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/models/cases.rs"]
mod cases;

use std::process::Command;

use cases::{Case, recorded, simulated};
use tacit_learn::quantise::parse;
use tacit_learn::{Kind, Recipe, Scheme, train};
use tacit_node::settle::Rule;
use tacit_protocol::program::HEADER_BYTES;
use tacit_protocol::{BoardSpec, MAX_CHANNELS};

/// Where the image looks for its job, and the largest body that it holds.
const JOB_ADDRESS: usize = 0x4000;
const IMAGE_CAPACITY: usize = 1_100;

/// A figure is the mean over this many evenly spaced rows.
const ROWS: usize = 100;

const COLUMNS: &str = "task,model,cycles,worst_cycles,features,bytes,fits";

const KINDS: [Kind; 7] = [
    Kind::Lda,
    Kind::Svm,
    Kind::Qda,
    Kind::Gnb,
    Kind::Tree,
    Kind::Forest,
    Kind::Logistic,
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [image, dataset] = &arguments[..] else {
        panic!("expected an image and a table's name")
    };
    let chip = Chip {
        image: std::fs::read(image).expect("the image"),
    };
    match dataset.as_str() {
        "tasks" => tasks(&chip),
        "dimensions" => dimensions(&chip),
        "check" => check(&chip),
        _ => panic!("the tables are tasks, dimensions and check"),
    }
}

fn room() -> Case {
    recorded(
        "room",
        &["Occupancy_Estimation.csv"],
        "Room_Occupancy_Count",
    )
    .expect("the recordings")
    .binary()
}

/// The peers' tasks, and then the whole step of the `settled` programs that `tacit train` makes for them.
fn tasks(chip: &Chip) {
    let mut office =
        recorded("office", &["datatraining.txt"], "Occupancy").expect("the recordings");
    office.channels.truncate(3);
    let tasks = [("office", office), ("room", room())];
    println!("{COLUMNS}");
    for ((task, case), kind) in tasks.iter().flat_map(|task| KINDS.map(|kind| (task, kind))) {
        chip.print_row(
            task,
            case,
            kind,
            &case.train(kind, &Rule::ON_CHANGE, |_| true).1,
        );
    }
    for ((task, case), kind) in tasks.iter().flat_map(|task| KINDS.map(|kind| (task, kind))) {
        let recipe = Recipe {
            kind,
            scheme: Scheme::Settled,
            max_bytes: BoardSpec::ATMEGA328P.program_bytes,
            max_delay: None,
            tune: false,
        };
        chip.print_row(
            &format!("{task}-settled"),
            case,
            kind,
            &train(&case.dataset(), &recipe).unwrap().program,
        );
    }
}

/// The first channels of the room. Features past sixteen are averages, whose upkeep is counted.
fn dimensions(chip: &Chip) {
    let room = room();
    println!("{COLUMNS}");
    for features in [1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 17, 18, 24, 32, 48] {
        let mut case = room.remembering();
        case.channels.truncate(features);
        case.traces.truncate(features.saturating_sub(MAX_CHANNELS));
        for kind in [Kind::Lda, Kind::Svm, Kind::Qda, Kind::Gnb] {
            chip.print_row(
                "dimensions",
                &case,
                kind,
                &case.train(kind, &Rule::ON_CHANGE, |_| true).1,
            );
        }
    }
}

/// Needs no recording. Panics if the chip's arithmetic or any label is not the host's.
fn check(chip: &Chip) {
    let [(trials, faults)] = chip.run(&[0, 0])[..] else {
        panic!("the check of the arithmetic did not end")
    };
    assert!(
        trials > 0 && faults == 0,
        "{faults} faults in {trials} trials of the assembly"
    );
    for case in [
        simulated(2, 3, 600),
        simulated(4, 2, 600),
        simulated(2, 2, 600).with_switch(),
    ] {
        for (case, rule) in [
            (case.remembering(), cases::patient_rule()),
            (case, Rule::ON_CHANGE),
        ] {
            for kind in KINDS {
                let (_, program) = case.train(kind, &rule, |row| row < 160);
                chip.cycles(
                    &program,
                    &[spaced(&case), cases::corners(&case.readings(0))].concat(),
                );
            }
        }
    }
    println!(
        "The assembly passed {trials} trials, and every kind of model gave the host's labels."
    );
}

fn spaced(case: &Case) -> Vec<Vec<i16>> {
    (0..ROWS)
        .map(|row| case.readings(row * (case.labels.len() - 1) / (ROWS - 1)))
        .collect()
}

struct Chip {
    image: Vec<u8>,
}

impl Chip {
    fn print_row(&self, task: &str, case: &Case, kind: Kind, program: &[u8]) {
        let (features, bytes) = (parse(program).unwrap().features(), program.len());
        if bytes > HEADER_BYTES + IMAGE_CAPACITY {
            return println!("{task},{kind},,,{features},{bytes},nothing");
        }
        let cycles = self.cycles(program, &spaced(case));
        let (mean, worst) = (
            f64::from(cycles.iter().sum::<u32>()) / ROWS as f64,
            cycles.iter().max().unwrap(),
        );
        let place = if bytes <= BoardSpec::ATMEGA328P.program_bytes {
            "eeprom"
        } else {
            "ram only"
        };
        println!("{task},{kind},{mean:.0},{worst},{features},{bytes},{place}");
    }

    fn cycles(&self, program: &[u8], rows: &[Vec<i16>]) -> Vec<u32> {
        let body = &program[HEADER_BYTES..];
        let readings: Vec<u8> = rows
            .iter()
            .flatten()
            .flat_map(|reading| reading.to_le_bytes())
            .collect();
        let job = [
            &(body.len() as u16).to_le_bytes(),
            body,
            &(rows.len() as u16).to_le_bytes(),
            &readings,
        ]
        .concat();
        let (cycles, labels): (Vec<u32>, Vec<u32>) = self.run(&job).into_iter().unzip();
        let mut host = crate::cases::host(program);
        let expected: Vec<u32> = rows
            .iter()
            .map(|row| host.step_on_time(row).answer.label.0.into())
            .collect();
        assert_eq!(
            labels,
            expected,
            "the chip's labels and the host's, for {}",
            hex::encode(program)
        );
        cycles
    }

    /// The pairs of numbers that the image prints.
    fn run(&self, job: &[u8]) -> Vec<(u32, u32)> {
        assert!(
            self.image.len() <= JOB_ADDRESS,
            "the image has grown into its job"
        );
        let mut flash = self.image.clone();
        flash.resize(JOB_ADDRESS, 0xFF);
        flash.extend(job);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("flash.bin"), flash).unwrap();
        let tool = |name: &str, arguments: &str| {
            let output = Command::new(name)
                .args(arguments.split(' '))
                .current_dir(&folder)
                .output()
                .expect(name);
            assert!(output.status.success(), "{name}: {output:?}");
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
        };
        tool("avr-objcopy", "-I binary -O ihex flash.bin flash.hex");
        let printed = tool("timeout", "120 simavr -m atmega328p -f 16000000 flash.hex");
        let pair = |text: &str| {
            let mut numbers = text
                .split(|letter: char| !letter.is_ascii_hexdigit())
                .map(|digits| u32::from_str_radix(digits, 16));
            Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
        };
        printed.split('@').skip(1).filter_map(pair).collect()
    }
}
