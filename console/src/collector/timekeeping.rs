//! What the collector does when the system's clock steps, or when it finds that it has stood still.

use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr};
use tacit_lab::names::counted;
use tacit_lab::time::RealTime;
use tacit_lab::{Correction, Event, ReportRow, machine_clock};
use tacit_link::Waited;
use tacit_link::pauses::Receipt;
use tacit_recording::time::{LabTime, Length, MINUTE};
use tacit_sink::{Arrived, Sink};

use super::clock::{Evidence, Step};
use super::labeller::Labeller;
use super::{Collector, Done};

/// A correction that failed has read many files in vain.
const RETRY_CORRECTION_AFTER: Duration = Duration::from_secs(60);

/// So short a run in the clock's future was a slip of the clock then, and is no sign against it
/// now.
const BRIEF_RUN: Length = MINUTE;

impl Collector {
    /// The lab's time at an earlier uptime. A replay knows only its present.
    pub(super) fn time_at(&mut self, uptime: Length) -> LabTime {
        let now = self.clock.now();
        if self.clock.is_wall() {
            now.lab - (now.real - (RealTime(0) + uptime))
        } else {
            now.lab
        }
    }

    /// When a message reached its gateway, or else the link.
    pub(super) fn arrival(&mut self, receipt: Receipt, waited: Waited) -> Arrived {
        let read = self.time_at(receipt.read_at);
        let Waited::For(length) = waited else {
            return Arrived {
                time: read,
                is_untimed: true,
            };
        };
        let time = (read - length).max(LabTime::UNIX_EPOCH);
        let was_paused = self.clock.is_wall() && receipt.paused_at.is_some();
        Arrived {
            time,
            is_untimed: was_paused || self.clock.is_beyond_correction(time),
        }
    }

    pub(super) fn keep_time(&mut self) {
        if let Some(pause) = self.links.pause_watch.take_pause() {
            let start = self.time_at(pause.start);
            let length = (pause.end - pause.start).roughly();
            let detail =
                format!("the collector stood still for {length}, so what waited for it is untimed");
            self.note_lost_time(start, detail);
        }

        let evidence = if machine_clock::is_synchronised() {
            Evidence::Synchronised
        } else {
            Evidence::None
        };
        if Instant::now() >= self.next_correction
            && let Err(error) = self.settle_clock(evidence)
        {
            self.next_correction = Instant::now() + RETRY_CORRECTION_AFTER;
            self.warnings.add_error(error);
        }
    }

    /// Before the first row of a run. A lab whose files lie in the future has to choose.
    pub(super) fn settle_clock_at_start(&mut self) {
        if self.clock.is_guess()
            && self.is_future_brief()
            && let Err(error) = self.settle_clock(Evidence::Certain)
        {
            self.warnings.add_error(error);
        }
        self.keep_time();
        if self.clock.is_guess()
            && let Some(ahead) = self.clock.disagreement()
        {
            let behind = ahead.abs().roughly();
            let detail = format!(
                "the clock is {behind} behind the lab's files, so times are counted on from them"
            );
            let now = self.clock.now().lab;
            self.log_gap(now, detail);
        }
    }

    pub(super) fn trust_clock(&mut self) -> Result<Done> {
        self.settle_clock(Evidence::Certain)?;
        Ok(Done::TrustedClock)
    }

    fn is_future_brief(&self) -> bool {
        let Ok(rows) = self.lab.reports(LabTime::wall_clock()..LabTime::MAX) else {
            return false;
        };
        let first_and_last = rows.first().zip(rows.last());
        first_and_last.is_none_or(|(first, last)| {
            first.event == Event::Start && last.heard - first.heard < BRIEF_RUN
        })
    }

    fn settle_clock(&mut self, evidence: Evidence) -> Result<()> {
        let before = self.clock.now().lab;
        let is_wanted = self.started.is_some() || evidence == Evidence::Certain;
        match self.clock.look_for_step(evidence) {
            Some(Step::Gap(length)) => {
                let detail = format!("the clock jumped {} forward", length.roughly());
                self.warnings.add(format!(
                    "{detail}: the machine was paused, or earlier times are off by that"
                ));
                self.note_lost_time(before, detail);
            }
            // A command that only looks at a lab sets no row aside.
            Some(Step::Correction(correction)) if is_wanted || correction.overrun().is_empty() => {
                self.correct_times(&correction)
                    .wrap_err("the lab's times could not be put right")?;
            }
            _ => {}
        }
        Ok(())
    }

    fn correct_times(&mut self, correction: &Correction) -> Result<()> {
        self.with_sink(Sink::log_traffic);
        self.save()?;

        let set_aside = self.clock.correct(&mut self.lab, correction)?;

        // All that is remembered has the wrong times too.
        self.labeller = Labeller::new(self.lab.labels()?);
        self.journal.forget_recent();
        self.started = self.started.map(|started| started + correction.by);
        self.restart_sink()?;

        let detail = describe(correction, set_aside);
        tracing::info!("{detail}");
        self.warnings.add(detail.clone());
        let now = self.clock.now().lab;
        self.note_lost_time(now, detail);
        self.refused_claims.correct_times(&self.lab, correction)
    }

    /// Every node may now look overdue, so all are asked again.
    fn note_lost_time(&mut self, since: LabTime, detail: String) {
        if self.clock.is_wall() {
            self.log_gap(since, detail);
            self.call_roll();
        }
    }

    fn log_gap(&mut self, since: LabTime, detail: String) {
        // With no collection under way, a row would read as a collector that was killed.
        if self.started.is_some() {
            let row = ReportRow {
                detail,
                time: since,
                ..ReportRow::new(Event::Gap, self.clock.now().lab)
            };
            self.journal.log(&self.lab, row);
        }
    }
}

fn describe(correction: &Correction, set_aside: usize) -> String {
    let length = correction.by.abs().roughly();
    if set_aside > 0 {
        let rows = counted(set_aside, "row");
        format!(
            "the lab lay up to {length} in the future, \
             so the folders called `untimed` now hold {rows} of it"
        )
    } else if correction.by > Length::ZERO {
        format!("the clock was {length} behind, and the times that it gave have been put right")
    } else {
        format!("the clock was {length} ahead, and the times that it gave have been put right")
    }
}
