//! The tables of a deployment.

use crate::deployment::{Deployment, TrackRecord};
use crate::report::grid::Grid;
use crate::text;

/// What reached the sink from each node.
pub fn packet_grid(deployment: &Deployment) -> Grid {
    let figures = [
        "changes",
        "heartbeats",
        "history",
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
            text::count(node.packets.history),
            text::count(node.packets.streamed),
            text::count(node.packets.audit),
            text::count(node.packets.lost),
            text::count(node.resets),
        ]);
    }
    grid
}

/// The supply and the signal of each node that reported either.
pub fn vitals_grid(deployment: &Deployment) -> Grid {
    let figures = [
        "first\nsupply",
        "last\nsupply",
        "lowest\nsupply",
        "trend\nper day",
        "median\nsignal",
        "weakest\nsignal",
    ];
    let mut grid = Grid::new(&["node"], &figures);
    for node in deployment
        .nodes
        .iter()
        .filter(|node| !node.vitals.is_empty())
    {
        let vitals = &node.vitals;
        let simulated = if vitals.is_supply_simulated {
            " (simulated)"
        } else {
            ""
        };
        let cells = [
            Some(format!("{}{simulated}", node.name)),
            vitals.first_supply_mv.map(text::volts),
            vitals.last_supply_mv.map(text::volts),
            vitals.lowest_supply_mv.map(text::volts),
            vitals
                .supply_mv_per_day
                .map(|slope| format!("{:+} mV", slope.round() as i64)),
            vitals.median_signal_dbm.map(text::dbm),
            vitals.weakest_signal_dbm.map(text::dbm),
        ];
        grid.rows.push(cells.map(text::or_dash).into());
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
    for (mut cells, record) in records(deployment).filter(|(_, record)| !record.is_of_numbers) {
        cells.extend([
            text::score(record.accuracy),
            text::score(record.macro_f1),
            format!("{}/{}", record.missed_events, record.events),
            text::count(record.false_changes),
            text::delay(record.median_delay_s),
            text::delay(record.worst_delay_s),
        ]);
        grid.rows.push(cells);
    }
    grid
}

/// Like [`record_grid`], for the nodes and zones whose labels are numbers.
pub fn number_record_grid(deployment: &Deployment) -> Grid {
    let figures = [
        "stale",
        "judged",
        "mean\nerror",
        "within 1",
        "best constant\n(its error)",
    ];
    let mut grid = Grid::new(&["", "name"], &figures);
    for (mut cells, record) in records(deployment).filter(|(_, record)| record.is_of_numbers) {
        let score = record.number_score.as_ref();
        cells.extend([
            text::or_dash(score.map(|score| text::error(score.mae))),
            text::or_dash(score.map(|score| text::share(score.within_one))),
            text::or_dash(score.map(text::constant)),
        ]);
        grid.rows.push(cells);
    }
    grid
}

/// The record of each node and then of each zone, behind the cells that both tables start with.
fn records(deployment: &Deployment) -> impl Iterator<Item = (Vec<String>, &TrackRecord)> {
    let nodes = deployment.nodes.iter();
    let nodes = nodes.map(|node| (first_cells("node", &node.name, &node.record), &node.record));
    let zones = deployment.zones.iter();
    let zones = zones.map(|zone| (first_cells("zone", &zone.name, &zone.record), &zone.record));
    nodes.chain(zones)
}

fn first_cells(kind: &str, name: &str, record: &TrackRecord) -> Vec<String> {
    vec![
        kind.to_owned(),
        name.to_owned(),
        text::delay(Some(record.stale_s)),
        text::delay(Some(record.judged_s)),
    ]
}
