//! The public recordings, and the tasks that are made of them.

use std::path::PathBuf;

use tacit_recording::{ReadOptions, Table, read};

pub struct Recordings {
    pub office: Table,
    pub room: Table,
}

pub type Task = (String, Table);

impl Recordings {
    pub fn read() -> Option<Self> {
        let Some(folder) = std::env::var_os("TACIT_DATA").map(PathBuf::from) else {
            eprintln!("skipped: TACIT_DATA does not name the folder of public recordings");
            return None;
        };
        let table = |files: &[PathBuf], label: &str| {
            let options = ReadOptions {
                labels: vec![label.into()],
                one_node: true,
                ..ReadOptions::default()
            };
            let (recording, _) = read(files, &options).expect("TACIT_DATA holds both recordings");
            Table::of_node(&recording, &recording.nodes[0]).unwrap().0
        };
        let office = ["test", "training", "test2"]
            .map(|part| folder.join(format!("office-occupancy/data{part}.txt")));
        let room = [folder.join("room-occupancy/Occupancy_Estimation.csv")];
        Some(Self {
            office: table(&office, "Occupancy"),
            room: table(&room, "Room_Occupancy_Count"),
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
        tasks.map(|(name, table)| (name.into(), table)).into()
    }

    fn node(&self, name: &str) -> Table {
        columns(&self.room, &[name])
    }
}

/// The columns that have one of `words` in their names, between underscores.
pub fn columns(table: &Table, words: &[&str]) -> Table {
    let mut table = table.clone();
    table
        .columns
        .retain(|column| column.name.split('_').any(|word| words.contains(&word)));
    table
}

fn presence(mut table: Table) -> Table {
    table
        .labels
        .iter_mut()
        .flatten()
        .for_each(|count| *count = (*count).min(1));
    table.classes.truncate(2);
    table
}

fn decimated(mut table: Table, step: usize) -> Table {
    fn thin<T: Copy>(values: &mut Vec<T>, step: usize) {
        *values = values.iter().copied().step_by(step).collect();
    }
    thin(&mut table.times, step);
    thin(&mut table.labels, step);
    thin(&mut table.proposed, step);
    table
        .columns
        .iter_mut()
        .for_each(|column| thin(&mut column.values, step));
    table.period *= step as i64;
    table
}
