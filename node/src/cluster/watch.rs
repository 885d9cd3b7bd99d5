//! What is worth telling: a new settled cluster, an anomaly, drift, a moved centre, and when to save.

use tacit_protocol::Label;
use tacit_protocol::uplink::Answer;

use super::Clusterer;
use super::magnitude::Magnitude;
use super::rows::Row;

/// No sample is an anomaly, and nothing is saved, until this many have shown what is typical.
const WARM_UP: u16 = 64;

/// Another centre is clearly nearer at three quarters of the squared distance. This keeps a room that sits
/// on a boundary quiet.
const CLEARLY: u16 = 425;

#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// Samples seen, saturating.
    pub age: u16,
    /// Seven of eight samples are within this distance of their centre.
    pub spread: Magnitude,
    since_saving: u16,
    /// Rises with each sample that is far from all the home centres, and falls with each other.
    unrest: u16,
    /// The settled cluster's centre, or 0 after a gap.
    pub settled: Row,
    /// For how many samples in a row another cluster has been clearly nearer than the settled one.
    doubts: u8,
    /// For how many more samples the last anomaly is reported, so that a burst costs two packets.
    alarm: u8,
    drift: bool,
    /// All centres are to be sent, even if they have not moved.
    pub tells_all: bool,
    is_unsaved: bool,
}

impl<const BYTES: usize> Clusterer<BYTES> {
    #[inline(never)]
    fn typical_distance(&self) -> Magnitude {
        let grain =
            Magnitude(self.body.plan.grain).lowered(u16::from(self.zoom) * 2 * Magnitude::OCTAVE);
        self.watch.spread.max(grain)
    }

    /// Judges the sample by the centres as they were before it came, and returns its distance from them.
    #[inline(never)]
    pub(super) fn judge(&mut self) -> Magnitude {
        let (nearest, distance) = self.nearest_centre(self.sample);
        let far = self.typical_distance().raised(self.body.plan.far);
        self.settle(nearest, distance);
        self.follow_drift(far.lowered(Magnitude::OCTAVE));
        let watch = &mut self.watch;
        watch.alarm = watch.alarm.saturating_sub(1);
        if distance > far && watch.age >= WARM_UP {
            watch.alarm = self.body.plan.settle;
        }
        // Steps up and down of 7 to 1 balance at that quantile. They shrink with age, to a 1,024th of an octave.
        let (mut step, mut age) = (Magnitude::OCTAVE, watch.age);
        while age > 1 && step > 1 {
            (step, age) = (step / 2, age / 2);
        }
        watch.spread = if distance > watch.spread {
            watch.spread.raised(8 * step - step)
        } else {
            watch.spread.lowered(step)
        };
        watch.age = watch.age.saturating_add(1);
        distance
    }

    pub(super) fn answer(&self) -> Answer {
        let label = self.label(self.watch.settled);
        Answer {
            anomaly: self.watch.alarm > 0,
            drift: self.watch.drift,
            ..Answer::of(Label(label))
        }
    }

    #[inline(never)]
    fn settle(&mut self, nearest: Row, distance: Magnitude) {
        let settled = self.watch.settled;
        if settled != 0 && self.weight(settled) != Magnitude::ZERO {
            let is_doubted = distance.raised(CLEARLY) < self.distance(self.sample, settled);
            self.watch.doubts = if is_doubted { self.watch.doubts + 1 } else { 0 };
            if self.watch.doubts < self.body.plan.settle {
                return;
            }
        }
        (self.watch.settled, self.watch.doubts) = (nearest, 0);
    }

    /// The centres follow the stream, so drift shows only against those of an earlier time.
    #[inline(never)]
    fn follow_drift(&mut self, far: Magnitude) {
        if self.watch.age >= self.body.plan.learning {
            if self
                .nearest(self.sample, self.rows(self.points - self.span, self.points))
                .1
                <= far
            {
                self.watch.unrest = self.watch.unrest.saturating_sub(1);
                self.watch.drift &= self.watch.unrest > 0;
                return;
            }
            if self.watch.unrest < self.body.plan.patience {
                self.watch.unrest += 1;
                return;
            }
            self.watch.drift = true;
        }
        self.copy_centres(2 * self.span);
    }

    /// To the rows that lie `offset` further on.
    #[inline(never)]
    pub(super) fn copy_centres(&mut self, offset: Row) {
        for centre in self.centre_rows() {
            self.copy_row(centre, centre + offset);
        }
    }

    /// The centres to send, which from now on count as sent.
    #[inline(never)]
    pub(super) fn take_moved_centres(&mut self) -> u16 {
        let enough = self.typical_distance().lowered(self.body.plan.near);
        let (mut moved, mut bit) = (0, 1u16);
        for centre in self.centre_rows() {
            if self.weight(centre) != Magnitude::ZERO {
                let is_news = self.mismatch(centre, centre) > enough;
                self.watch.is_unsaved |= is_news;
                if is_news || self.watch.tells_all {
                    self.copy_row(centre, centre + self.span);
                    moved |= bit;
                }
            }
            bit <<= 1;
        }
        self.watch.tells_all = false;
        moved
    }

    /// Notes are saved only after a centre has moved: each time the node's age has doubled, and then at most
    /// once in the plan's `save_every`.
    pub(super) fn is_time_to_save(&mut self) -> bool {
        let watch = &mut self.watch;
        watch.since_saving = watch.since_saving.saturating_add(1);
        let wait = if watch.age == u16::MAX {
            u16::MAX
        } else {
            (watch.age / 2).max(WARM_UP)
        };
        let is_time = watch.is_unsaved && watch.since_saving >= wait.min(self.body.plan.save_every);
        if is_time {
            (watch.since_saving, watch.is_unsaved) = (0, false);
        }
        is_time
    }
}
