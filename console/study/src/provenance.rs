//! What a result came from, so that it can be told from another and made again.

use serde::Serialize;
use tacit_protocol::program::CRC;
use tacit_recording::{Origin, Recording, ZoneLog};

#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    /// The version of Tacit.
    pub version: &'static str,
    pub sources: Vec<String>,
    pub labels: Vec<LabelSource>,
    pub settings: serde_json::Value,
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
    pub fn new(sources: Vec<String>, zones: &[ZoneLog], settings: serde_json::Value) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            sources,
            labels: zones.iter().map(LabelSource::of).collect(),
            settings,
        }
    }

    /// `result` as JSON, with this as one more field.
    pub fn beside(&self, result: &impl Serialize) -> serde_json::Value {
        let mut fields = serde_json::json!(result);
        fields["provenance"] = serde_json::json!(self);
        fields
    }

    /// Of a study or a training.
    pub fn of_run(sources: Vec<String>, recording: &Recording, options: &crate::Options) -> Self {
        let channels = recording.nodes.iter().map(|node| {
            (
                node.name.clone(),
                node.channels
                    .iter()
                    .map(|channel| channel.name.as_str())
                    .collect(),
            )
        });
        let mut settings = serde_json::json!(options);
        settings["channels"] = serde_json::Value::Object(channels.collect());
        settings["simulated"] = recording.simulated.into();
        Self::new(sources, &recording.zones, settings)
    }
}

impl LabelSource {
    fn of(zone: &ZoneLog) -> Self {
        let (mut digest, mut origins) = (CRC.digest(), Vec::new());
        for span in &zone.spans {
            digest.update(
                [span.start, span.end]
                    .map(|time| time.0.to_le_bytes())
                    .as_flattened(),
            );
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
