//! Tacit's side of `scripts/bench cluster`. Each task prints CSV.
//!
//! - `centres FILE METHOD [HALF_LIFE_ROWS]`: the CPU seconds taken and the bytes of state, then the
//!   final centres.
//! - `memory`: the peak memory of this process as a stream grows to ten million points.
//! - `naming FOLDER`: F1 on the office recording from naming five clusters, and from labelling
//!   everything.

use std::fs::read_to_string;
use std::path::Path;

use tacit_learn::cluster::{ClusterOptions, Clustering, Forgetting, Stream};
use tacit_learn::score::Confusion;
use tacit_learn::{Kind, Rows, fit};
use tacit_protocol::BoardSpec;
use tacit_recording::time::{Length, SECOND};
use tacit_recording::{Dataset, ReadOptions, ZoneLog, read};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The kernel counts CPU time in ticks of a few milliseconds, so several runs are timed together.
const RUNS: u32 = 5;

const NAMING_FEATURES: [&str; 4] = [
    "Temperature Humidity Light CO2",
    "Temperature Light",
    "Light CO2",
    "Temperature CO2",
];

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["centres", file, method] => centres(file, method, None),
        ["centres", file, method, rows] => centres(file, method, Some(rows.parse()?)),
        ["memory"] => memory(),
        ["naming", folder] => naming(folder.as_ref()),
        _ => Err("choose centres FILE METHOD [HALF_LIFE_ROWS], memory, or naming FOLDER".into()),
    }
}

fn centres(file: &str, method: &str, half_life_rows: Option<i64>) -> Result {
    let read_options = ReadOptions {
        period: Some(SECOND),
        one_node: true,
        raw: true,
        ..ReadOptions::default()
    };
    let (recording, _) = read(&[file], &read_options)?;
    let (dataset, _) = Dataset::unlabelled(&recording, &[&recording.nodes[0]])?;
    let options = ClusterOptions {
        method: method.parse()?,
        forgetting: match half_life_rows {
            Some(rows) => Forgetting::HalfLife(rows * dataset.period),
            None => Forgetting::Off,
        },
        ..ClusterOptions::default()
    };
    let clustering = Clustering::of(&dataset, &options)?;

    let start = cpu_seconds()?;
    for _ in 0..RUNS {
        std::hint::black_box(Clustering::of(&dataset, &options)?);
    }
    let seconds = (cpu_seconds()? - start) / f64::from(RUNS);

    println!("{seconds},{}", clustering.bytes());
    for centre in &clustering.centres {
        let cells: Vec<_> = centre.values.iter().map(f64::to_string).collect();
        println!("{}", cells.join(","));
    }
    Ok(())
}

fn memory() -> Result {
    let names = ["x".into(), "y".into()];
    let options = ClusterOptions::default();
    let mut stream = Stream::new(&options, &names, Length::seconds(1), BoardSpec::LARGEST)?;
    let mut random = fastrand::Rng::with_seed(1);

    let start = cpu_seconds()?;
    println!("samples,state_bytes,process_peak_kb,seconds");
    for samples in [100_000, 1_000_000, 10_000_000] {
        while stream.count() < samples {
            let x = random.u32(1..=10_000_000);
            let y = random.u32(1..=10_000_000);
            stream.push(&[x.into(), y.into()])?;
        }
        let peak_kb = peak_memory_kb()?;
        let seconds = cpu_seconds()? - start;
        println!("{samples},{},{peak_kb},{seconds:.2}", stream.bytes());
    }
    Ok(())
}

/// The data set's own split: its training week is clustered, and its two test files judge.
fn naming(folder: &Path) -> Result {
    println!("features,model,f1_five_names,f1_all_labels,spans_accepted");
    for features in NAMING_FEATURES {
        let week = read_office(folder, &["datatraining.txt"], features)?;
        let test = read_office(folder, &["datatest.txt", "datatest2.txt"], features)?;
        let zone = name_clusters(&week)?;
        let mut named_week = week.clone();
        named_week.label(&zone)?;

        for kind in [Kind::Lda, Kind::Svm, Kind::Tree] {
            let from_names = f1_on(&test, kind, &named_week);
            let from_labels = f1_on(&test, kind, &week);
            let spans = zone.spans.len();
            println!("{features},{kind},{from_names:.3},{from_labels:.3},{spans}");
        }
    }
    Ok(())
}

fn read_office(folder: &Path, files: &[&str], features: &str) -> Result<Dataset> {
    let paths: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    let (recording, _) = read(&paths, &ReadOptions::default())?;
    let (mut dataset, _) = Dataset::of_node(&recording, &recording.nodes[0])?;
    let features: Vec<_> = features.split(' ').map(String::from).collect();
    dataset.select(&features)?;
    Ok(dataset)
}

/// A simulated user, who gives each cluster its commonest true class and accepts every span.
fn name_clusters(week: &Dataset) -> Result<ZoneLog> {
    let clustering = Clustering::of(week, &ClusterOptions::default())?;
    let mut zone = ZoneLog::default();
    for centre in &clustering.centres {
        let mut counts = vec![0; week.target.classes.len()];
        for (&cluster, &label) in clustering.membership.iter().zip(&week.target.labels) {
            if cluster == Some(centre.cluster)
                && let Some(label) = label
            {
                counts[label.index()] += 1;
            }
        }
        let commonest = (0..counts.len()).max_by_key(|&class| counts[class]);
        let class = &week.target.classes[commonest.ok_or("the recording has no labels")?];
        let spans = clustering.propose(centre.cluster.into(), class, &[])?;
        zone.spans.extend(spans);
    }
    zone.spans.sort_by_key(|span| span.start);
    Ok(zone)
}

fn f1_on(test: &Dataset, kind: Kind, training: &Dataset) -> f64 {
    let all_rows = |dataset: &Dataset| Rows::of_dataset(dataset, 0..dataset.times.len());
    let model = fit(kind, &all_rows(training));
    let mut confusion = Confusion::default();
    for (row, truth) in all_rows(test).labelled() {
        confusion.add(truth, model.predict(row), 1);
    }
    confusion.macro_f1()
}

/// Of this thread.
fn cpu_seconds() -> Result<f64> {
    let counts = read_to_string("/proc/thread-self/schedstat")?;
    let nanoseconds: f64 = counts.split(' ').next().unwrap_or_default().parse()?;
    Ok(nanoseconds / 1e9)
}

fn peak_memory_kb() -> Result<u64> {
    let status = read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(peak.ok_or("the system gives no peak")?.parse()?)
}
