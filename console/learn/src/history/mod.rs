//! How closely a quiet node keeps each channel's history.
//!
//! The user asks for [`Tolerances`], and [`choose`] makes them into a [`Coding`] for each channel.
//! The node's own rule does the coding, here as on a chip.

mod choice;
mod coding;
mod recent;
mod sensitivity;
mod tolerances;
mod usual_heartbeats;
mod variation;

pub use choice::{choose, widened};
pub use coding::Coding;
use jiff::tz::TimeZone;
pub use recent::{Recent, Sensor};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{HistoryStretch, NodeLog};
pub use tolerances::{NotTolerances, Tolerances};
pub use usual_heartbeats::UsualHeartbeats;

use crate::SavedModel;
use crate::belief::factory_heartbeat;

/// `log` as the lab would have it if the node had run `model`, and kept history by default, from
/// the row `from` on. The tolerances come from the rows before that.
pub fn simulate(log: &NodeLog, from: usize, model: &SavedModel, time_zone: &TimeZone) -> NodeLog {
    let heartbeat = factory_heartbeat();
    let recent = Recent::of_log(log, 0..from, model, heartbeat, time_zone);
    let codings = choose(&recent, &Tolerances::Auto);

    let mut kept = log.clone();
    let times = &log.times[from..];
    let Some((&first, &last)) = times.first().zip(times.last()) else {
        return kept;
    };
    for (channel, coding) in kept.channels.iter_mut().zip(codings) {
        let values = &mut channel.values[from..];
        coding.apply(values);
        if coding.rests() {
            keep_one_per_heartbeat(values, times, heartbeat);
        }
        channel.add_history(HistoryStretch {
            span: first..last.just_after(),
            tolerance: coding.tolerance,
            rest: coding.rests().then_some(heartbeat),
        });
    }
    kept
}

/// Blanks the `values` that a resting channel would not have read.
fn keep_one_per_heartbeat(values: &mut [f64], times: &[LabTime], heartbeat: Length) {
    let mut due = LabTime::MIN;
    for (value, &time) in values.iter_mut().zip(times) {
        if time < due {
            *value = f64::NAN;
        } else {
            due = time + heartbeat;
        }
    }
}
