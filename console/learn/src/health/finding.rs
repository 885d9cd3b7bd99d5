//! What a day has shown. An `input` is a place among the model's inputs.

use tacit_recording::time::LabTime;

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// The worst of the inputs that have left what the model learned.
    Drift(Drift),
    /// It has held one value through hours in which it moved on every day that the model learned.
    Stuck { input: usize },
    /// The model has given its commonest answer all through working days. `input` has fallen
    /// shortest.
    NeverBusy {
        since: LabTime,
        input: Option<usize>,
    },
    /// It has given others for far longer than it ever did.
    AlwaysBusy { since: LabTime },
    /// It has both rested and been busy, so neither of the last two holds.
    Plausible,
    /// The room has been used for a day, and no input has drifted.
    Familiar,
}

/// Its values are in the input's unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub input: usize,
    pub since: LabTime,
    pub shift: Shift,
    pub value: f64,
    /// The nearest that the model learned, or what the input jumped from.
    pub expected: f64,
    /// How many times the distance that is let pass.
    pub(super) excess: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    /// For hours it has read what it never did.
    Unknown,
    /// It has made a far larger step than it ever did, and stayed there.
    Jump,
    /// Its lowest of the day is higher than on any day.
    RaisedFloor,
    /// Its highest of the day is lower than on any busy day.
    LoweredPeak,
}
