//! The supplies of a deployment's nodes over time.

use super::MAX_NODES;
use super::canvas::BLUE;
use super::strips::{Strip, StripFigure};
use crate::deployment::{Deployment, NodeOutcome};
use crate::report::files::ReportError;

/// Of the nodes whose supply ended lowest. `None` if none has reported twice.
pub(crate) fn supply_svg(deployment: &Deployment) -> Result<Option<String>, ReportError> {
    let has_line = |node: &&NodeOutcome| node.vitals.supply_mv.len() > 1;
    let mut nodes: Vec<_> = deployment.nodes.iter().filter(has_line).collect();
    if nodes.is_empty() {
        return Ok(None);
    }
    nodes.sort_by_key(|node| node.vitals.last_supply_mv);
    nodes.truncate(MAX_NODES);

    let figure = StripFigure {
        is_simulated: nodes.iter().any(|node| node.vitals.is_supply_simulated),
        strips: nodes.into_iter().map(supply_strip).collect(),
        span: deployment.span.clone(),
        time_zone: &deployment.time_zone,
    };
    figure.svg().map(Some)
}

fn supply_strip(node: &NodeOutcome) -> Strip {
    let readings = node.vitals.supply_mv.iter();
    let (times, volts): (Vec<_>, Vec<_>) = readings
        .map(|&(time, millivolts)| (time, f64::from(millivolts) / 1e3))
        .unzip();
    Strip::of_readings(&format!("{} (V)", node.name), BLUE, &times, &volts)
}
