//! What is worth telling: a new settled cluster, an anomaly, drift, a moved centre, and when to
//! save.

use tacit_protocol::Label;
use tacit_protocol::uplink::Answer;

use super::Clusterer;
use super::geometry::{CODES_PER_ZOOM, Nearest};
use super::magnitude::Magnitude;
use super::rows::Row;

/// No sample is an anomaly, and nothing is saved, until this many have shown what is typical.
const WARM_UP_SAMPLES: u16 = 64;

/// Another centre is clearly nearer at three quarters of the squared distance. This keeps a room
/// that sits on a boundary quiet.
const CLEARLY_NEARER_CODES: u16 = 425;

/// No centre's row starts here, since the channels come first in the memory.
const UNSETTLED: Row = 0;

#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// Samples seen, saturating.
    pub age: u16,
    /// Seven of eight samples are within this distance of their centre.
    pub spread: Magnitude,
    samples_since_saving: u16,
    /// Rises with each sample that is far from all the home centres, and falls with each other.
    samples_away: u16,
    /// The centre whose cluster is the answer, or [`UNSETTLED`] after a gap.
    settled: Row,
    /// For how many samples in a row another cluster has been clearly nearer than the settled one.
    doubts: u8,
    /// For how many more samples the last anomaly is reported, so that a burst costs two packets.
    anomaly_samples_left: u8,
    has_drifted: bool,
    /// All centres are to be sent, even if they have not moved.
    pub must_send_all: bool,
    has_unsaved_move: bool,
}

impl Watch {
    pub fn restart(&mut self) {
        self.settled = UNSETTLED;
        self.must_send_all = true;
    }

    /// Steps up and down of 7 to 1 balance at the spread's quantile. They shrink with age, to a
    /// 1,024th of an octave.
    fn follow_spread(&mut self, distance: Magnitude) {
        let mut step = Magnitude::OCTAVE;
        let mut age = self.age;
        while age > 1 && step > 1 {
            step /= 2;
            age /= 2;
        }
        self.spread = if distance > self.spread {
            self.spread.raised(7 * step)
        } else {
            self.spread.lowered(step)
        };
    }
}

impl<const BYTES: usize> Clusterer<BYTES> {
    pub(super) fn answer(&self) -> Answer {
        Answer {
            anomaly: self.watch.anomaly_samples_left > 0,
            drift: self.watch.has_drifted,
            ..Answer::of(Label(self.label(self.watch.settled)))
        }
    }

    /// Judges the sample by the centres as they were before it came, and returns its distance from
    /// them.
    #[inline(never)]
    pub(super) fn watch_sample(&mut self) -> Magnitude {
        let nearest = self.nearest_centre(self.sample);
        let far = self.typical_distance().raised(self.body.plan.far);
        self.settle(nearest);
        self.follow_drift(far.lowered(Magnitude::OCTAVE));

        let watch = &mut self.watch;
        watch.anomaly_samples_left = watch.anomaly_samples_left.saturating_sub(1);
        if nearest.distance > far && watch.age >= WARM_UP_SAMPLES {
            watch.anomaly_samples_left = self.body.plan.settle;
        }

        watch.follow_spread(nearest.distance);
        watch.age = watch.age.saturating_add(1);
        nearest.distance
    }

    #[inline(never)]
    fn typical_distance(&self) -> Magnitude {
        let zoom_codes = u16::from(self.zoom) * CODES_PER_ZOOM;
        let grain = Magnitude(self.body.plan.grain).lowered(zoom_codes);
        self.watch.spread.max(grain)
    }

    #[inline(never)]
    fn settle(&mut self, nearest: Nearest) {
        let settled = self.watch.settled;
        if settled != UNSETTLED && !self.is_vacant(settled) {
            let to_settled = self.distance(self.sample, settled);
            if nearest.distance.raised(CLEARLY_NEARER_CODES) < to_settled {
                self.watch.doubts += 1;
            } else {
                self.watch.doubts = 0;
            }
            if self.watch.doubts < self.body.plan.settle {
                return;
            }
        }
        self.watch.settled = nearest.row;
        self.watch.doubts = 0;
    }

    /// The centres follow the stream, so drift shows only against those of an earlier time. The
    /// home centres keep up with them while the node is learning, and once drift has been found.
    #[inline(never)]
    fn follow_drift(&mut self, far: Magnitude) {
        if self.watch.age >= self.body.plan.learning {
            let homes = self.rows(self.first_home(), self.first_point);
            if self.nearest(self.sample, homes).distance <= far {
                self.watch.samples_away = self.watch.samples_away.saturating_sub(1);
                if self.watch.samples_away == 0 {
                    self.watch.has_drifted = false;
                }
                return;
            }
            if self.watch.samples_away < self.body.plan.patience {
                self.watch.samples_away += 1;
                return;
            }
            self.watch.has_drifted = true;
        }
        self.copy_centres_to(self.first_home());
    }

    /// A bit for each centre to send, which from now on counts as sent.
    #[inline(never)]
    pub(super) fn take_moved_centres(&mut self) -> u16 {
        let negligible = self.typical_distance().lowered(self.body.plan.near);
        let mut to_send = 0;
        let mut bit = 1u16;
        for centre in self.centre_rows() {
            if !self.is_vacant(centre) {
                let has_moved = self.distance_to_sent(centre, centre) > negligible;
                if has_moved {
                    self.watch.has_unsaved_move = true;
                }
                if has_moved || self.watch.must_send_all {
                    self.copy_row(centre, self.sent_row(centre));
                    to_send |= bit;
                }
            }
            bit <<= 1;
        }
        self.watch.must_send_all = false;
        to_send
    }

    /// Notes are saved only after a centre has moved: each time the node's age has doubled, and
    /// then at most once in the plan's `save_every`.
    pub(super) fn is_time_to_save(&mut self) -> bool {
        let watch = &mut self.watch;
        watch.samples_since_saving = watch.samples_since_saving.saturating_add(1);

        let doubling = match watch.age {
            u16::MAX => u16::MAX,
            age => (age / 2).max(WARM_UP_SAMPLES),
        };
        let wait = doubling.min(self.body.plan.save_every);
        let is_time = watch.has_unsaved_move && watch.samples_since_saving >= wait;
        if is_time {
            watch.samples_since_saving = 0;
            watch.has_unsaved_move = false;
        }
        is_time
    }
}
