//! The supply and the signal that come with a report.

use tacit_lab::NodeVitals;
use tacit_protocol::Vitals;
use tacit_recording::time::LabTime;

use super::NodeContext;
use crate::effect::Effect;

/// The roster is saved for no smaller change, so that it is not rewritten at every heartbeat.
const NOTABLE_MV: u16 = 50;

impl NodeContext<'_> {
    /// The vitals go into the node's next row, which is the report's.
    pub(super) fn hear_vitals(&mut self, told: Option<Vitals>, boot: u16, arrived: LabTime) {
        let Some(told) = told else {
            // Its firmware no longer tells them, so a warning could never end.
            if self.entry.vitals.take().is_some() {
                self.effects.push(Effect::RosterChanged);
            }
            return;
        };
        let vitals = self.entry.note_vitals(told, boot, arrived);
        vitals.is_simulated = self.peer.is_stand_in;
        self.peer.unlogged.supply_mv = vitals.supply_mv;
        self.peer.unlogged.signal_dbm = vitals.signal_dbm;

        let saved = self.peer.saved_vitals;
        if saved.is_none_or(|saved| differ_notably(&saved, vitals)) {
            self.save_vitals();
        }
    }

    pub fn save_vitals(&mut self) {
        if self.peer.saved_vitals != self.entry.vitals {
            self.peer.saved_vitals = self.entry.vitals;
            self.effects.push(Effect::RosterChanged);
        }
    }
}

fn differ_notably(old: &NodeVitals, new: &NodeVitals) -> bool {
    let [old_mv, new_mv] = [old, new].map(|vitals| vitals.supply_mv.unwrap_or(0));
    old_mv.abs_diff(new_mv) >= NOTABLE_MV || old.low_since != new.low_since || old.boot != new.boot
}
