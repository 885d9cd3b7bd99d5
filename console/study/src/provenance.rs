//! What a result came from, so that it can be told from another and made again.

use serde::Serialize;
use serde_json::{Map, Value, json};
use tacit_protocol::program::CRC;
use tacit_recording::{Origin, Recording, ZoneLog};

use crate::Options;

#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    /// The version of Tacit.
    pub version: &'static str,
    pub sources: Vec<String>,
    pub labels: Vec<LabelSource>,
    pub settings: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct LabelSource {
    pub zone: String,
    pub spans: usize,
    pub origins: Vec<Origin>,
    /// A CRC-32 of every span's times and class. It changes with any edit.
    pub checksum: String,
}

impl Provenance {
    pub fn new(sources: Vec<String>, zones: &[ZoneLog], settings: Value) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            sources,
            labels: zones.iter().map(LabelSource::of).collect(),
            settings,
        }
    }

    /// Of a study or a training.
    pub fn of_run(sources: Vec<String>, recording: &Recording, options: &Options) -> Self {
        let mut channels = Map::new();
        for node in &recording.nodes {
            let names = node.channels.iter().map(|channel| channel.name.as_str());
            channels.insert(node.name.clone(), names.collect());
        }

        let mut settings = json!(options);
        settings["channels"] = channels.into();
        settings["simulated"] = recording.simulated.into();
        Self::new(sources, &recording.zones, settings)
    }

    /// `result` as JSON, with this as one more field.
    pub fn added_to(&self, result: &impl Serialize) -> Value {
        let mut fields = json!(result);
        fields["provenance"] = json!(self);
        fields
    }
}

impl LabelSource {
    fn of(zone: &ZoneLog) -> Self {
        let mut digest = CRC.digest();
        let mut origins = Vec::new();
        for span in &zone.spans {
            digest.update(&span.start.0.to_le_bytes());
            digest.update(&span.end.0.to_le_bytes());
            digest.update(span.class.as_bytes());
            if !origins.contains(&span.origin) {
                origins.push(span.origin);
            }
        }
        Self {
            zone: zone.name.clone(),
            spans: zone.spans.len(),
            origins,
            checksum: format!("{:08x}", digest.finalize()),
        }
    }
}
