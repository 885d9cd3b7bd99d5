//! Naming, placing, configuring and replacing nodes, and the zones that they stand in.

use color_eyre::eyre::{Result, WrapErr, bail, ensure, eyre};
use tacit_lab::{BoardEntry, NodeEntry, Roster, Zone, names};
use tacit_protocol::uplink::BoardKind;
use tacit_recording::time::LabTime;
use tacit_sensors::atmega;
use tacit_sink::Sink;

use super::{Collector, NodeEdit};

impl Collector {
    /// The named nodes, or all that are in use.
    pub(super) fn positions(&self, nodes: &[String]) -> Result<Vec<usize>> {
        let roster = &self.lab.roster;
        if !nodes.is_empty() {
            return nodes.iter().map(|name| roster.position(name)).collect();
        }
        let in_use = |node: &NodeEntry| node.is_in_use();
        Ok((0..roster.nodes.len())
            .filter(|&position| in_use(&roster.nodes[position]))
            .collect())
    }

    /// Makes `roster` the lab's, if it can be saved.
    pub(super) fn adopt(&mut self, roster: Roster) -> Result<()> {
        let before = std::mem::replace(&mut self.lab.roster, roster);
        if let Err(error) = self.save_roster() {
            self.lab.roster = before;
            return Err(error);
        }
        self.with_sink(Sink::roster_changed);
        if self.started.is_none() {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub(super) fn edit_nodes(&mut self, nodes: &[String], edit: &NodeEdit) -> Result<String> {
        let (positions, mut roster) = (self.positions(nodes)?, self.lab.roster.clone());
        ensure!(
            *edit != NodeEdit::default(),
            "nothing to change. See `tacit node set --help`"
        );
        ensure!(
            !positions.is_empty(),
            "the lab has no node yet. Plug one in, and start with `tacit run --serial PORT`"
        );
        if let Some(name) = &edit.name {
            let [position] = positions[..] else {
                bail!("only one node can have the name `{name}`")
            };
            names::check("node", name)?;
            ensure!(
                roster
                    .position(name)
                    .ok()
                    .is_none_or(|other| other == position),
                "another node is named `{name}`"
            );
            roster.nodes[position].name.clone_from(name);
        }
        for &position in &positions {
            let node = &mut roster.nodes[position];
            if self.sink.board_kind(position) == Some(BoardKind::Atmega328p) {
                check_pins("analog", edit.analog.as_deref(), atmega::ANALOG_PINS.into())?;
                check_pins("digital", edit.digital.as_deref(), atmega::DIGITAL_PINS)?;
            }
            if let Some(zone) = &edit.zone {
                let known = self.lab.config.zone(zone).map_or(zone, |known| &known.name);
                node.zone = (!zone.is_empty())
                    .then(|| names::check("zone", zone).map(|()| known.clone()))
                    .transpose()?;
            }
            if *edit
                != (NodeEdit {
                    name: edit.name.clone(),
                    zone: edit.zone.clone(),
                    ..NodeEdit::default()
                })
            {
                configure(node, edit).wrap_err_with(|| {
                    format!(
                        "cannot configure `{}`",
                        self.lab.roster.nodes[position].name
                    )
                })?;
            }
        }
        self.adopt(roster)?;
        self.drop_unused_default_zone()?;
        let nodes = positions
            .iter()
            .map(|&position| &self.lab.roster.nodes[position]);
        nodes
            .clone()
            .for_each(|node| self.writer.note_new_name(&self.lab, node));
        Ok(format!(
            "Changed {}.",
            names::listed(nodes.map(|node| node.name.as_str()))
        ))
    }

    /// The zone that a new lab starts with would otherwise stay as an empty part of the room's sum.
    fn drop_unused_default_zone(&mut self) -> Result<()> {
        let (name, config) = (Zone::DEFAULT_NAME, &self.lab.config);
        let is_used = self
            .lab
            .roster
            .nodes
            .iter()
            .any(|node| !node.retired && node.zone.as_deref() == Some(name))
            || self.labels.timeline(name).last_change().is_some();
        if !is_used && config.zones.len() > 1 && config.zones.contains(&Zone::new(name)) {
            self.remove_zone(name)?;
        }
        Ok(())
    }

    pub(super) fn blink(&mut self, node: &str) -> Result<String> {
        let position = self.lab.roster.position(node)?;
        ensure!(
            self.lab.roster.nodes[position].board.is_some(),
            "`{node}` has no board with Tacit's firmware"
        );
        ensure!(
            self.started.is_some(),
            "nothing is collecting. Start with `tacit run`"
        );
        self.sink.blink(position);
        self.with_sink(Sink::tick);
        Ok(format!("The LED of {node} blinks as soon as it hears."))
    }

    pub(super) fn replace(&mut self, old: &str, new: &str) -> Result<String> {
        let mut roster = self.lab.roster.clone();
        let (to, from) = (roster.position(old)?, roster.position(new)?);
        ensure!(to != from, "a node cannot replace itself");
        let board = roster.nodes[from]
            .board
            .take()
            .ok_or_else(|| eyre!("`{new}` has no board to give"))?;
        roster.nodes[from].retired = true;
        let place = &mut roster.nodes[to];
        let settings = place.settings().cloned().or(board.settings);
        place.board = Some(BoardEntry {
            settings,
            layout: None,
            ..board
        });
        (place.source, place.verified, place.retired) = (None, false, false);
        self.sink.move_board(from, to);
        self.adopt(roster)?;
        Ok(format!("The board that was {new} is now {old}."))
    }

    pub(super) fn retire(&mut self, node: &str) -> Result<String> {
        let mut roster = self.lab.roster.clone();
        let position = roster.position(node)?;
        roster.nodes[position].retired = true;
        self.adopt(roster)?;
        Ok(format!(
            "Retired {node}. Its samples stay, and it returns if it speaks again."
        ))
    }

    pub(super) fn set_zone(&mut self, zone: &Zone) -> Result<String> {
        zone.check()?;
        ensure!(
            zone.classes.len() >= 2,
            "a zone needs at least two classes, as in empty,occupied"
        );
        let spans = self.labels.timeline(&zone.name).spans(LabTime::ALWAYS);
        if let Some(span) = spans
            .iter()
            .find(|span| zone.position(&span.class).is_none())
        {
            bail!(
                "zone `{}` has labels of the class `{}`. Keep that class, or relabel them first",
                zone.name,
                span.class
            );
        }
        self.lab
            .edit_config(|config| config.set_zone(zone.clone()))?;
        if zone.name != Zone::DEFAULT_NAME {
            self.drop_unused_default_zone()?;
        }
        self.with_sink(Sink::roster_changed);
        Ok(format!(
            "Zone {} has the classes {}.",
            zone.name,
            zone.classes.join(", ")
        ))
    }

    pub(super) fn remove_zone(&mut self, zone: &str) -> Result<String> {
        let name = self.lab.config.zone(zone)?.name.clone();
        let mut roster = self.lab.roster.clone();
        for node in &mut roster.nodes {
            node.zone.take_if(|zone| names::same(zone, &name));
        }
        self.adopt(roster)?;
        self.lab
            .edit_config(|config| config.zones.retain(|zone| zone.name != name))?;
        Ok(format!(
            "Removed the zone {name}. Its labels stay, and return with a zone of that name."
        ))
    }
}

fn check_pins(kind: &str, pins: Option<&[u8]>, free: u16) -> Result<()> {
    let free: Vec<u8> = (0..16).filter(|pin| free >> pin & 1 == 1).collect();
    match pins.into_iter().flatten().find(|pin| !free.contains(pin)) {
        Some(pin) => bail!("{kind} pin {pin} is not free on an ATmega node. Choose from {free:?}"),
        None => Ok(()),
    }
}

fn configure(node: &mut NodeEntry, edit: &NodeEdit) -> Result<()> {
    let board = node
        .board
        .as_mut()
        .ok_or_else(|| eyre!("it has no board with Tacit's firmware"))?;
    let settings = board
        .settings
        .as_mut()
        .ok_or_else(|| eyre!("it has not introduced itself yet. Try again in a moment"))?;
    settings.period = edit.period.unwrap_or(settings.period);
    settings.heartbeat = edit.heartbeat.unwrap_or(settings.heartbeat);
    settings.audit = edit.audit.unwrap_or(settings.audit);
    settings.sleep = edit.sleep.unwrap_or(settings.sleep);
    settings.fed = edit.fed.unwrap_or(settings.fed);
    settings.xbee = edit.xbee.unwrap_or(settings.xbee);
    for (pins, wanted) in [
        (&mut settings.analog_pins, &edit.analog),
        (&mut settings.digital_pins, &edit.digital),
    ] {
        wanted.iter().for_each(|wanted| pins.clone_from(wanted));
    }
    settings.check()?;
    if edit.period.is_some() {
        // The user's choice outlasts a rollback.
        node.previous_period = None;
    }
    Ok(())
}
