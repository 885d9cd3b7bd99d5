//! Giving a node another board, or a device that came into the lab under another name.

use std::collections::HashSet;

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::import::{self, TypedNames};
use tacit_lab::{BoardEntry, Lab, Labels, NodeEntry, Roster, names};
use tacit_recording::time::LabTime;
use tacit_recording::unit::Conversion;
use tacit_recording::{NodeLog, Recording};

use crate::collector::{Collector, Done, Joined, programs};

impl Collector {
    /// `channels` are names of `old`'s and of `new`'s that belong together.
    pub(super) fn replace(
        &mut self,
        old: String,
        new: String,
        channels: &[(String, String)],
    ) -> Result<Done> {
        let to = self.lab.roster.position(&old)?;
        let from = self.lab.roster.position(&new)?;
        ensure!(from != to, "a node cannot replace itself");
        if self.lab.roster.nodes[from].board.is_none() {
            return self.join(from, to, channels).map(Done::Joined);
        }
        ensure!(
            channels.is_empty(),
            "`{new}` has Tacit's firmware, which names its own channels. Leave out --channels"
        );
        let mut roster = self.lab.roster.clone();
        move_board(&mut roster, from, to);
        self.sink.move_board(from, to);
        self.baselines.forget(self.lab.roster.nodes[to].number);
        self.adopt_roster(roster)?;
        Ok(Done::Replaced { old, new })
    }

    /// The samples are copied before the roster changes, so whatever fails, none is lost, and a
    /// second try adds none twice.
    fn join(&mut self, from: usize, to: usize, channels: &[(String, String)]) -> Result<Joined> {
        self.write_files()?;
        let old = self.lab.roster.nodes[to].clone();
        let new = self.lab.roster.nodes[from].clone();
        check_can_join(&old, &new)?;
        let mut joined = old.clone();
        let positions = joined.take_over(&new, channels)?;
        check_inputs(&self.lab, &joined, &new, &positions)?;

        let mut samples = self.lab.raw_samples(&new, LabTime::ALWAYS)?;
        keep_labels(&mut joined, &new, &samples, self.labeller.labels());
        respell(&mut samples, &joined, &positions);
        let count = samples.times.len();
        let mut draft = self.lab.clone();
        draft.roster.nodes[to] = joined.clone();
        copy_samples(&draft, to, samples)?;

        // Its own files stay, as any removed node's do.
        draft.roster.nodes[from].source = None;
        draft.roster.remove(&HashSet::from([new.number]));
        if new.source.is_some() {
            self.sink.move_board(from, to);
        }
        self.journal.writer.note_new_channels(&joined);
        self.adopt_roster(draft.roster)?;
        programs::register_assigned_models(&self.lab, &mut self.sink, &mut self.warnings);

        let pairs = new.channels.iter().zip(positions);
        let pairs =
            pairs.map(|(theirs, own)| (theirs.name.clone(), joined.channels[own].name.clone()));
        Ok(Joined {
            renamed: pairs.filter(|(theirs, own)| theirs != own).collect(),
            awaits_upload: joined.is_connected()
                && joined.trained.is_some()
                && joined.model.is_none(),
            samples: count,
            old: old.name,
            new: new.name,
        })
    }
}

/// Gives the board at `from` to the node at `to`, and retires the first.
fn move_board(roster: &mut Roster, from: usize, to: usize) {
    let giver = &mut roster.nodes[from];
    let Some(board) = giver.board.take() else {
        return;
    };
    giver.retired = true;
    let vitals = giver.vitals.take();

    let taker = &mut roster.nodes[to];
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

fn check_can_join(old: &NodeEntry, new: &NodeEntry) -> Result<()> {
    ensure!(
        new.source.is_some() || !old.is_connected(),
        "`{}` has only samples, and no device. To give it that of `{}`, name it first",
        new.name,
        old.name
    );
    ensure!(
        new.calibrations.is_empty(),
        "`{}` has calibrations, which its samples would lose. \
         Remove them with `tacit calibration`, and set them for `{}` afterwards",
        new.name,
        old.name
    );
    Ok(())
}

/// Joining must not leave the node's model without one of its inputs.
fn check_inputs(lab: &Lab, joined: &NodeEntry, new: &NodeEntry, positions: &[usize]) -> Result<()> {
    let Some(stored) = joined.latest_model().and_then(|id| lab.model(id).ok()) else {
        return Ok(());
    };
    for input in &stored.model.inputs {
        let position = joined.channel_position(&input.name);
        if new.source.is_some() && position.is_some_and(|position| !positions.contains(&position)) {
            bail!(
                "the model of `{old}` reads `{input}`, and it is not clear which channel of \
                 `{new}` that is (it has {known}). \
                 Say so with `tacit node replace {old} {new} --channels {input}=CHANNEL`",
                old = joined.name,
                new = new.name,
                input = input.name,
                known = names::listed(new.channels.iter().map(|channel| &*channel.name)),
            );
        }
    }
    Ok(())
}

/// If the samples of `new` were labelled in another zone, `joined` stood there while they were
/// taken.
fn keep_labels(joined: &mut NodeEntry, new: &NodeEntry, samples: &NodeLog, labels: &Labels) {
    let Some((&first, &last)) = samples.times.first().zip(samples.times.last()) else {
        return;
    };
    let span = first..last.just_after();
    let is_labelled = |node: &NodeEntry| !labels.of_node(node).spans(span.clone()).is_empty();
    if is_labelled(new) && !is_labelled(joined) {
        joined.follow(new, span);
    }
}

/// Converts `samples` to the names and units of the channels of `joined` at `positions`.
fn respell(samples: &mut NodeLog, joined: &NodeEntry, positions: &[usize]) {
    samples.name.clone_from(&joined.name);
    for (channel, &position) in samples.channels.iter_mut().zip(positions) {
        let own = &joined.channels[position];
        let conversion = Conversion::between(&channel.unit, &own.unit).unwrap_or(Conversion::NONE);
        for value in &mut channel.values {
            *value = conversion.apply(*value);
        }
        channel.name = own.source_name.clone().unwrap_or_else(|| own.name.clone());
        channel.unit.clone_from(&own.unit);
    }
}

/// Copies `samples` to the node at `position`, as an import would.
fn copy_samples(lab: &Lab, position: usize, samples: NodeLog) -> Result<()> {
    let recording = Recording {
        nodes: vec![samples],
        zones: Vec::new(),
        time_zone: lab.config.time_zone.clone(),
        simulated: false,
    };
    let typed = TypedNames {
        node: Some(&lab.roster.nodes[position].name),
        zone: None,
    };
    let (staged, _staging_folder) = import::stage_as(lab, &recording, typed)?;
    Ok(staged.move_files(lab, &[position], &mut Vec::new())?)
}
