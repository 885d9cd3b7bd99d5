//! The tables of a deployment.

use crate::deployment::{Deployment, TrackRecord};
use crate::report::grid::Grid;
use crate::text;

/// What reached the sink from each node.
pub fn packet_grid(deployment: &Deployment) -> Grid {
    let figures = [
        "changes",
        "heartbeats",
        "streamed",
        "audit",
        "lost",
        "resets",
    ];
    let mut grid = Grid::new(&["node", "ran"], &figures);
    for node in &deployment.nodes {
        grid.rows.push(vec![
            node.name.clone(),
            node.models.join(", then "),
            text::count(node.packets.changes),
            text::count(node.packets.heartbeats),
            text::count(node.packets.streamed),
            text::count(node.packets.audit),
            text::count(node.packets.lost),
            text::count(node.resets),
        ]);
    }
    grid
}

/// How the belief about each node and zone followed the labels.
pub fn record_grid(deployment: &Deployment) -> Grid {
    let figures = [
        "stale",
        "judged",
        "accuracy",
        "F1",
        "events\nmissed",
        "false\nchanges",
        "median\ndelay",
        "worst\ndelay",
    ];
    let mut grid = Grid::new(&["", "name"], &figures);
    for node in &deployment.nodes {
        grid.rows
            .push(record_cells("node", &node.name, &node.record));
    }
    for zone in &deployment.zones {
        grid.rows
            .push(record_cells("zone", &zone.name, &zone.record));
    }
    grid
}

fn record_cells(kind: &str, name: &str, record: &TrackRecord) -> Vec<String> {
    vec![
        kind.to_owned(),
        name.to_owned(),
        text::delay(Some(record.stale_s)),
        text::delay(Some(record.judged_s)),
        text::score(record.accuracy),
        text::score(record.macro_f1),
        format!("{}/{}", record.missed_events, record.events),
        text::count(record.false_changes),
        text::delay(record.median_delay_s),
        text::delay(record.worst_delay_s),
    ]
}
