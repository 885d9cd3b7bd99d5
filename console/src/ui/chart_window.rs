//! How much time the live charts show.

use tacit_recording::time::{DAY, HOUR, Length, MINUTE};

use super::movement::{Zoom, stepped};

const WINDOWS: [Length; 9] = [
    MINUTE,
    Length::minutes(5),
    Length::minutes(15),
    HOUR,
    Length::hours(2),
    Length::hours(4),
    Length::hours(8),
    Length::hours(12),
    DAY,
];

/// Until the user chooses one, the window holds about this many samples.
const USUAL_SAMPLES: i64 = 480;

/// The window for nodes that sample at this period.
pub fn usual(period: Length) -> Length {
    holding(period * USUAL_SAMPLES)
}

/// The shortest window that holds `length`, or else the longest.
pub fn holding(length: Length) -> Length {
    let mut windows = WINDOWS.into_iter();
    windows.find(|&window| window >= length).unwrap_or(DAY)
}

pub fn zoomed(window: Length, zoom: Zoom) -> Length {
    let position = WINDOWS.partition_point(|&shorter| shorter < window);
    WINDOWS[stepped(position, zoom.step(), WINDOWS.len())]
}
