//! The public recordings, and the tasks that are made of them.

use std::path::PathBuf;

use tacit_protocol::Label;
use tacit_recording::{Dataset, ReadOptions, read};

pub struct Recordings {
    pub office: Dataset,
    pub room: Dataset,
}

pub type Task = (String, Dataset);

impl Recordings {
    pub fn read() -> Option<Self> {
        let Some(folder) = std::env::var_os("TACIT_DATA").map(PathBuf::from) else {
            eprintln!("skipped: TACIT_DATA does not name the folder of public recordings");
            return None;
        };
        let dataset = |files: &[PathBuf], label: &str| {
            let options = ReadOptions {
                labels: vec![label.into()],
                one_node: true,
                ..ReadOptions::default()
            };
            let (recording, _) = read(files, &options).expect("TACIT_DATA holds both recordings");
            Dataset::of_node(&recording, &recording.nodes[0]).unwrap().0
        };
        let office = ["test", "training", "test2"]
            .map(|part| folder.join(format!("office-occupancy/data{part}.txt")));
        let room = [folder.join("room-occupancy/Occupancy_Estimation.csv")];
        Some(Self {
            office: dataset(&office, "Occupancy"),
            room: dataset(&room, "Room_Occupancy_Count"),
        })
    }

    /// The five tasks of the headline figure. The scheme was developed while looking at them.
    pub fn reference(&self) -> Vec<Task> {
        let office = columns(&self.office, &["Temperature", "Humidity", "Light"]);
        let mut tasks = vec![
            ("office".into(), office),
            ("room-16".into(), self.room.clone()),
        ];
        tasks.extend(
            ["S1", "S2", "S3"].map(|node| (format!("presence-{node}"), presence(self.node(node)))),
        );
        tasks
    }

    /// Other channels, labels and periods, whose results had no part in the scheme's design.
    pub fn others(&self) -> Vec<Task> {
        let room = |names| columns(&self.room, names);
        let tasks = [
            ("presence-S4", presence(self.node("S4"))),
            ("presence-co2", presence(room(&["CO2"]))),
            ("presence-pir", presence(room(&["PIR"]))),
            ("count-S2", self.node("S2")),
            ("count-S3", self.node("S3")),
            ("count-temp-light", room(&["Temp", "Light"])),
            ("count-sound-pir", room(&["Sound", "PIR"])),
            ("office-light-co2", columns(&self.office, &["Light", "CO2"])),
            ("room-16-5min", decimated(self.room.clone(), 10)),
            ("presence-S1-5min", decimated(presence(self.node("S1")), 10)),
            ("presence-S3-5min", decimated(presence(self.node("S3")), 10)),
            ("office-all-5min", decimated(self.office.clone(), 5)),
        ];
        tasks.map(|(name, dataset)| (name.into(), dataset)).into()
    }

    fn node(&self, name: &str) -> Dataset {
        columns(&self.room, &[name])
    }
}

/// The columns that have one of `words` in their names, between underscores.
pub fn columns(dataset: &Dataset, words: &[&str]) -> Dataset {
    let mut dataset = dataset.clone();
    dataset
        .columns
        .retain(|column| column.name.split('_').any(|word| words.contains(&word)));
    dataset
}

fn presence(mut dataset: Dataset) -> Dataset {
    dataset
        .target
        .labels
        .iter_mut()
        .flatten()
        .for_each(|count| *count = (*count).min(Label(1)));
    dataset.target.classes.truncate(2);
    dataset
}

fn decimated(mut dataset: Dataset, step: usize) -> Dataset {
    fn thin<T: Copy>(values: &mut Vec<T>, step: usize) {
        *values = values.iter().copied().step_by(step).collect();
    }
    thin(&mut dataset.times, step);
    thin(&mut dataset.target.labels, step);
    thin(&mut dataset.target.proposed, step);
    dataset
        .columns
        .iter_mut()
        .for_each(|column| thin(&mut column.values, step));
    dataset.period = dataset.period * step as i64;
    dataset
}
