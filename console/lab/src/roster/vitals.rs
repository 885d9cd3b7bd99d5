//! A node's last supply and signal, and whether they are cause for concern.

use std::iter;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tacit_protocol::Vitals;
use tacit_recording::time::{LabTime, Length};

use super::NodeEntry;
use crate::Battery;

/// A battery recovers a little with rest and warmth, so it stays low until it is this far above.
const RECOVERY_MV: u16 = 150;

/// A node that restarts with a voltage this far from its last has been given another supply.
const OTHER_SUPPLY_MV: u16 = 200;

/// An XBee and an ESP32 hear down to nearly -100 dBm, and a person in the way can take 10 dB.
const WEAK_DBM: i8 = -85;
const RECOVERY_DB: i8 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeVitals {
    pub heard: LabTime,
    /// The board's count of resets then.
    pub boot: u16,
    pub supply_mv: Option<u16>,
    /// Since the node was given this supply.
    pub highest_mv: u16,
    pub low_since: Option<LabTime>,
    /// The board reads a pin, which counts only once someone has said what is wired to it.
    pub is_from_pin: bool,
    pub signal_dbm: Option<i8>,
    pub is_signal_weak: bool,
    /// They are a stand-in's, even if it replays real samples.
    pub is_simulated: bool,
}

impl NodeVitals {
    /// Whether one of its times was in `span`, which a wrong clock has stamped.
    pub(super) fn shift_times(&mut self, span: &Range<LabTime>, shift: Length) -> bool {
        let before = *self;
        let times = iter::once(&mut self.heard).chain(&mut self.low_since);
        for time in times.filter(|time| span.contains(time)) {
            *time += shift;
        }
        *self != before
    }

    fn note_supply(&mut self, supply_mv: u16, boot: u16) {
        let has_jumped = self
            .supply_mv
            .is_none_or(|last| last.abs_diff(supply_mv) >= OTHER_SUPPLY_MV);
        if has_jumped && boot != self.boot {
            self.highest_mv = 0;
        }
        self.supply_mv = Some(supply_mv);
        self.highest_mv = self.highest_mv.max(supply_mv);
    }

    fn judge_supply(&mut self, battery: Battery, recovery_mv: u16) {
        if self.is_from_pin && !battery.is_stated() {
            self.supply_mv = None;
        }
        let margin_mv = self.low_since.map_or(0, |_| recovery_mv);
        let threshold_mv = battery.or_guess(self.highest_mv).low_below_mv();
        let both = self.supply_mv.zip(threshold_mv);
        let is_low = both.is_some_and(|(supply, threshold)| supply < threshold + margin_mv);
        self.low_since = is_low.then(|| self.low_since.unwrap_or(self.heard));
    }

    fn note_signal(&mut self, signal_dbm: Option<i8>) {
        let margin_db = if self.is_signal_weak { RECOVERY_DB } else { 0 };
        self.signal_dbm = signal_dbm;
        self.is_signal_weak = signal_dbm.is_some_and(|dbm| dbm <= WEAK_DBM + margin_db);
    }
}

impl NodeEntry {
    /// Takes the vitals of a report. `boot` is the board's count of resets.
    pub fn note_vitals(&mut self, told: Vitals, boot: u16, heard: LabTime) -> &mut NodeVitals {
        let vitals = self.vitals.get_or_insert_default();
        match told.supply_mv() {
            Some(supply_mv) => vitals.note_supply(supply_mv, boot),
            None => vitals.supply_mv = None,
        }
        vitals.heard = heard;
        vitals.boot = boot;
        vitals.is_from_pin = told.is_from_pin();
        vitals.judge_supply(self.battery, RECOVERY_MV);
        vitals.note_signal(told.signal_dbm());
        vitals
    }

    /// Takes the signal of a device without our firmware. Only Wi-Fi's is judged, since what is
    /// weak for that is healthy for LoRa.
    pub fn note_device_signal(&mut self, dbm: i8, is_wifi: bool, heard: LabTime) -> &NodeVitals {
        let vitals = self.vitals.get_or_insert_default();
        vitals.heard = heard;
        vitals.note_signal(Some(dbm));
        vitals.is_signal_weak &= is_wifi;
        vitals
    }

    /// Judges the last voltage afresh.
    pub fn set_battery(&mut self, battery: Battery) {
        self.battery = battery;
        if let Some(vitals) = &mut self.vitals {
            vitals.judge_supply(battery, 0);
        }
    }

    /// The battery that was stated, or else the guess.
    pub fn assumed_battery(&self) -> Battery {
        let measured = self.vitals.filter(|vitals| vitals.supply_mv.is_some());
        measured.map_or(self.battery, |vitals| {
            self.battery.or_guess(vitals.highest_mv)
        })
    }

    pub fn low_below_mv(&self) -> Option<u16> {
        self.assumed_battery().low_below_mv()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After each of the boots and voltages, the position of the first that was low.
    fn low_since(node: &mut NodeEntry, told: &[(u16, u16)]) -> Vec<Option<i64>> {
        let tell = |(time, &(boot, millivolts))| {
            let vitals = node.note_vitals(Vitals::of_own_supply(millivolts), boot, LabTime(time));
            vitals.low_since.map(|since| since.0)
        };
        (0..).zip(told).map(tell).collect()
    }

    #[test]
    fn each_usual_supply_is_low_only_near_its_end() {
        let usb = [5_000, 4_400, 3_900];
        let li_ion = [4_150, 3_500, 3_380];
        let regulated_read_high = [3_620, 3_100, 2_780];
        let regulated_read_low = [3_020, 3_000, 2_780];
        let two_aa = [3_200, 2_850, 2_780];
        for voltages in [usb, li_ion, regulated_read_high, regulated_read_low, two_aa] {
            let lows = low_since(&mut NodeEntry::default(), &voltages.map(|mv| (1, mv)));
            assert_eq!(lows, [None, None, Some(2)], "{voltages:?}");
        }
    }

    #[test]
    fn a_low_battery_stays_low_through_a_rest_and_a_reset_until_it_is_charged() {
        let told = [(1, 4_100), (1, 3_380), (1, 3_500), (2, 3_420), (3, 4_100)];
        let lows = low_since(&mut NodeEntry::default(), &told);
        assert_eq!(lows, [None, Some(1), Some(1), Some(1), None]);
    }

    #[test]
    fn a_move_from_usb_to_a_battery_is_no_drop() {
        let lows = low_since(&mut NodeEntry::default(), &[(1, 5_000), (2, 3_100)]);
        assert_eq!(lows, [None, None]);
    }

    #[test]
    fn a_new_threshold_counts_at_once() {
        let mut node = NodeEntry::default();
        low_since(&mut node, &[(1, 3_000)]);
        for (battery, is_low) in [
            ("3.1", true),
            ("2.95", false),
            ("li-ion", true),
            ("off", false),
        ] {
            node.set_battery(battery.parse().unwrap());
            assert_eq!(
                node.vitals.unwrap().low_since.is_some(),
                is_low,
                "{battery}"
            );
        }
    }

    #[test]
    fn a_weak_signal_must_clearly_recover() {
        let mut vitals = NodeVitals::default();
        let are_weak = [-84, -85, -81, -79, -84].map(|dbm| {
            vitals.note_signal(Some(dbm));
            vitals.is_signal_weak
        });
        assert_eq!(are_weak, [false, true, true, false, false]);
    }
}
