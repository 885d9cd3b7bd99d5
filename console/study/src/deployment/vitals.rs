//! How a node's supply and signal went during a deployment.

use serde::Serialize;
use tacit_recording::time::{DAY, LabTime};

/// What a node's reports said, in the order of time.
#[derive(Clone, Debug, Default)]
pub struct VitalsRecord {
    pub supply_mv: Vec<(LabTime, u16)>,
    pub signal_dbm: Vec<i8>,
    pub is_simulated: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct VitalsOutcome {
    pub first_supply_mv: Option<u16>,
    pub last_supply_mv: Option<u16>,
    pub lowest_supply_mv: Option<u16>,
    /// Since the battery was last changed or charged, if that was a day or more ago.
    pub supply_mv_per_day: Option<f64>,
    pub is_supply_simulated: bool,
    pub median_signal_dbm: Option<i8>,
    pub weakest_signal_dbm: Option<i8>,
    #[serde(skip)]
    pub(crate) supply_mv: Vec<(LabTime, u16)>,
}

/// A step of this size from one report to the next is another supply, and no part of a trend.
const STEP_MV: u16 = 200;

impl VitalsOutcome {
    pub(super) fn new(record: &VitalsRecord) -> Self {
        let voltages = || record.supply_mv.iter().map(|&(_, millivolts)| millivolts);
        let mut signals = record.signal_dbm.clone();
        signals.sort_unstable();
        let mut supplies = record
            .supply_mv
            .chunk_by(|&(_, old_mv), &(_, new_mv)| old_mv.abs_diff(new_mv) < STEP_MV);
        Self {
            first_supply_mv: voltages().next(),
            last_supply_mv: voltages().next_back(),
            lowest_supply_mv: voltages().min(),
            supply_mv_per_day: supplies.next_back().and_then(slope_per_day),
            is_supply_simulated: record.is_simulated,
            median_signal_dbm: signals.get(signals.len() / 2).copied(),
            weakest_signal_dbm: signals.first().copied(),
            supply_mv: record.supply_mv.clone(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.last_supply_mv.is_none() && self.median_signal_dbm.is_none()
    }
}

/// By least squares. Within a day, the room's temperature would be all that it shows.
fn slope_per_day(readings: &[(LabTime, u16)]) -> Option<f64> {
    let (start, _) = *readings.first()?;
    let (end, _) = *readings.last()?;
    if end - start < DAY {
        return None;
    }
    let day = |time: LabTime| (time - start).as_seconds() / DAY.as_seconds();
    let mean_day = readings.iter().map(|&(time, _)| day(time)).sum::<f64>() / readings.len() as f64;
    let mut covariance = 0.0;
    let mut variance = 0.0;
    for &(time, millivolts) in readings {
        let offset = day(time) - mean_day;
        covariance += offset * f64::from(millivolts);
        variance += offset * offset;
    }
    Some(covariance / variance)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(daily_mv: &[u16]) -> VitalsOutcome {
        let days = (0..).map(|day: i64| LabTime(0) + DAY * day);
        VitalsOutcome::new(&VitalsRecord {
            supply_mv: days.zip(daily_mv.iter().copied()).collect(),
            signal_dbm: vec![-60, -90, -70],
            is_simulated: false,
        })
    }

    #[test]
    fn the_trend_is_that_of_the_last_battery() {
        let changed = outcome(&[2_900, 2_750, 3_200, 3_190, 3_180]);
        assert_eq!(changed.supply_mv_per_day, Some(-10.0));
        assert_eq!(changed.lowest_supply_mv, Some(2_750));
        assert_eq!(changed.median_signal_dbm, Some(-70));
        assert_eq!(changed.weakest_signal_dbm, Some(-90));
        assert_eq!(outcome(&[2_900, 2_750, 3_200]).supply_mv_per_day, None);
    }
}
