//! Playing `earlier.csv`, uploading `room.json`, and then playing `later.csv`.

use serde_json::Value;
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch, words};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Serial,
    Mqtt,
}

pub struct Replay<'a> {
    scratch: &'a Scratch,
    stand_ins: Process,
    _collector: Process,
    pub broker: Option<Mosquitto>,
}

impl<'a> Replay<'a> {
    /// Returns when the stand-ins wait for a model. `options` are those of `tacit sim`.
    pub fn start(scratch: &'a Scratch, link: Link, options: &str) -> Self {
        let broker = (link == Link::Mqtt).then(Mosquitto::start);
        let (of_sim, of_run) = match broker.as_ref().map(Mosquitto::url) {
            Some(url) => (
                format!("--mqtt {url}"),
                format!("--mqtt {url} --publish-zones"),
            ),
            None => ("--port port".to_owned(), "--serial port".to_owned()),
        };
        let line = format!("sim earlier.csv --then later.csv {of_sim} {options}");
        let mut stand_ins = scratch.spawn(&words(&line));
        stand_ins.wait_to_print("tacit run");
        let collector = scratch.collect(&words(&of_run));
        stand_ins.wait_to_print("Paused");
        Self {
            scratch,
            stand_ins,
            _collector: collector,
            broker,
        }
    }

    pub fn upload_and_finish(&mut self) {
        self.scratch.run(&words("upload --model room.json"));
        self.finish();
    }

    pub fn finish(&mut self) {
        self.stand_ins.wait_to_print("Finished");
    }

    /// The time and the label that `tacit predict` gives for each row.
    fn predictions(&self) -> Vec<(LabTime, String)> {
        self.scratch
            .run(&words("predict room.json later.csv -o predicted.csv"));
        let csv = self.scratch.read("predicted.csv");
        let rows = csv.lines().skip(1).map(|row| {
            let mut cells = row.split(',');
            let time: jiff::Timestamp = cells.next().unwrap().parse().unwrap();
            (time.into(), cells.next().unwrap().to_owned())
        });
        rows.collect()
    }

    /// How many rows there are, and those at which the sink had logged another class.
    pub fn compare_with_predict(&self) -> (usize, Vec<String>) {
        let mut logged = Timeline::<String>::default();
        for row in self.scratch.lab().reports(LabTime::ALWAYS).unwrap() {
            if row.event.is_of_zone() {
                logged.paint(row.time..LabTime::MAX, row.class);
            }
        }
        let predictions = self.predictions();
        let differences = predictions.iter().filter_map(|(time, predicted)| {
            let live = logged.at(*time);
            (live != predicted)
                .then(|| format!("{}: `{live}`, not `{predicted}`", time.timestamp()))
        });
        (predictions.len(), differences.collect())
    }

    /// What `tacit report` says from the day `from` on.
    pub fn report(&self, from: &str) -> Value {
        self.scratch.json(&["report", "--from", from])
    }
}

/// The packets that reached the sink, other than heartbeats.
pub fn packets(report: &Value) -> u64 {
    let nodes = report["nodes"].as_array().unwrap().iter();
    let counts = nodes.flat_map(|node| ["changes", "streamed"].map(|kind| &node["packets"][kind]));
    counts.map(|count| count.as_u64().unwrap()).sum()
}
