//! Reading a node's log a day at a time into its [`Overview`], and keeping up as it grows.

use std::ops::Range;

use color_eyre::eyre::Result;
use jiff::civil::Date;
use tacit_lab::{Lab, NodeEntry, ReportRow};
use tacit_learn::run::Replay;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, NodeLog, Timeline};

use super::answers;
use super::overview::Overview;
use super::zone_scan::{ZoneScan, pacing};

/// The reports of all nodes share their files, so only this much of them is in memory at once.
const REPORTS_AT_ONCE: Length = Length::days(7);

#[derive(Default)]
pub struct Scan {
    node: NodeEntry,
    days: Vec<Date>,
    overview: Overview,
    replay: Option<Replay>,
    /// In place of `replay`, if the model spans the node's zone.
    zone: Option<ZoneScan>,
    /// A zone's model reads the logs of all its members, which is too much for a glance at one.
    pub skips_zone_model: bool,
    /// What the node itself has answered.
    reported: Timeline<Mark>,
    /// What a model that spanned its zone has answered. The node then has no answer of its own.
    reported_of_zone: Timeline<Mark>,
    reports_until: Option<LabTime>,
    /// The id of the model of `replay`.
    model: String,
    /// When the node ran that very model.
    is_live: Timeline<bool>,
    /// When its samples are history, and so only close to what it read.
    is_history: Timeline<bool>,
}

impl Scan {
    /// Reads what is new. Gives `None` if `goes_on` says to stop.
    pub fn update(
        &mut self,
        lab: &Lab,
        node: &NodeEntry,
        now: LabTime,
        goes_on: impl Fn() -> bool,
    ) -> Result<Option<Overview>> {
        let days = lab.sample_days(node)?;
        if !self.can_continue(lab, node, &days)? {
            *self = Self::new(lab, node, self.skips_zone_model)?;
        }
        // The last day that was read may have grown.
        self.days.pop();
        for &day in &days[self.days.len()..] {
            if !goes_on() {
                return Ok(None);
            }
            self.take_samples(&lab.samples_of_day(node, day)?);
            self.days.push(day);
        }
        if let Some(zone) = &mut self.zone
            && !zone.update(lab, goes_on)?
        {
            return Ok(None);
        }
        self.read_reports(lab, now)?;
        Ok(Some(Overview {
            answers: self.answers(),
            ..self.overview.clone()
        }))
    }

    /// Whether what has been read still holds for `node`, which now has samples on `days`.
    fn can_continue(&self, lab: &Lab, node: &NodeEntry, days: &[Date]) -> Result<bool> {
        let is_zone_current = match &self.zone {
            Some(zone) => zone.is_current(lab)?,
            None => self.skips_zone_model || !self.overview.is_of_zone,
        };
        Ok(is_zone_current && self.node == *node && days.starts_with(&self.days))
    }

    fn take_samples(&mut self, day: &NodeLog) {
        self.overview.add(day);
        for stretch in day.channels.iter().flat_map(|channel| &channel.history) {
            self.is_history.paint(stretch.span.clone(), true);
        }
        if let Some(replay) = &mut self.replay {
            replay.extend(day);
        }
    }

    /// What was reported, under what the model answers when it is run here on the samples.
    fn answers(&self) -> Timeline<Mark> {
        let mut answers = self.reported.clone();
        for (span, mark) in self.reported_of_zone.stretches(LabTime::ALWAYS) {
            if mark.class().is_some() {
                answers.paint(span, mark.clone());
            }
        }
        if let Some(replay) = &self.replay {
            overlay(&mut answers, replay.answers(), LabTime::ALWAYS);
        } else if let Some(zone) = &self.zone {
            let replayed = zone.answers(&self.overview.sampled);
            overlay(&mut answers, &replayed, LabTime::ALWAYS);
        }

        // Where the log is only history, the node saw the readings themselves, so its word stands.
        let node_knows_better = Timeline::merge(
            LabTime::ALWAYS,
            &[&self.is_live, &self.is_history],
            |flags| *flags[0] && *flags[1],
        );
        for (span, _) in node_knows_better.stretches(LabTime::ALWAYS) {
            overlay(&mut answers, &self.reported, span);
        }
        answers
    }

    /// The model is the one that the node should run, or else the one that was trained for it.
    fn new(lab: &Lab, node: &NodeEntry, skips_zone_model: bool) -> Result<Self> {
        // The screen's copy lacks the calibrations that were set since it opened.
        let lab = &Lab::open(lab.folder())?;
        let mut scan = Self {
            node: node.clone(),
            overview: Overview::new(node),
            skips_zone_model,
            ..Self::default()
        };
        for id in [&node.model, &node.trained].into_iter().flatten() {
            let stored = lab.model(id)?;
            let of_zone = lab.zone_model_of(&stored)?;
            if let Some(of_zone) = of_zone.filter(|model| node.is_in(&model.zone)) {
                scan.overview.model = Some(of_zone.title());
                scan.overview.is_of_zone = true;
                if !skips_zone_model {
                    scan.zone = Some(ZoneScan::new(lab, of_zone)?);
                }
                break;
            }
            if stored.model.scheme.is_on_node() || stored.model.number.is_some() {
                scan.overview.model = Some(stored.title());
                scan.model = stored.id;
                scan.replay = Some(Replay::new(
                    stored.model,
                    pacing(node),
                    &lab.config.time_zone,
                )?);
                break;
            }
        }
        Ok(scan)
    }

    fn read_reports(&mut self, lab: &Lab, now: LabTime) -> Result<()> {
        let first_sample = self.overview.span().map(|span| span.start);
        let mut start = self
            .reports_until
            .or(first_sample)
            .unwrap_or(now - REPORTS_AT_ONCE);
        while start <= now {
            let rows = lab.reports(start..start + REPORTS_AT_ONCE)?;
            for row in &rows {
                self.take_row(row);
            }
            // Rows reach the disk late, so the next reading goes on from the last that was there.
            self.reports_until = Some(rows.last().map_or(start, |row| row.heard));
            start += REPORTS_AT_ONCE;
        }
        Ok(())
    }

    fn take_row(&mut self, row: &ReportRow) {
        let is_of_zone = row.event.is_of_zone();
        if row.node.is_none() && (!is_of_zone || self.node.was_in(&row.name, row.time)) {
            answers::paint(&mut self.reported_of_zone, row);
            if let Some(zone) = &mut self.zone {
                zone.take_row(row);
            }
        }
        if !is_of_zone && row.node.is_none_or(|number| number == self.node.number) {
            answers::paint(&mut self.reported, row);
            if row.event.is_answer() {
                self.is_live
                    .paint(row.time..LabTime::MAX, row.model == self.model);
            }
        }
    }
}

/// Paints what `top` knows of `span` over `answers`.
fn overlay(answers: &mut Timeline<Mark>, top: &Timeline<Mark>, span: Range<LabTime>) {
    for (stretch, mark) in top.stretches(span) {
        answers.paint(stretch, mark.clone());
    }
}
