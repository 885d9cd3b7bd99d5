//! A zone's model along its members' logs, a day at a time.

use color_eyre::eyre::Result;
use itertools::Itertools;
use jiff::civil::Date;
use tacit_lab::{Event, Lab, NodeEntry, ReportRow, StoredZoneModel};
use tacit_learn::fusion::ZoneReplay;
use tacit_learn::run::Pacing;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, NodeLog, Timeline};

pub struct ZoneScan {
    /// The id of the stored model.
    id: String,
    /// `None` for a member that the lab no longer has.
    members: Vec<Option<NodeEntry>>,
    days: Vec<Date>,
    replay: ZoneReplay,
    /// When the sink ran this very model.
    is_live: Timeline<bool>,
}

pub fn pacing(node: &NodeEntry) -> Pacing {
    if node.source.is_some() {
        Pacing::Messages
    } else {
        Pacing::EverySample
    }
}

impl ZoneScan {
    pub fn new(lab: &Lab, stored: StoredZoneModel) -> Result<Self> {
        let members = stored.zone_model.members.iter().zip(stored.node_models());
        let members: Vec<_> = members
            .map(|(member, own)| lab.node_for_model(&own.id, &member.node).cloned())
            .collect();
        let pacing = members
            .iter()
            .map(|node| node.as_ref().map_or(Pacing::EverySample, pacing));
        let replay = ZoneReplay::new(
            lab.runnable(&stored).into(),
            &Vec::from_iter(pacing),
            lab.config.heartbeat,
            &lab.config.time_zone,
        )?;
        Ok(Self {
            id: stored.id,
            members,
            days: Vec::new(),
            replay,
            is_live: Timeline::default(),
        })
    }

    /// Whether what it has read still holds, as it does not after an import of earlier days.
    pub fn is_current(&self, lab: &Lab) -> Result<bool> {
        let mut members = self.members.iter().flatten();
        Ok(members.all(|node| lab.roster.nodes.contains(node))
            && self.sample_days(lab)?.starts_with(&self.days))
    }

    /// Reads what is new. Gives `false` if `goes_on` says to stop.
    pub fn update(&mut self, lab: &Lab, goes_on: impl Fn() -> bool) -> Result<bool> {
        let days = self.sample_days(lab)?;
        // The last day that was read may have grown.
        self.days.pop();
        for &day in days.iter().skip(self.days.len()) {
            if !goes_on() {
                return Ok(false);
            }
            let log_of = |node: &Option<NodeEntry>| match node {
                Some(node) => lab.samples_of_day(node, day),
                None => Ok(NodeLog::default()),
            };
            let logs: Vec<_> = self.members.iter().map(log_of).try_collect()?;
            self.replay.extend(&logs);
            self.days.push(day);
        }
        Ok(true)
    }

    /// Takes a row about the zone, or about the collector.
    pub fn take_row(&mut self, row: &ReportRow) {
        if row.event.is_of_zone() || row.event == Event::Stop {
            self.is_live
                .paint(row.time..LabTime::MAX, row.model == self.id);
        }
    }

    /// Only where a node was `sampled`, and the sink has not answered already. Under Shewhart the
    /// log then holds only what was sent, which would pass for gaps.
    pub fn answers(&self, sampled: &Timeline<bool>) -> Timeline<Mark> {
        let is_left_out = Timeline::merge(LabTime::ALWAYS, &[sampled, &self.is_live], |flags| {
            !flags[0] || *flags[1]
        });
        let mut answers = self.replay.answers();
        for (span, _) in is_left_out.stretches(LabTime::ALWAYS) {
            answers.paint(span, Mark::Unknown);
        }
        answers
    }

    fn sample_days(&self, lab: &Lab) -> Result<Vec<Date>> {
        let members = self.members.iter().flatten();
        let days: Vec<_> = members.map(|node| lab.sample_days(node)).try_collect()?;
        Ok(days.into_iter().kmerge().dedup().collect())
    }
}
