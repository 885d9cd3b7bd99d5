//! Reads a file several times, and prints its rows, the sum of its readings and the best time in
//! seconds.

use std::error::Error;
use std::time::{Duration, Instant};

use tacit_recording::{ReadOptions, Recording, read};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, repeats] = &arguments[..] else {
        return Err("usage: timed_read FILE REPEATS".into());
    };

    let mut best = Duration::MAX;
    let mut summary = String::new();
    for _ in 0..repeats.parse()? {
        let start = Instant::now();
        let (recording, _) = read(&[path], &ReadOptions::default())?;
        best = best.min(start.elapsed());
        summary = rows_and_sum(&recording);
    }
    println!("{summary} {}", best.as_secs_f64());
    Ok(())
}

fn rows_and_sum(recording: &Recording) -> String {
    let rows: usize = recording.nodes.iter().map(|node| node.times.len()).sum();
    let channels = recording.nodes.iter().flat_map(|node| &node.channels);
    let sum: f64 = channels.flat_map(|channel| &channel.values).sum();
    format!("{rows} {sum}")
}
