//! Tacit's side of `scripts/bench cluster`. Each task prints CSV.
//!
//! - `centres FILE METHOD [HALF_LIFE_ROWS]`: the CPU seconds taken and the bytes of state, then the final centres.
//! - `memory`: the peak memory of this process as a stream grows to ten million points.
//! - `naming FOLDER`: F1 on the office recording from naming five clusters, and from labelling everything.

use std::error::Error;
use std::path::Path;

use tacit_learn::cluster::{Clustering, Config, Forgetting, Stream};
use tacit_learn::score::Confusion;
use tacit_learn::{Kind, Rows, fit};
use tacit_protocol::{BoardSpec, Label};
use tacit_recording::time::Length;
use tacit_recording::{Dataset, ReadOptions, ZoneLog, read};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The kernel counts CPU time in ticks of a few milliseconds, so several runs are timed together.
const RUNS: u32 = 5;

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["centres", file, method] => centres(file, method, None),
        ["centres", file, method, rows] => centres(file, method, Some(rows.parse()?)),
        ["memory"] => memory(),
        ["naming", folder] => naming(folder.as_ref()),
        _ => Err("choose centres FILE METHOD [HALF_LIFE_ROWS], memory, or naming FOLDER".into()),
    }
}

fn cpu_seconds() -> Outcome<f64> {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(counts
        .split(' ')
        .next()
        .unwrap_or_default()
        .parse::<f64>()?
        / 1e9)
}

fn centres(file: &str, method: &str, half_life_rows: Option<i64>) -> Outcome {
    let options = ReadOptions {
        period: Some(1_000),
        one_node: true,
        raw: true,
        ..ReadOptions::default()
    };
    let recording = read(&[file], &options)?.0;
    let dataset = Dataset::unlabelled(&recording, &[&recording.nodes[0]])?.0;
    let forgetting = half_life_rows.map_or(Forgetting::Off, |rows| {
        Forgetting::HalfLife(rows * dataset.period)
    });
    let config = Config {
        method: method.parse()?,
        forgetting,
        ..Config::default()
    };
    let (clustering, start) = (Clustering::of(&dataset, &config)?, cpu_seconds()?);
    for _ in 0..RUNS {
        std::hint::black_box(Clustering::of(&dataset, &config)?);
    }
    println!(
        "{},{}",
        (cpu_seconds()? - start) / f64::from(RUNS),
        clustering.bytes()
    );
    for centre in &clustering.centres {
        println!(
            "{}",
            Vec::from_iter(centre.values.iter().map(f64::to_string)).join(",")
        );
    }
    Ok(())
}

fn memory() -> Outcome {
    let mut stream = Stream::new(
        &Config::default(),
        &["x", "y"].map(String::from),
        Length(1_000),
        BoardSpec::LARGEST,
    )?;
    let (mut random, start) = (fastrand::Rng::with_seed(1), cpu_seconds()?);
    println!("samples,state_bytes,process_peak_kb,seconds");
    for samples in [100_000, 1_000_000, 10_000_000] {
        while stream.count() < samples {
            stream.push(&[0; 2].map(|_| f64::from(random.u32(1..=10_000_000))))?;
        }
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        let (peak, seconds) = (
            peak.ok_or("the system gives no peak")?,
            cpu_seconds()? - start,
        );
        println!("{samples},{},{peak},{seconds:.2}", stream.bytes());
    }
    Ok(())
}

/// The data set's own split: its training week is clustered, and its two test files judge.
fn naming(folder: &Path) -> Outcome {
    let dataset = |files: &[&str], features: &[String]| -> Outcome<Dataset> {
        let recording = read(
            &Vec::from_iter(files.iter().map(|file| folder.join(file))),
            &ReadOptions::default(),
        )?
        .0;
        let mut dataset = Dataset::of_node(&recording, &recording.nodes[0])?.0;
        dataset.select(features)?;
        Ok(dataset)
    };
    println!("features,model,f1_five_names,f1_all_labels,spans_accepted");
    for features in [
        "Temperature Humidity Light CO2",
        "Temperature Light",
        "Light CO2",
        "Temperature CO2",
    ] {
        let names = Vec::from_iter(features.split(' ').map(String::from));
        let (week, test) = (
            dataset(&["datatraining.txt"], &names)?,
            dataset(&["datatest.txt", "datatest2.txt"], &names)?,
        );
        let zone = name_clusters(&week)?;
        let mut named = week.clone();
        named.label(&zone)?;
        for kind in [Kind::Lda, Kind::Svm, Kind::Tree] {
            let [few, all] = [&named, &week].map(|dataset| {
                let model = fit(
                    kind,
                    &Rows::of_dataset(dataset, 0..dataset.times.len()),
                    false,
                );
                let row = |row: usize| {
                    Vec::from_iter(test.columns.iter().map(|column| column.values[row]))
                };
                let given = Vec::from_iter(
                    (0..test.times.len()).map(|at: usize| Label(model.predict(&row(at)))),
                );
                Confusion::of(&test.target.labels, &given).macro_f1()
            });
            println!(
                "{features},{},{few:.3},{all:.3},{}",
                kind.name(),
                zone.spans.len()
            );
        }
    }
    Ok(())
}

/// A simulated user, who gives each cluster its commonest true class and accepts every span.
fn name_clusters(week: &Dataset) -> Outcome<ZoneLog> {
    let (clustering, mut zone) = (
        Clustering::of(week, &Config::default())?,
        ZoneLog::default(),
    );
    for centre in &clustering.centres {
        let rows = || clustering.membership.iter().zip(&week.target.labels);
        let count = |class: &usize| {
            rows()
                .filter(|row| *row == (&Some(centre.cluster), &Some(Label(*class as u8))))
                .count()
        };
        let class = (0..week.target.classes.len())
            .max_by_key(count)
            .ok_or("the recording has no labels")?;
        zone.spans.extend(clustering.propose(
            centre.cluster.into(),
            &week.target.classes[class],
            &[],
        )?);
    }
    zone.spans.sort_by_key(|span| span.start);
    Ok(zone)
}
