//! Getting rows onto the disk, and only then telling their senders so.

use std::io;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr};

use super::Collector;
use super::access::LockError;
use super::syncer::Confirmations;

/// With the time that a sync takes, this is the most that a power cut loses.
const SAVE_EVERY: Duration = Duration::from_millis(400);

/// Writing a thousand nodes' files for each acknowledgement would leave no time to collect. So the
/// next write waits this many times as long as the last one took.
const REST_PER_WRITE: u32 = 4;

/// When the collector next saves.
pub struct SaveSchedule {
    routine: Instant,
    /// If a node awaits an acknowledgement.
    urgent: Instant,
}

impl SaveSchedule {
    pub fn after_write(started: Instant) -> Self {
        let rest = started.elapsed() * REST_PER_WRITE;
        Self {
            routine: started + SAVE_EVERY,
            urgent: started + rest.min(SAVE_EVERY),
        }
    }
}

impl Collector {
    /// `None` while the disk is busy with the last save.
    pub(super) fn next_save(&self) -> Option<Instant> {
        if self.syncer.is_busy() {
            None
        } else if self.unsent_acks.is_empty() {
            Some(self.save_schedule.routine)
        } else {
            Some(self.save_schedule.urgent)
        }
    }

    /// Never waits for the disk. A failure becomes an alert.
    pub(super) fn save_if_due(&mut self) {
        if let Some(synced) = self.syncer.poll()
            && let Err(error) = self.confirm(synced)
        {
            self.warnings.add_error(error);
        }
        if self.next_save().is_some_and(|due| due <= Instant::now()) {
            let started = Instant::now();
            let outcome = self.start_saving();
            self.journal.note_write(outcome);
            self.save_schedule = SaveSchedule::after_write(started);
        }
    }

    /// Saves the labels that came from links. A failure becomes an alert.
    pub(super) fn save_waiting_labels(&mut self) {
        let saved = self.labeller.save_waiting(&self.lab);
        self.journal.note_write(saved);
    }

    /// Returns when all is on the disk.
    pub(super) fn save(&mut self) -> Result<()> {
        let earlier = self.finish_saving();
        let started = self.start_saving();
        earlier.and(started).and(self.finish_saving())
    }

    fn start_saving(&mut self) -> Result<()> {
        // If the write fails, these are dropped, and their nodes try again.
        let acks = std::mem::take(&mut self.unsent_acks);
        let written = self.write_files();
        let mut unsynced = self.journal.writer.take_unsynced();
        let written = written.and_then(|()| self.refused_claims.write(&self.lab, &mut unsynced));

        let now = self.clock.now();
        let mut received = self.links.received_counts();
        received.retain(|&(link, _)| !self.sink.holds_samples(link, now));
        let confirmations = match written {
            Ok(()) => Confirmations { acks, received },
            Err(_) => Confirmations::default(),
        };

        if unsynced.is_empty() {
            self.confirm(Ok(confirmations))?;
        } else {
            self.syncer.start(unsynced, confirmations)?;
        }
        written
    }

    fn finish_saving(&mut self) -> Result<()> {
        match self.syncer.wait() {
            Some(synced) => self.confirm(synced),
            None => Ok(()),
        }
    }

    fn confirm(&mut self, synced: io::Result<Confirmations>) -> Result<()> {
        let confirmations =
            synced.wrap_err("the disk may have lost the latest rows. Check it, or move the lab")?;
        for (route, ack) in &confirmations.acks {
            self.links.send(route, ack);
        }
        // A link notes its progress in the lab.
        if self.follow_lab().is_ok() {
            self.links.confirm_saved(&confirmations.received);
        }
        Ok(())
    }

    /// Writes what it can where readers see it, and gives the first error. What fails stays for
    /// the next time.
    pub(super) fn write_files(&mut self) -> Result<()> {
        self.follow_lab()?;
        let clock = self.clock.store(&self.lab);
        // The roster goes first, so that no folder of samples has a number that a later node could
        // get.
        let roster = if self.is_roster_unsaved || self.lab.has_lost_roster() {
            self.save_roster()
        } else {
            Ok(())
        };
        let labels = self.labeller.save_waiting(&self.lab);
        let rows = self.journal.writer.flush(&self.lab);
        clock.and(roster).and(labels)?;
        Ok(rows?)
    }

    pub(super) fn save_roster(&mut self) -> Result<()> {
        self.lab.add_missing_zones()?;
        self.lab.save_roster()?;
        self.is_roster_unsaved = false;
        Ok(())
    }

    /// Goes on in the lab's new place if it has been moved, and stops if it is gone.
    pub(super) fn follow_lab(&mut self) -> Result<()> {
        let folder = self.lock.find_lab().inspect_err(|error| {
            if error.downcast_ref().is_some_and(LockError::is_final) {
                self.ask_to_stop();
            }
        })?;
        if folder != self.lab.folder() {
            tracing::info!("the lab has moved to {}", folder.display());
            self.lab.follow_move(folder);
            self.links.restart_brokers(&self.lab)?;
        }
        Ok(())
    }
}
