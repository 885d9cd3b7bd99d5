//! Keeping each zone's belief up to date, and logging what decided it.

use tacit_lab::{Event, ReportRow, Zone};
use tacit_recording::time::LabTime;

use super::Sink;
use super::zone_decision::Decision;
use crate::context::LabContext;
use crate::effect::Effect;

impl Sink {
    pub(super) fn refresh_zone(&mut self, context: &LabContext, name: &str, time: LabTime) {
        let Ok(zone) = context.config.zone(name) else {
            return;
        };
        let decision = self.decide(zone, context.roster);
        let row = decision.row(zone);
        let belief = decision.belief;
        let trail = self.zone_trails.get_or_begin(&zone.name);
        let time = trail.extend(belief, time, context.now.lab);

        let is_news = match self.zone_rows.get(&zone.name.to_lowercase()) {
            Some(last) => !says_the_same(last, &row) || is_old(last, context),
            // A vote follows from the nodes' own rows, and a zone is unknown to begin with.
            None => !is_vote(&row) && !row.class.is_empty(),
        };
        if is_news {
            self.log_zone(ReportRow { time, ..row }, context.now.lab);
        }
    }

    /// Like a node's heartbeat, so that whoever reads the last day's rows finds each zone's answer.
    pub(super) fn repeat_zone_rows(&mut self, context: &LabContext) {
        let old_rows = self.zone_rows.values().filter(|row| is_old(row, context));
        for zone in Vec::from_iter(old_rows.map(|row| row.name.clone())) {
            self.refresh_zone(context, &zone, context.now.lab);
        }
    }

    fn log_zone(&mut self, mut row: ReportRow, now: LabTime) {
        row.heard = now;
        let key = row.name.to_lowercase();
        if is_vote(&row) {
            self.zone_rows.remove(&key);
        } else {
            self.zone_rows.insert(key, row.clone());
        }
        self.effects.push(Effect::Report(row));
    }
}

impl Decision<'_> {
    /// The row's times are left for the caller to set.
    fn row(&self, zone: &Zone) -> ReportRow {
        let (event, detail) = match (&self.degraded, self.run) {
            (Some(degraded), _) => (Event::Degraded, degraded.to_string()),
            (None, Some(_)) => (Event::Zone, String::new()),
            (None, None) => (Event::Vote, String::new()),
        };
        let model = self.run.map(|run| run.program.id.clone());
        ReportRow {
            name: zone.name.clone(),
            class: self.belief.class().unwrap_or_default().to_owned(),
            model: model.unwrap_or_default(),
            detail,
            ..ReportRow::new(event, LabTime::MIN)
        }
    }
}

fn is_old(row: &ReportRow, context: &LabContext) -> bool {
    context.now.lab - row.heard >= context.config.heartbeat
}

fn is_vote(row: &ReportRow) -> bool {
    row.event == Event::Vote
}

fn says_the_same(one: &ReportRow, other: &ReportRow) -> bool {
    one.event == other.event
        && one.class == other.class
        && one.model == other.model
        && one.detail == other.detail
}
