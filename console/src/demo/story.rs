//! What happens to the demo's room once its nodes have fallen quiet: a lamp is changed.

use jiff::tz::TimeZone;
use tacit_protocol::ProgramId;
use tacit_recording::time::{DAY, LabTime, Length};

use crate::sim::{Director, Playback, Testbed};

/// The desk whose lamp is changed. Its node and its zone have this name.
pub const DESK: &str = "door";

const LAMP_CHANNEL: &str = "light";
const NEW_LAMP_GAIN: f64 = 0.4;

/// Time to watch the nodes' silence: 25 s at the usual speed.
const QUIET_TIME: Length = Length::minutes(50);

/// The time-lapse takes as long to watch as this does at the usual speed.
const TIME_LAPSE_AS: Length = Length::minutes(30);

/// The time-lapse ends when people arrive, so that a new model has something to show.
const MORNING: Length = Length::hours(8);

pub struct Story {
    chapter: Chapter,
    usual_speed: f64,
    time_zone: TimeZone,
}

#[derive(Clone, Copy)]
enum Chapter {
    Streaming,
    Quiet { until: LabTime },
    TimeLapse { until: LabTime, outdated: ProgramId },
    Failing { outdated: ProgramId },
    Mended,
}

impl Story {
    pub fn new(usual_speed: f64, time_zone: TimeZone) -> Self {
        Self {
            chapter: Chapter::Streaming,
            usual_speed,
            time_zone,
        }
    }

    /// A dimmer lamp shows once a whole working day has passed under it.
    fn morning_after_next_working_day(&self, now: LabTime) -> LabTime {
        let mut day = now + DAY;
        while !day.is_working_day(&self.time_zone) {
            day += DAY;
        }
        (day + DAY).midnight(&self.time_zone) + MORNING
    }
}

impl Director for Story {
    fn before_step(&mut self, testbed: &mut Testbed, playback: &mut Playback) {
        let now = testbed.now();
        let running = testbed.program_of(DESK).unwrap_or(ProgramId::FULL);
        self.chapter = match self.chapter {
            Chapter::Streaming if running != ProgramId::FULL => Chapter::Quiet {
                until: now + QUIET_TIME,
            },
            Chapter::Quiet { until } if until <= now => {
                testbed.scale_channel(DESK, LAMP_CHANNEL, NEW_LAMP_GAIN);
                testbed.hide_truth(DESK, true);
                let until = self.morning_after_next_working_day(now);
                playback.speed = Some(self.usual_speed * (until - now).share_of(TIME_LAPSE_AS));
                Chapter::TimeLapse {
                    until,
                    outdated: running,
                }
            }
            Chapter::TimeLapse { until, outdated } if until <= now => {
                playback.speed = Some(self.usual_speed);
                Chapter::Failing { outdated }
            }
            Chapter::Failing { outdated } if outdated != running => {
                testbed.hide_truth(DESK, false);
                Chapter::Mended
            }
            chapter => chapter,
        };
    }
}
