//! A node's supply and signal in words, the same on the screen and from a command.

use tacit_lab::NodeEntry;
use tacit_study::text::{dbm, volts};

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
