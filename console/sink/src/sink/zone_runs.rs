//! Keeping a run of each zone's model, and bringing it its members' news.
//!
//! A run has a *seat* for each member, which holds the node that verifiably runs that member's
//! program. Only seated nodes are heard, and what a node had said is dropped when its program
//! changes. So parts of two models are never added.

use std::collections::HashSet;
use std::sync::Arc;

use tacit_lab::{FULL, Roster, ZoneLink};
use tacit_learn::Scheme;
use tacit_learn::fusion::News;
use tacit_recording::time::LabTime;

use super::Sink;
use crate::context::LabContext;
use crate::zone_program::ZoneProgram;
use crate::zone_run::{Contribution, ZoneRun};

pub(super) struct NodeNews {
    time: LabTime,
    node: usize,
    contribution: Option<Contribution>,
}

impl Sink {
    /// The zone's model of every stored model that the roster names must be known too. One that is
    /// registered again starts afresh.
    pub fn register_zone_program(&mut self, program: Arc<ZoneProgram>) {
        self.zone_runs.retain(|run| run.program.id != program.id);
        self.are_seats_outdated |= self.zone_programs.contains_key(&program.id);
        self.zone_programs.insert(program.id.clone(), program);
    }

    pub fn zone_program(&self, id: &str) -> Option<&Arc<ZoneProgram>> {
        self.zone_programs.get(id)
    }

    /// Drops the models that no node runs or could return to. A zone's may take megabytes.
    pub fn forget_unused_programs(&mut self, roster: &Roster) {
        let nodes = roster.nodes.iter().chain(&roster.removed);
        let used: HashSet<_> = nodes
            .flat_map(|node| node.model.iter().chain(&node.previous))
            .collect();
        self.programs
            .retain(|id, _| id == FULL || used.contains(id));
        self.zone_programs
            .retain(|_, program| program.node_models.iter().any(|id| used.contains(id)));
    }

    /// The models that some node of their zone should run.
    pub fn wanted_zone_programs(&self, roster: &Roster) -> impl Iterator<Item = &Arc<ZoneProgram>> {
        let programs = self.zone_programs.values();
        programs.filter(move |program| program.is_wanted(roster))
    }

    /// Collects what the node has just said, for [`Self::update_zone_runs`].
    pub(super) fn gather_news(&mut self, roster: &Roster, node: usize) {
        let peer = &mut self.peers[node];
        if self.zone_programs.is_empty() {
            return peer.unshared.clear();
        }
        let link = peer.verified_link(&roster.nodes[node], &self.programs);
        if link != peer.link.as_ref() {
            peer.link = link.cloned();
            self.are_seats_outdated = true;
        }
        for (time, contribution) in peer.unshared.drain(..) {
            self.news.push(NodeNews {
                time,
                node,
                contribution,
            });
        }
    }

    pub(super) fn update_zone_runs(&mut self, context: &LabContext) {
        let mut news = std::mem::take(&mut self.news);
        let mut reseated_zones = Vec::new();
        if std::mem::take(&mut self.are_seats_outdated) {
            reseated_zones = self.reseat(context, &news);
        }
        news.sort_by_key(|news| news.time);
        for news in news {
            let node = &context.roster.nodes[news.node];
            for run in &mut self.zone_runs {
                run.hear(news.time, node, news.contribution.as_ref());
            }
        }
        self.follow_changes(context);
        for zone in reseated_zones {
            self.refresh_zone(context, &zone, context.now.lab);
        }
    }

    /// Ends holds, and takes a silence under Shewhart for a sample.
    pub(super) fn pass_time_in_zones(&mut self, context: &LabContext) {
        for run in &mut self.zone_runs {
            run.runner.pass_time(context.now.lab);
        }
        self.follow_changes(context);
        self.repeat_zone_rows(context);
    }

    fn follow_changes(&mut self, context: &LabContext) {
        for place in 0..self.zone_runs.len() {
            for change in self.zone_runs[place].runner.take_changes() {
                let run = &mut self.zone_runs[place];
                run.answer = change.answer;
                let program = Arc::clone(&run.program);
                self.refresh_zone(context, &program.zone, change.time);
            }
        }
    }

    /// Gives the zones in which a run has begun or ended, or has other nodes.
    fn reseat(&mut self, context: &LabContext, news: &[NodeNews]) -> Vec<String> {
        let roster = &*context.roster;
        let mut old_runs = std::mem::take(&mut self.zone_runs);
        let mut zones = Vec::new();
        for program in self.zone_programs.values() {
            let seats = self.find_seats(program, roster);
            if seats.iter().all(Option::is_none) && !program.is_wanted(roster) {
                continue;
            }
            let old_place = old_runs.iter().position(|run| run.program.id == program.id);
            let mut run = match old_place {
                Some(place) => old_runs.swap_remove(place),
                None => ZoneRun::new(Arc::clone(program), &context.config.time_zone),
            };
            let mut is_changed = old_place.is_none();
            for (member, node) in seats.into_iter().enumerate() {
                let has_news = news.iter().any(|news| Some(news.node) == node);
                is_changed |= self.seat(context, &mut run, member, node, has_news);
            }
            zones.extend(is_changed.then(|| program.zone.clone()));
            self.zone_runs.push(run);
        }
        zones.extend(old_runs.iter().map(|run| run.program.zone.clone()));
        zones
    }

    /// The position of each member's node. Of two that were given one program, only one counts.
    fn find_seats(&self, program: &ZoneProgram, roster: &Roster) -> Vec<Option<usize>> {
        let mut seats = vec![None; program.model.members.len()];
        for (position, (node, peer)) in roster.nodes.iter().zip(&self.peers).enumerate() {
            if let Some(ZoneLink { model, place }) = &peer.link
                && *model == program.id
                && program.is_in_zone(node)
                && let Some(seat) = seats.get_mut(*place)
                && seat.is_none_or(|other: usize| self.peers[other].is_stale)
            {
                *seat = Some(position);
            }
        }
        seats
    }

    /// Puts `node` in the member's seat, and says whether that is a change.
    fn seat(
        &self,
        context: &LabContext,
        run: &mut ZoneRun,
        member: usize,
        node: Option<usize>,
        has_news: bool,
    ) -> bool {
        let nodes = &context.roster.nodes;
        let number = node.map(|node| nodes[node].number);
        if run.seats[member] == number {
            return false;
        }
        let now = context.now.lab;
        if std::mem::replace(&mut run.seats[member], number).is_some() {
            run.runner.hear(now, member, News::Lost);
        }
        // A quiet node will not repeat its contribution. One that streams soon sends another.
        if let Some(node) = node.filter(|_| !has_news && run.program.model.scheme != Scheme::Full) {
            run.hear(now, &nodes[node], self.peers[node].contribution.as_ref());
        }
        true
    }
}
