//! Answering requests. Each is handed to the file of its subject.

mod calibrations;
mod claims;
mod imports;
mod links;
mod nodes;
mod notes;
mod questions;
mod removal;
mod replacement;
mod uploads;
mod zone_uploads;
mod zones;

use color_eyre::eyre::{Result, bail};
use tacit_lab::Roster;
use tacit_sink::Sink;

use self::uploads::IfOutdated;
use super::{Collector, Done, Labelling, Reply, Request};

impl Collector {
    pub fn answer(&mut self, request: Request) -> Result<Reply> {
        let is_frequent = matches!(
            request,
            Request::Snapshot | Request::Overhear(_) | Request::Feed { .. }
        );
        if !is_frequent {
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
            Request::Retire(node) => self.retire(node),
            Request::RemoveNodes(nodes) => self.remove_nodes(&nodes),
            Request::RestoreNodes(nodes) => self.restore_nodes(&nodes),
            Request::AcceptNodes { via, nodes } => self.accept_nodes(via, nodes),
            Request::SetTrained(choices) => self.note_trained(&choices),
            Request::Upload(order) => self.upload(order, IfOutdated::HoldBack),
            Request::ForceUpload(order) => self.upload(order, IfOutdated::Upload),
            Request::Feed { node, samples } => self.feed(node, &samples),
            Request::AddLink(config) => self.add_link(&config),
            Request::RemoveLink(name) => self.links.remove(&mut self.lab, &name),
            Request::Import(staged) => self.import(&staged, now),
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

    /// Makes `draft` the lab's roster, if it can be saved. A request edits a copy of the roster, so
    /// that it changes all the nodes that it names or none.
    fn adopt_roster(&mut self, draft: Roster) -> Result<()> {
        let before = std::mem::replace(&mut self.lab.roster, draft);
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
}
