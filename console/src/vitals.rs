//! A node's supply and signal in words, the same on the screen and from a command.

use jiff::tz::TimeZone;
use tacit_lab::NodeEntry;
use tacit_lab::names::listed;
use tacit_study::text::{dbm, volts};

/// Batteries that were put in together run down together, and would fill the screen.
const MAX_ALERTS: usize = 3;

/// As in `3.31 V`.
pub fn supply(node: &NodeEntry) -> Option<String> {
    node.vitals?.supply_mv.map(volts)
}

/// As in `-71 dBm`.
pub fn signal(node: &NodeEntry) -> Option<String> {
    node.vitals?.signal_dbm.map(dbm)
}

pub fn is_battery_low(node: &NodeEntry) -> bool {
    !node.retired && node.vitals.is_some_and(|vitals| vitals.low_since.is_some())
}

pub fn is_signal_weak(node: &NodeEntry) -> bool {
    !node.retired && node.vitals.is_some_and(|vitals| vitals.is_signal_weak)
}

/// For a remark in a table.
pub fn concerns(node: &NodeEntry) -> impl Iterator<Item = &'static str> {
    let low = is_battery_low(node).then_some("low battery");
    low.into_iter()
        .chain(is_signal_weak(node).then_some("weak signal"))
}

/// One for each of the nodes that have been low for longest, and one for the rest.
pub fn low_battery_alerts(nodes: &[NodeEntry], time_zone: &TimeZone) -> Vec<String> {
    let mut low: Vec<_> = nodes.iter().filter(|node| is_battery_low(node)).collect();
    low.sort_by_key(|node| node.vitals.and_then(|vitals| vitals.low_since));
    let rest = low.split_off(low.len().min(MAX_ALERTS));
    let mut alerts: Vec<_> = low
        .iter()
        .filter_map(|node| alert(node, time_zone))
        .collect();
    if !rest.is_empty() {
        let names = listed(rest.iter().map(|node| node.name.as_str()));
        alerts.push(format!(
            "the supply is also low on {names}. `tacit node` lists the voltages"
        ));
    }
    alerts
}

fn alert(node: &NodeEntry, time_zone: &TimeZone) -> Option<String> {
    let since = node.vitals?.low_since?;
    Some(format!(
        "the supply of {} is {}, and low since {}. {}, or change the limit of {} with \
         `tacit node set --battery`",
        node.name,
        supply(node)?,
        since.format(time_zone, "%-d %b %H:%M"),
        node.assumed_battery().remedy(),
        volts(node.low_below_mv()?),
    ))
}

/// All that is known of both, in sentences.
pub fn describe(node: &NodeEntry) -> Vec<String> {
    let Some(vitals) = node.vitals else {
        return Vec::new();
    };
    let mut sentences = Vec::new();
    if let Some(supply) = supply(node) {
        let simulated = if vitals.is_simulated {
            " (simulated)"
        } else {
            ""
        };
        let limit = node
            .low_below_mv()
            .map(|limit| format!(", low below {}", volts(limit)));
        sentences.push(format!(
            "Supply: {supply}{simulated}{}.",
            limit.unwrap_or_default()
        ));
    } else if vitals.is_from_pin && !node.battery.is_stated() {
        sentences.push("If a battery's divider is wired, say which battery.".to_owned());
    }
    sentences.extend(signal(node).map(|signal| format!("Signal: {signal}.")));
    if is_signal_weak(node) {
        sentences.push("That is weak: move it, or add a router or an access point.".to_owned());
    }
    sentences
}

#[cfg(test)]
mod tests {
    use tacit_protocol::Vitals;
    use tacit_recording::time::{HOUR, LabTime};

    use super::*;

    #[test]
    fn the_first_batteries_to_run_low_get_an_alert_each_and_a_retired_node_gets_none() {
        let mut nodes = [5, 4, 3, 2, 1].map(|hour: i64| {
            let mut node = NodeEntry {
                name: format!("n{hour}"),
                ..NodeEntry::default()
            };
            node.note_vitals(Vitals::of_own_supply(2_760), 1, LabTime(0) + HOUR * hour);
            node
        });
        nodes[4].retired = true;
        let alerts = low_battery_alerts(&nodes, &TimeZone::UTC);
        assert_eq!(alerts.len(), 4);
        assert_eq!(
            alerts[0],
            "the supply of n2 is 2.76 V, and low since 1 Jan 02:00. Change the battery, or change \
             the limit of 2.80 V with `tacit node set --battery`"
        );
        assert!(alerts[3].contains("also low on n5."), "{}", alerts[3]);
    }
}
