//! Each request, handed to the part that owns it.

use color_eyre::eyre::{Result, bail, ensure, eyre};
use tacit_protocol::Readings;
use tacit_recording::time::LabTime;
use tacit_sink::Sink;

use super::label_events::Moment;
use super::roster_editor::RosterEditor;
use super::uploading::IfOutdated;
use super::{Collector, Done, Labelling, NodeEdit, Placed, Reply, Request, importing, uploading};

impl Collector {
    pub fn answer(&mut self, request: Request) -> Result<Reply> {
        if !matches!(
            request,
            Request::Snapshot | Request::Overhear(_) | Request::Feed { .. }
        ) {
            self.follow_lab()?;
            self.lab.refresh_config();
            self.keep_time();
        }
        self.labeller.take_in_hand_edits(&self.lab);
        let now = self.clock.now().lab;
        let done = match request {
            Request::Snapshot => return Ok(Reply::Snapshot(Box::new(self.snapshot(now)))),
            Request::Overhear(link) => return Ok(Reply::Overheard(self.links.overhear(&link))),
            Request::Stop => self.prepare_to_stop(),
            Request::WriteFiles => {
                self.with_sink(Sink::log_traffic);
                self.write_files().map(|()| Done::WroteFiles)
            }
            Request::TrustClock => self.trust_clock(),
            Request::Label(labelling) => self.label(&labelling),
            Request::AcceptSpans { zone, spans, by } => self
                .labeller
                .accept_spans(&self.lab, &zone, &spans, &by, now),
            Request::AddQuestions(questions) => self.add_questions(&questions),
            Request::Answer {
                question,
                answer,
                by,
            } => self.take_answer(question, answer.as_deref(), by, now),
            Request::Undo => self.labeller.undo(&self.lab, now),
            Request::UndoAnswer => self.undo_answer(now),
            Request::AddNote(order) => self.add_note(order),
            Request::RemoveNote(number) => self.remove_note(number),
            Request::SetZone(zone) => self.set_zone(zone, now),
            Request::RemoveZone(zone) => self.remove_zone(&zone, now),
            Request::EditNodes { nodes, edit } => self.edit_nodes(&nodes, &edit, now),
            Request::SetCalibration { node, entry } => self.set_calibration(&node, entry),
            Request::RemoveCalibration {
                node,
                channel,
                since,
            } => self.remove_calibration(&node, &channel, since),
            Request::Blink(node) => self.blink(node),
            Request::Replace { old, new, channels } => self.replace(old, new, &channels),
            Request::Retire(node) => {
                let mut editor = RosterEditor::new(&self.lab.roster);
                editor.node(editor.position(&node)?).retired = true;
                self.adopt_roster(editor).map(|()| Done::Retired(node))
            }
            Request::RemoveNodes(nodes) => self.remove_nodes(&nodes),
            Request::RestoreNodes(nodes) => self.restore_nodes(&nodes),
            Request::AcceptNodes { via, nodes } => self.accept_nodes(via, nodes),
            Request::SetTrained(choices) => {
                let mut editor = RosterEditor::new(&self.lab.roster);
                uploading::set_trained(&mut editor, &self.lab, &choices)?;
                self.adopt_roster(editor).map(|()| Done::NotedTrained)
            }
            Request::Upload(order) => self.upload(order, IfOutdated::HoldBack),
            Request::ForceUpload(order) => self.upload(order, IfOutdated::Upload),
            Request::Feed { node, samples } => self.feed(node, &samples),
            Request::AddLink(config) => self.add_link(&config),
            Request::RemoveLink(name) => self.links.remove(&mut self.lab, &name),
            Request::Import(staged) => {
                let imported = importing::import(&mut self.lab, &mut self.labeller, &staged, now);
                self.imported_counts.forget();
                self.with_sink(Sink::roster_changed);
                imported
            }
        };
        done.map(Reply::Done)
    }

    fn prepare_to_stop(&mut self) -> Result<Done> {
        if let Err(error) = self.save() {
            bail!(
                "{error:#}. Stopping now would lose the samples that wait in memory, \
                 so free some space first"
            );
        }
        self.ask_to_stop();
        Ok(Done::Stopped)
    }

    fn label(&mut self, labelling: &Labelling) -> Result<Done> {
        let moment = self.moment();
        self.labeller.label(&mut self.lab, labelling, moment)
    }

    pub(super) fn moment(&mut self) -> Moment {
        Moment {
            now: self.clock.now().lab,
            is_wall_clock: self.clock.is_wall(),
            is_collecting: self.started.is_some(),
        }
    }

    /// Makes the draft the lab's roster, if it can be saved.
    pub(super) fn adopt_roster(&mut self, editor: RosterEditor) -> Result<()> {
        let before = std::mem::replace(&mut self.lab.roster, editor.finish());
        self.choose_tolerances();
        if let Err(error) = self.save_roster() {
            self.lab.roster = before;
            return Err(error);
        }
        self.forget_beliefs_from(&before);
        self.with_sink(Sink::roster_changed);
        // No loop follows that would save what the sink made of it.
        if self.started.is_none() {
            self.save()?;
        }
        Ok(())
    }

    fn edit_nodes(&mut self, nodes: &[String], edit: &NodeEdit, now: LabTime) -> Result<Done> {
        let mut editor = RosterEditor::new(&self.lab.roster);
        let positions = editor.positions(nodes)?;
        ensure!(
            *edit != NodeEdit::default(),
            "nothing to change. See `tacit node set --help`"
        );
        ensure!(
            !positions.is_empty(),
            "the lab has no node yet. Plug one in, and start with `tacit run --serial PORT`"
        );
        if let Some(tolerances) = &edit.history {
            editor.set_history(&positions, tolerances)?;
        }
        let mut moves = Vec::new();
        for &position in &positions {
            if edit.changes_settings() {
                editor.configure(position, edit, self.sink.board_kind(position))?;
            }
            if let Some(battery) = edit.battery {
                editor.set_battery(position, battery)?;
            }
            if let Some(name) = &edit.name {
                ensure!(
                    positions.len() == 1,
                    "only one node can have the name `{name}`"
                );
                editor.rename(position, name)?;
            }
            if let Some(zone) = &edit.zone {
                moves.push(self.place(editor.node(position), zone, edit.since, now)?);
            }
        }
        self.adopt_roster(editor)?;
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

    fn blink(&mut self, node: String) -> Result<Done> {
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

    fn feed(&mut self, node: String, samples: &[Vec<i16>]) -> Result<Done> {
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
