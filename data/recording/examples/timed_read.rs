//! Reads a file several times, and prints its rows, the sum of its readings and the best time in seconds.

use std::time::Instant;

use tacit_recording::{ReadOptions, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, repeats] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: timed_read FILE REPEATS".into());
    };
    let (mut best, mut rows, mut sum) = (f64::INFINITY, 0, 0.0);
    for _ in 0..repeats.parse()? {
        let start = Instant::now();
        let (recording, _) = read(&[path], &ReadOptions::default())?;
        best = best.min(start.elapsed().as_secs_f64());
        rows = recording.nodes.iter().map(|node| node.times.len()).sum();
        sum = recording
            .nodes
            .iter()
            .flat_map(|node| &node.channels)
            .flat_map(|channel| &channel.values)
            .sum();
    }
    println!("{rows} {sum} {best}");
    Ok(())
}
