//! A quiet node's history: its plan and its blocks.

use tacit_lab::{Event, HistoryBlock};
use tacit_learn::history::Coding;
use tacit_protocol::Packet;
use tacit_protocol::downlink::Record;
use tacit_protocol::history::{Block, Plan};
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::History;
use tacit_recording::time::{LabTime, Length};

use super::NodeContext;
use super::health::Readings;
use crate::block_times::Placed;
use crate::context::Arrived;
use crate::effect::Effect;
use crate::peer::LastStamp;

/// A sample's time, and a value for each channel.
type Row = (LabTime, Vec<f64>);

impl NodeContext<'_> {
    /// `None` if the node has the plan that it should, or has never had any.
    pub(super) fn plan_command(&self) -> Option<Packet> {
        let wanted = self.entry.wanted_plan_id();
        let is_due = match self.peer.plan {
            Some(id) => id != wanted.unwrap_or(Plan::OFF.id),
            None => wanted.is_some(),
        };
        if !is_due || !self.entry.can_keep_history() {
            return None;
        }
        let plan = wanted.and_then(|id| self.entry.plan(id));
        let plan = plan.map_or(Plan::OFF, |(plan, _)| plan);
        Some(self.addressed(&Record { plan }))
    }

    pub(super) fn hear_plan_in_force(&mut self, id: u8) {
        self.peer.plan = Some(id);
        if self.entry.history.in_force != Some(id) {
            self.entry.history.note_in_force(id);
            self.effects.push(Effect::RosterChanged);
        }
    }

    /// A block that came by itself. It also says that the node's last report still holds.
    pub(super) fn hear_history(&mut self, sender: Sender, history: &History, arrived: LabTime) {
        let is_new = self.hear_block(sender.boot, history, arrived);
        // That report may be one that a bridge acknowledged and then lost.
        self.peer.wants_report |= self.peer.has_lost_packet_since_report;
        let lifetime = self.peer.answer_lifetime(self.entry, self.config);
        let answer = self
            .peer
            .last_answer
            .as_mut()
            .filter(|_| !self.peer.wants_report);
        let has_answer = answer.is_some();
        if let Some(answer) = answer {
            answer.heard = answer.heard.max(arrived);
            answer.fresh_until = answer.heard + lifetime;
        }

        if !is_new {
            return;
        }
        let heartbeat = self.peer.heartbeat_length(self.entry, self.config);
        if has_answer && self.peer.usual_heartbeats.note_block(arrived, heartbeat) {
            self.peer.traffic.heartbeats += 1;
            self.log(
                Event::Heartbeat,
                arrived,
                self.trouble().unwrap_or_default(),
            );
        } else {
            self.peer.traffic.history += 1;
            self.peer.unreviewed_history_packets += 1;
            self.log(Event::History, arrived, String::new());
        }
    }

    /// Logs a block's samples, and tells whether it was new. A block that cannot be read is a gap.
    pub(super) fn hear_block(&mut self, boot: u16, history: &History, arrived: LabTime) -> bool {
        let arrived = Arrived {
            time: arrived,
            is_untimed: self.is_untimed,
        };
        let Some(placed) = self.peer.block_times.place(boot, history, arrived) else {
            return false;
        };
        let block = &history.block;
        let read = self.entry.plan(block.plan).and_then(|(plan, codings)| {
            Some((read_rows(block, &plan, &codings, &placed)?, codings))
        });
        let Some((rows, codings)) = read else {
            self.peer.plan.get_or_insert(block.plan);
            let detail = format!(
                "no history for {}: it was kept by a plan that the lab lacks",
                (placed.span.end - placed.span.start).roughly()
            );
            self.log(Event::Gap, placed.span.start, detail);
            return true;
        };

        let step = (placed.span.end - placed.span.start) / i64::from(block.samples.max(1));
        if !placed.is_untimed
            && let Some(&(first, _)) = rows.first()
        {
            self.mark_gap_before(first, step, &placed);
            self.count_samples(&rows, step);
        }
        self.log_block(boot, block, &placed, &codings, rows);
        true
    }

    fn mark_gap_before(&mut self, first: LabTime, step: Length, placed: &Placed) {
        if let Some(last) = self.peer.logged_until.filter(|_| !placed.follows)
            && first - last > step * 3 / 2
        {
            self.log(
                Event::Gap,
                last,
                format!("no history for {}", (first - last).roughly()),
            );
        }
    }

    /// Counts the samples that no report has counted.
    fn count_samples(&mut self, rows: &[Row], step: Length) {
        let last = self.peer.last_stamp;
        let is_new = |(time, _): &&Row| last.is_none_or(|last| *time - last.time > step / 2);
        let count = rows.iter().filter(is_new).count() as u32;
        if let Some(&(time, _)) = rows.last().filter(|_| count > 0) {
            let index = last.and_then(|last| Some(last.index?.wrapping_add(count)));
            self.peer.traffic.sampled += u64::from(count);
            self.peer.last_stamp = Some(LastStamp { index, time });
        }
    }

    fn log_block(
        &mut self,
        boot: u16,
        block: &Block,
        placed: &Placed,
        codings: &[Coding],
        mut rows: Vec<Row>,
    ) {
        let is_untimed = placed.is_untimed;
        // An idle node reads nothing between its surveys.
        if codings.iter().all(Coding::rests) {
            rows.retain(|(_, values)| values.iter().any(|value| !value.is_nan()));
        }
        if !is_untimed {
            for (time, raw) in &rows {
                self.note_sample(*time, raw);
                let values = self.entry.calibrated(*time, raw);
                self.watch_sample(*time, &values, Readings::History(codings));
            }
            self.peer.logged_until = self.peer.logged_until.max(Some(placed.span.end));
        }

        let tolerances = |rests: bool| {
            let channels = self.entry.channels.iter().zip(codings);
            let listed = channels.filter(|(_, coding)| coding.rests() == rests);
            listed
                .map(|(channel, coding)| (channel.name.clone(), coding.tolerance))
                .collect()
        };
        let block = HistoryBlock {
            start: placed.span.start,
            end: placed.span.end,
            boot,
            number: block.number,
            heartbeat: self.peer.heartbeat_length(self.entry, self.config),
            sampled: tolerances(false),
            resting: tolerances(true),
        };
        let node = self.position;
        self.effects.push(Effect::History {
            node,
            block,
            rows,
            is_untimed,
        });
    }
}

fn read_rows(block: &Block, plan: &Plan, codings: &[Coding], placed: &Placed) -> Option<Vec<Row>> {
    let mut rows: Vec<(u32, Vec<f64>)> = Vec::new();
    block.read(plan, |row| {
        let values = codings
            .iter()
            .zip(&row.levels)
            .map(|(coding, &level)| coding.value(level));
        rows.push((row.periods, values.collect()));
    })?;
    let (all_periods, _) = *rows.last()?;
    Some(
        rows.into_iter()
            .map(|(periods, values)| (placed.time_after(periods, all_periods), values))
            .collect(),
    )
}
