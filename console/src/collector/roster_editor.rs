//! A draft of the roster, in which nodes are named, placed, configured and replaced.
//!
//! A request changes all the nodes that it names or none, so the lab takes the draft only whole.

use std::collections::HashSet;

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use tacit_lab::{Battery, BoardEntry, Lab, NodeEntry, Roster, names};
use tacit_learn::history::Tolerances;
use tacit_protocol::uplink::BoardKind;
use tacit_recording::time::LabTime;
use tacit_sensors::atmega;

use super::NodeEdit;

pub struct RosterEditor {
    draft: Roster,
}

impl RosterEditor {
    pub fn new(roster: &Roster) -> Self {
        Self {
            draft: roster.clone(),
        }
    }

    pub fn finish(self) -> Roster {
        self.draft
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        Ok(self.draft.position(name)?)
    }

    /// Of the named nodes, or of all that are in use.
    pub fn positions(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            let positions = 0..self.draft.nodes.len();
            return Ok(positions
                .filter(|&position| self.draft.nodes[position].is_in_use())
                .collect());
        }
        names.iter().map(|name| self.position(name)).collect()
    }

    pub fn nodes(&self) -> &[NodeEntry] {
        &self.draft.nodes
    }

    pub fn node(&mut self, position: usize) -> &mut NodeEntry {
        &mut self.draft.nodes[position]
    }

    pub fn rename(&mut self, position: usize, name: &str) -> Result<()> {
        names::check("node", name)?;
        let is_taken = self.position(name).is_ok_and(|other| other != position);
        ensure!(!is_taken, "another node is named `{name}`");
        name.clone_into(&mut self.node(position).name);
        Ok(())
    }

    pub fn empty_zone(&mut self, zone: &str, since: LabTime) {
        for node in &mut self.draft.nodes {
            node.leave(zone, since);
        }
    }

    pub fn configure(
        &mut self,
        position: usize,
        edit: &NodeEdit,
        board: Option<BoardKind>,
    ) -> Result<()> {
        if board == Some(BoardKind::Atmega328p) {
            check_pins("analog", edit.analog.as_deref(), atmega::ANALOG_PINS.into())?;
            check_pins("digital", edit.digital.as_deref(), atmega::DIGITAL_PINS)?;
        }
        let node = self.node(position);
        change_settings(node, edit).wrap_err_with(|| format!("cannot configure `{}`", node.name))
    }

    pub fn set_battery(&mut self, position: usize, battery: Battery) -> Result<()> {
        let node = self.node(position);
        ensure!(
            node.board.is_some(),
            "`{}` has no board with Tacit's firmware, so it reports no supply",
            node.name
        );
        node.set_battery(battery);
        Ok(())
    }

    /// Each node takes the tolerances that name one of its channels.
    pub fn set_history(&mut self, positions: &[usize], tolerances: &Tolerances) -> Result<()> {
        let nodes = Vec::from_iter(
            positions
                .iter()
                .map(|&position| &self.draft.nodes[position]),
        );
        for node in &nodes {
            ensure!(
                node.board.is_some(),
                "`{}` has no board with Tacit's firmware, so it keeps no history. All that it sends is logged",
                node.name
            );
        }
        let logs = Vec::from_iter(nodes.iter().map(|node| node.empty_log()));
        for (&position, own) in positions.iter().zip(tolerances.share_among(&logs)?) {
            self.node(position).history.ask_for(own);
        }
        Ok(())
    }

    /// Gives the board at `from` to the node at `to`, and retires the first.
    pub fn move_board(&mut self, from: usize, to: usize) {
        let giver = self.node(from);
        let Some(board) = giver.board.take() else {
            return;
        };
        giver.retired = true;
        let vitals = giver.vitals.take();

        let taker = self.node(to);
        let settings = taker.settings().cloned().or(board.settings);
        taker.board = Some(BoardEntry {
            settings,
            layout: None,
            ..board
        });
        taker.vitals = vitals;
        taker.set_battery(taker.battery);
        taker.source = None;
        taker.verified = false;
        taker.retired = false;
    }
}

/// Adds to `lab.toml` every zone that a node stands in.
pub fn add_missing_zones(lab: &mut Lab) -> Result<()> {
    let known = lab.config.zones.iter().map(|zone| zone.name.to_lowercase());
    let mut seen: HashSet<_> = known.collect();
    let mut missing = Vec::from_iter(lab.roster.nodes.iter().filter_map(|node| node.zone.clone()));
    missing.retain(|zone| seen.insert(zone.to_lowercase()));
    if !missing.is_empty() {
        lab.edit_config(|config| missing.iter().for_each(|zone| config.add_zone_if_new(zone)))?;
    }
    Ok(())
}

/// Bit `n` of `free_mask` is pin `n`.
fn check_pins(kind: &str, pins: Option<&[u8]>, free_mask: u16) -> Result<()> {
    let free: Vec<u8> = (0..16).filter(|pin| free_mask >> pin & 1 == 1).collect();
    for pin in pins.unwrap_or_default() {
        ensure!(
            free.contains(pin),
            "{kind} pin {pin} is not free on an ATmega node. Choose from {free:?}"
        );
    }
    Ok(())
}

fn change_settings(node: &mut NodeEntry, edit: &NodeEdit) -> Result<()> {
    let Some(board) = &mut node.board else {
        bail!("it has no board with Tacit's firmware")
    };
    let Some(settings) = &mut board.settings else {
        bail!("it has not introduced itself yet. Try again in a moment")
    };
    if let Some(period) = edit.period {
        settings.period = period;
        // The user's choice outlasts a rollback.
        node.previous_period = None;
    }
    settings.heartbeat = edit.heartbeat.unwrap_or(settings.heartbeat);
    settings.audit = edit.audit.unwrap_or(settings.audit);
    settings.sleep = edit.sleep.unwrap_or(settings.sleep);
    settings.fed = edit.fed.unwrap_or(settings.fed);
    settings.xbee = edit.xbee.unwrap_or(settings.xbee);
    if let Some(pins) = &edit.analog {
        settings.analog_pins.clone_from(pins);
    }
    if let Some(pins) = &edit.digital {
        settings.digital_pins.clone_from(pins);
    }
    if let Some(inputs) = &edit.pulses {
        settings.pulse_inputs.clone_from(inputs);
    }
    Ok(settings.check()?)
}
