//! What a real deployment did: the sink's logged belief against the labels, weighted by time.

mod alerts;
mod day_scores;
mod node;
mod track_record;
mod vitals;
mod zone;

use std::ops::Range;

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_recording::time::LabTime;

pub use self::alerts::{AlertOutcome, AlertRecord};
pub use self::day_scores::DayScore;
pub use self::node::{NodeOutcome, NodeRecord, Packets};
pub use self::track_record::TrackRecord;
pub use self::vitals::{VitalsOutcome, VitalsRecord};
pub use self::zone::{ModelAnswer, ZoneOutcome, ZoneRecord};
use crate::text;

pub(crate) const JSON_TIME_FORMAT: &str = "%FT%T%:z";
pub(crate) const SUMMARY_TIME_FORMAT: &str = "%F %H:%M";

/// How each node and zone fared during `span`.
#[derive(Clone, Debug, Serialize)]
pub struct Deployment {
    #[serde(skip)]
    pub span: Range<LabTime>,
    #[serde(skip)]
    pub time_zone: TimeZone,
    pub from: String,
    pub to: String,
    pub simulated: bool,
    /// Such time is neither stale nor judged.
    pub collector_off_s: f64,
    pub nodes: Vec<NodeOutcome>,
    pub zones: Vec<ZoneOutcome>,
    /// The alerts that were open at some time in the span.
    pub health: Vec<AlertOutcome>,
}

impl Deployment {
    pub fn new(
        span: Range<LabTime>,
        time_zone: TimeZone,
        nodes: &[NodeRecord],
        zones: &[ZoneRecord],
    ) -> Self {
        Self {
            from: span.start.format(&time_zone, JSON_TIME_FORMAT),
            to: span.end.format(&time_zone, JSON_TIME_FORMAT),
            simulated: false,
            collector_off_s: 0.0,
            nodes: nodes
                .iter()
                .map(|node| NodeOutcome::new(&span, node, zones))
                .collect(),
            zones: zones
                .iter()
                .map(|zone| ZoneOutcome::new(&span, &time_zone, zone, nodes))
                .collect(),
            health: Vec::new(),
            span,
            time_zone,
        }
    }

    /// What happened, in a sentence.
    pub fn summary(&self) -> String {
        let mut received = 0;
        let mut audited = 0;
        let mut lost = 0;
        for NodeOutcome { packets, .. } in &self.nodes {
            received += packets.changes + packets.heartbeats + packets.history + packets.streamed;
            audited += packets.audit;
            lost += packets.lost;
        }

        let mut summary = format!(
            "{} {} to {} the sink received {} from {}, and {} for audits. It found {} missing.",
            if self.simulated {
                "Simulated: from"
            } else {
                "From"
            },
            self.span.start.format(&self.time_zone, SUMMARY_TIME_FORMAT),
            self.span.end.format(&self.time_zone, SUMMARY_TIME_FORMAT),
            text::counted(received, "packet"),
            text::counted(self.nodes.len(), "node"),
            text::counted(audited, "sample"),
            text::count(lost),
        );
        if self.collector_off_s >= 1.0 {
            let length = text::delay(Some(self.collector_off_s));
            summary += &format!(" The collector was off for {length}.");
        }
        if !self.health.is_empty() {
            let open = self.health.iter().filter(|alert| alert.until.is_none());
            let alerts = text::counted(self.health.len(), "alert");
            summary += &format!(" It had {alerts}, {} still open.", open.count());
        }
        for zone in &self.zones {
            summary.extend(zone.model_sentence().map(|sentence| format!(" {sentence}")));
        }
        summary
    }
}
