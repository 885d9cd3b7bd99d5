//! Naming, configuring, retiring, blinking and feeding nodes.

use color_eyre::eyre::{Result, WrapErr, bail, ensure, eyre};
use tacit_lab::{Battery, NodeEntry, Roster, names};
use tacit_learn::history::Tolerances;
use tacit_protocol::Readings;
use tacit_protocol::uplink::BoardKind;
use tacit_recording::time::LabTime;
use tacit_sensors::atmega;
use tacit_sink::Sink;

use crate::collector::{Collector, Done, NodeEdit, Placed};

impl Collector {
    pub(super) fn edit_nodes(
        &mut self,
        nodes: &[String],
        edit: &NodeEdit,
        now: LabTime,
    ) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        let positions = roster.positions(nodes)?;
        ensure!(
            *edit != NodeEdit::default(),
            "nothing to change. See `tacit node set --help`"
        );
        ensure!(
            !positions.is_empty(),
            "the lab has no node yet. Plug one in, and start with `tacit run --serial PORT`"
        );
        if let Some(tolerances) = &edit.history {
            set_history(&mut roster, &positions, tolerances)?;
        }
        let mut moves = Vec::new();
        for &position in &positions {
            if edit.changes_settings() {
                configure(
                    &mut roster.nodes[position],
                    edit,
                    self.sink.board_kind(position),
                )?;
            }
            if let Some(battery) = edit.battery {
                set_battery(&mut roster.nodes[position], battery)?;
            }
            if let Some(name) = &edit.name {
                ensure!(
                    positions.len() == 1,
                    "only one node can have the name `{name}`"
                );
                rename(&mut roster, position, name)?;
            }
            if let Some(zone) = &edit.zone {
                moves.push(self.place(&mut roster.nodes[position], zone, edit.since, now)?);
            }
        }
        self.adopt_roster(roster)?;
        self.drop_unused_default_zone(now)?;

        let mut edited = Vec::new();
        for &position in &positions {
            let node = &self.lab.roster.nodes[position];
            self.journal.writer.note_new_name(&self.lab, node);
            edited.push(node.name.clone());
        }
        if moves.is_empty() {
            return Ok(Done::EditedNodes(edited));
        }
        Ok(Done::Placed(Placed {
            zone: self.lab.roster.nodes[positions[0]].zone.clone(),
            moves,
            time_zone: self.lab.config.time_zone.clone(),
        }))
    }

    pub(super) fn retire(&mut self, node: String) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        let position = roster.position(&node)?;
        roster.nodes[position].retired = true;
        self.adopt_roster(roster)?;
        Ok(Done::Retired(node))
    }

    pub(super) fn blink(&mut self, node: String) -> Result<Done> {
        let position = self.lab.roster.position(&node)?;
        let has_board = self.lab.roster.nodes[position].board.is_some();
        ensure!(has_board, "`{node}` has no board with Tacit's firmware");
        ensure!(
            self.started.is_some(),
            "nothing is collecting. Start with `tacit run`"
        );
        self.sink.blink(position);
        self.with_sink(Sink::tick);
        Ok(Done::Blinking(node))
    }

    pub(super) fn feed(&mut self, node: String, samples: &[Vec<i16>]) -> Result<Done> {
        let position = self.lab.roster.position(&node)?;
        let settings = self.lab.roster.nodes[position].settings();
        ensure!(
            settings.is_some_and(|settings| settings.fed),
            "`{node}` reads its own sensors. Change that with `tacit node set {node} --fed on`"
        );
        let readings: Result<Vec<_>, _> = samples
            .iter()
            .map(|sample| Readings::from_slice(sample))
            .collect();
        let readings = readings.map_err(|_| eyre!("a sample has too many channels"))?;
        self.sink.feed(position, readings)?;
        self.with_sink(Sink::tick);
        Ok(Done::Fed {
            node,
            samples: samples.len(),
        })
    }
}

fn rename(roster: &mut Roster, position: usize, name: &str) -> Result<()> {
    names::check("node", name)?;
    let is_taken = roster.position(name).is_ok_and(|other| other != position);
    ensure!(!is_taken, "another node is named `{name}`");
    name.clone_into(&mut roster.nodes[position].name);
    Ok(())
}

fn set_battery(node: &mut NodeEntry, battery: Battery) -> Result<()> {
    ensure!(
        node.board.is_some(),
        "`{}` has no board with Tacit's firmware, so it reports no supply",
        node.name
    );
    node.set_battery(battery);
    Ok(())
}

/// Each node takes the tolerances that name one of its channels.
fn set_history(roster: &mut Roster, positions: &[usize], tolerances: &Tolerances) -> Result<()> {
    let mut logs = Vec::new();
    for &position in positions {
        let node = &roster.nodes[position];
        ensure!(
            node.board.is_some(),
            "`{}` has no board with Tacit's firmware, so it keeps no history. \
             All that it sends is logged",
            node.name
        );
        logs.push(node.empty_log());
    }
    for (&position, own) in positions.iter().zip(tolerances.share_among(&logs)?) {
        roster.nodes[position].history.ask_for(own);
    }
    Ok(())
}

fn configure(node: &mut NodeEntry, edit: &NodeEdit, board: Option<BoardKind>) -> Result<()> {
    if board == Some(BoardKind::Atmega328p) {
        check_pins("analog", edit.analog.as_deref(), atmega::ANALOG_PINS.into())?;
        check_pins("digital", edit.digital.as_deref(), atmega::DIGITAL_PINS)?;
    }
    change_settings(node, edit).wrap_err_with(|| format!("cannot configure `{}`", node.name))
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
