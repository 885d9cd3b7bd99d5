//! Cycles per sample of the cluster image in simavr, as CSV, beside the console's estimate of a slow round.
//! Takes the image's ELF.

use std::error::Error;
use std::time::Duration;

use tacit_board::{Image, Session};
use tacit_learn::cluster::{Config, Method, Stream};
use tacit_protocol::{BoardSpec, Settings};
use tacit_recording::time::Length;

const HERTZ: f64 = 16e6;

/// The console's estimates are for the slower boards.
const ESTIMATE_HERTZ: f64 = 8e6;

fn main() -> Result<(), Box<dyn Error>> {
    let image = Image::load(
        std::env::args()
            .nth(1)
            .ok_or("name the cluster image's ELF")?
            .as_ref(),
    )?;
    println!(
        "method,channels,samples,median_cycles,mean_cycles,worst_cycles,estimated_round_cycles"
    );
    let window = Config {
        method: Method::Window,
        window: 56,
        ..Config::default()
    };
    let fresh = Config {
        fresh: true,
        ..window.clone()
    };
    // A summary's work falls as it ages, and a window's is steady once it is full.
    let cases = [
        ("window", window, 60, 210),
        ("window fresh", fresh, 60, 210),
        ("summary", Config::default(), 1_000, 1_500),
    ];
    for (name, config, warm_up, samples) in cases {
        let names = ["a", "b", "c"].map(String::from);
        let mut stream = Stream::new(&config, &names, Length(30_000), BoardSpec::ATMEGA328P)?;
        let mut session = Session::start(
            &image,
            Settings {
                fed: true,
                ..Session::SETTINGS
            },
        );
        let (mut random, mut counts) = (fastrand::Rng::with_seed(1), Vec::new());
        for number in 1..=samples {
            let update = stream.push(&[0; 3].map(|_| random.f64()))?;
            if let Some(model) = update.model {
                session.upload(&model.program);
            }
            // The node answers a repeated number and does nothing else, which gives the cost of the packets.
            let [whole, packets] = [0; 2].map(|_| {
                session.board.take_meter();
                session.feed(number, &update.readings);
                let cycles = session.board.take_meter().running().as_secs_f64() * HERTZ;
                session.listen(Duration::from_millis(if update.moved { 100 } else { 10 }));
                cycles
            });
            counts.extend((number > warm_up).then_some(whole - packets));
        }
        counts.sort_by(f64::total_cmp);
        let (median, worst) = (counts[counts.len() / 2], counts[counts.len() - 1]);
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        let estimate = stream.timing().round_seconds * ESTIMATE_HERTZ;
        println!(
            "{name},{},{warm_up}-{samples},{median:.0},{mean:.0},{worst:.0},{estimate:.0}",
            names.len()
        );
    }
    Ok(())
}
