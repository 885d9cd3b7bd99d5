//! What went wrong without anyone having asked for it.

use std::collections::VecDeque;

use color_eyre::Report;

const KEPT: usize = 5;

/// The latest few, newest first, each once.
#[derive(Default)]
pub struct Warnings(VecDeque<String>);

impl Warnings {
    pub fn add(&mut self, warning: String) {
        if !self.0.contains(&warning) {
            self.0.truncate(KEPT - 1);
            self.0.push_front(warning);
        }
    }

    /// With its causes.
    pub fn add_error(&mut self, error: impl Into<Report>) {
        self.add(format!("{:#}", error.into()));
    }

    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }
}
