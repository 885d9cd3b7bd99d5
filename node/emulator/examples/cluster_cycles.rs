//! Cycles per sample of the 16 MHz cluster image in simavr, as CSV, beside the console's estimate
//! of a slow round. Takes the image's ELF.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use tacit_board::{Image, Session};
use tacit_learn::cluster::{ClusterOptions, Method, Stream};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

const IMAGE_HZ: f64 = 16e6;
const BOARD: BoardSpec = BoardSpec::ATMEGA328P;
const PERIOD: Duration = Duration::from_secs(30);
const CHANNELS: [&str; 3] = ["a", "b", "c"];

// Time for the node to send what a sample leads to.
const TIME_FOR_REPORT: Duration = Duration::from_millis(10);
const TIME_FOR_CENTRES: Duration = Duration::from_millis(100);

struct Case {
    name: &'static str,
    options: ClusterOptions,
    /// The first samples, which are not counted.
    warm_up: u16,
    samples: u16,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1);
    let path = path.ok_or("name the cluster image's ELF")?;
    let image = Image::load(Path::new(&path))?;

    println!(
        "method,channels,samples,median_cycles,mean_cycles,worst_cycles,estimated_round_cycles"
    );
    for case in cases() {
        print_row(&image, &case)?;
    }
    Ok(())
}

/// A summary's work falls as it ages, and a window's is steady once it is full.
fn cases() -> [Case; 3] {
    let window = ClusterOptions {
        method: Method::Window,
        window: 56,
        ..ClusterOptions::default()
    };
    let fresh_window = ClusterOptions {
        fresh: true,
        ..window.clone()
    };
    [
        Case {
            name: "window",
            options: window,
            warm_up: 60,
            samples: 210,
        },
        Case {
            name: "window fresh",
            options: fresh_window,
            warm_up: 60,
            samples: 210,
        },
        Case {
            name: "summary",
            options: ClusterOptions::default(),
            warm_up: 1_000,
            samples: 1_500,
        },
    ]
}

fn print_row(image: &Image, case: &Case) -> Result<(), Box<dyn Error>> {
    let names = CHANNELS.map(String::from);
    let mut stream = Stream::new(&case.options, &names, Length::from(PERIOD), BOARD)?;
    let mut cycles = cycles_per_sample(image, &mut stream, case)?;
    cycles.sort_by(f64::total_cmp);

    let median = cycles[cycles.len() / 2];
    let mean = cycles.iter().sum::<f64>() / cycles.len() as f64;
    let worst = cycles[cycles.len() - 1];
    // The console's estimates are for the slower boards.
    let estimate = stream.timing().round_seconds * f64::from(BOARD.clock_hz);
    println!(
        "{},{},{}-{},{median:.0},{mean:.0},{worst:.0},{estimate:.0}",
        case.name,
        CHANNELS.len(),
        case.warm_up,
        case.samples
    );
    Ok(())
}

fn cycles_per_sample(
    image: &Image,
    stream: &mut Stream,
    case: &Case,
) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut session = Session::start(image, Session::FED);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut cycles = Vec::new();
    for number in 1..=case.samples {
        let update = stream.push(&CHANNELS.map(|_| rng.f64()))?;
        if let Some(model) = update.model {
            session.upload(&model.program);
        }
        let pause = if update.moved {
            TIME_FOR_CENTRES
        } else {
            TIME_FOR_REPORT
        };

        let whole = cycles_to_feed(&mut session, number, &update.readings);
        session.listen(pause);
        // The node answers a repeated number and does nothing else, which gives the packets' cost.
        let packets = cycles_to_feed(&mut session, number, &update.readings);
        session.listen(pause);

        if number > case.warm_up {
            cycles.push(whole - packets);
        }
    }
    Ok(cycles)
}

fn cycles_to_feed(session: &mut Session, number: u16, readings: &[i16]) -> f64 {
    session.board.take_meter();
    session.feed(number, readings);
    session.board.take_meter().running().as_secs_f64() * IMAGE_HZ
}
