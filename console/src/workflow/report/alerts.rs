//! A deployment's alerts: those that have ended, from the reports, and open ones, from the roster.

use std::ops::Range;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, ReportRow};
use tacit_recording::time::LabTime;
use tacit_study::deployment::AlertRecord;

use crate::health::NodeAlert;

/// The alerts that were open at some time in `span`, in the order of raising. `rows` reach to the
/// span's end.
pub fn during(lab: &Lab, span: &Range<LabTime>, rows: &[ReportRow]) -> Result<Vec<AlertRecord>> {
    let later_rows = lab.reports(span.end..LabTime::MAX)?;
    let rows = rows.iter().filter(|row| span.contains(&row.heard));
    let ended = rows.chain(&later_rows).filter_map(|row| {
        let alert = row.ended_alert()?;
        let mut nodes = lab.roster.nodes.iter();
        let node = nodes.find(|node| Some(node.number) == row.node)?;
        Some(AlertRecord {
            raised: row.time,
            ended: Some(row.heard),
            node: node.name.clone(),
            kind: alert.kind.to_owned(),
            channel: alert.channel.map(str::to_owned),
            detail: alert.detail.to_owned(),
        })
    });
    let open = NodeAlert::of_nodes(&lab.roster.nodes, &lab.config.time_zone);
    let open = open.into_iter().map(|alert| AlertRecord {
        raised: alert.time,
        ended: None,
        node: alert.node,
        kind: alert.kind.name(),
        channel: alert.channel,
        detail: alert.detail,
    });
    let mut records = Vec::from_iter(ended.chain(open).filter(|alert| alert.raised < span.end));
    records.sort_by_key(|alert| alert.raised);
    Ok(records)
}
