//! When each stand-in next runs.

use std::collections::BTreeSet;

use tacit_recording::time::LabTime;

pub struct Schedule {
    by_position: Vec<Option<LabTime>>,
    in_order: BTreeSet<(LabTime, usize)>,
}

impl Schedule {
    pub fn new(stand_ins: usize) -> Self {
        Self {
            by_position: vec![None; stand_ins],
            in_order: BTreeSet::new(),
        }
    }

    /// `None` is never.
    pub fn set(&mut self, position: usize, due: Option<LabTime>) {
        if let Some(before) = self.by_position[position] {
            self.in_order.remove(&(before, position));
        }
        if let Some(due) = due {
            self.in_order.insert((due, position));
        }
        self.by_position[position] = due;
    }

    /// The earliest time, and whose it is.
    pub fn first(&self) -> Option<(LabTime, usize)> {
        self.in_order.first().copied()
    }
}
