//! The signal of a device without our firmware, from the strengths among its readings.

use tacit_recording::time::LabTime;
use tacit_recording::{is_of_wifi, is_signal_strength};

use super::NodeContext;

/// Anything else is on another scale, as Tasmota's `RSSI` in percent is.
const DBM: std::ops::Range<f64> = -160.0..0.0;

impl NodeContext<'_> {
    /// `row` has a value for each channel. Of several gateways, the one that hears best counts.
    pub(super) fn hear_signal(&mut self, row: &[f64], heard: LabTime) {
        let readings = self.entry.channels.iter().zip(row);
        let strengths = readings
            .filter(|(channel, dbm)| DBM.contains(dbm) && is_signal_strength(&channel.name));
        let Some((channel, &dbm)) = strengths.max_by(|one, other| one.1.total_cmp(other.1)) else {
            return;
        };
        // The cast stops at -128 dBm. Only LoRa hears weaker signals.
        let dbm = dbm.round() as i8;
        let is_wifi = is_of_wifi(&channel.name);
        let was_weak = self.entry.vitals.map(|vitals| vitals.is_signal_weak);
        let vitals = self.entry.note_device_signal(dbm, is_wifi, heard);
        self.peer.unlogged.signal_dbm = Some(dbm);
        if was_weak != Some(vitals.is_signal_weak) {
            self.save_vitals();
        }
    }
}
