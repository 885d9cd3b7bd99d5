//! The tasks that are made of the public recordings.

use tacit_protocol::Label;
use tacit_recording::Dataset;

use crate::support::{public_office, public_room};

pub struct Task {
    #[allow(dead_code, reason = "only the benchmark prints it")]
    pub name: String,
    pub dataset: Dataset,
}

impl Task {
    pub fn new(name: &str, dataset: Dataset) -> Self {
        let name = name.into();
        Self { name, dataset }
    }
}

/// The five tasks of the headline figure. The scheme was developed while looking at them.
pub fn reference_tasks() -> Vec<Task> {
    let office = with_channels(&public_office(), &["Temperature", "Humidity", "Light"]);
    let room = public_room();
    vec![
        Task::new("office", office),
        Task::new("room-16", room.clone()),
        Task::new("presence-S1", presence(&room, "S1")),
        Task::new("presence-S2", presence(&room, "S2")),
        Task::new("presence-S3", presence(&room, "S3")),
    ]
}

/// Other channels, labels and periods, whose results had no part in the scheme's design.
pub fn other_tasks() -> Vec<Task> {
    let office = public_office();
    let room = public_room();
    vec![
        Task::new("presence-S4", presence(&room, "S4")),
        Task::new("presence-co2", presence(&room, "CO2")),
        Task::new("presence-pir", presence(&room, "PIR")),
        Task::new("count-S2", with_channels(&room, &["S2"])),
        Task::new("count-S3", with_channels(&room, &["S3"])),
        Task::new("count-temp-light", with_channels(&room, &["Temp", "Light"])),
        Task::new("count-sound-pir", with_channels(&room, &["Sound", "PIR"])),
        Task::new(
            "office-light-co2",
            with_channels(&office, &["Light", "CO2"]),
        ),
        Task::new("room-16-5min", decimated(room.clone(), 10)),
        Task::new("presence-S1-5min", decimated(presence(&room, "S1"), 10)),
        Task::new("presence-S3-5min", decimated(presence(&room, "S3"), 10)),
        Task::new("office-all-5min", decimated(office, 5)),
    ]
}

/// Keeps the channels that have one of `words` in their names, between underscores.
pub fn with_channels(dataset: &Dataset, words: &[&str]) -> Dataset {
    let mut dataset = dataset.clone();
    dataset
        .columns
        .retain(|column| column.name.split('_').any(|word| words.contains(&word)));
    dataset
}

/// Whether anybody is in the room, from the channels with `word` in their names.
fn presence(room: &Dataset, word: &str) -> Dataset {
    let mut dataset = with_channels(room, &[word]);
    for count in dataset.target.labels.iter_mut().flatten() {
        *count = (*count).min(Label(1));
    }
    dataset.target.classes.truncate(2);
    dataset
}

/// Keeps one row in `stride`.
fn decimated(mut dataset: Dataset, stride: usize) -> Dataset {
    fn thin<T: Copy>(values: &mut Vec<T>, stride: usize) {
        *values = values.iter().copied().step_by(stride).collect();
    }
    thin(&mut dataset.times, stride);
    thin(&mut dataset.target.labels, stride);
    thin(&mut dataset.target.proposed, stride);
    for column in &mut dataset.columns {
        thin(&mut column.values, stride);
    }
    dataset.period = dataset.period * stride as i64;
    dataset
}
