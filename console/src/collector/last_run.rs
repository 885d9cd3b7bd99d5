//! What the lab's files say of the collector before this one.

use tacit_lab::{Event, Lab, Labels};
use tacit_recording::time::LabTime;

use super::warnings::Warnings;

pub struct LastRun {
    /// The latest time in the lab's files.
    pub last_alive: Option<LabTime>,
    pub was_killed: bool,
}

impl LastRun {
    pub fn of(lab: &Lab, labels: &Labels, warnings: &mut Warnings) -> Self {
        // A damaged log must not keep collection from starting.
        let last_report = lab.last_report().unwrap_or_else(|error| {
            warnings.add_error(error);
            None
        });
        let mut last_alive = labels
            .last_recorded()
            .max(last_report.as_ref().map(|row| row.heard));
        let was_killed =
            labels.has_open_events() || last_report.is_some_and(|row| row.event != Event::Stop);
        if was_killed || last_alive.is_none() {
            last_alive = last_alive.max(lab.last_collected_of_any().unwrap_or_default());
        }
        Self {
            last_alive,
            was_killed,
        }
    }
}
