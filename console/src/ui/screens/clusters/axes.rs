//! Which two channels the plot shows.

use crate::ui::widgets::plot::Point;

/// Positions among the channels that were clustered.
#[derive(Clone, Copy)]
pub struct Axes {
    pub across: usize,
    pub up: usize,
}

impl Axes {
    pub fn last_and_first(channels: usize) -> Self {
        Self {
            across: channels - 1,
            up: 0,
        }
    }

    /// They may have been chosen among more channels.
    pub fn within(self, channels: usize) -> Self {
        Self {
            across: self.across % channels,
            up: self.up % channels,
        }
    }

    /// It passes over the channel that goes up. Of only two, they change places.
    pub fn next_across(mut self, channels: usize) -> Self {
        self.across = (self.across + 1) % channels;
        if self.across == self.up {
            if channels > 2 {
                self.across += 1;
            } else {
                self.up += 1;
            }
        }
        self.within(channels)
    }

    pub fn next_up(self, channels: usize) -> Self {
        self.swapped().next_across(channels).swapped()
    }

    fn swapped(self) -> Self {
        Self {
            across: self.up,
            up: self.across,
        }
    }

    pub fn shows(self, channel: usize) -> bool {
        channel == self.across || channel == self.up
    }

    /// `values` has one for each channel.
    pub fn project(self, values: &[f64]) -> Point {
        Point {
            x: values[self.across],
            y: values[self.up],
        }
    }
}
