//! A checked model without state, for the console.

use super::layout::{Kernel, Layout};
use super::verdict::Verdict;
use crate::settle::Rule;

/// A checked model, without state. A study keeps one `Memory` and one `Evidence` while its models
/// change.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    layout: Layout,
    body: &'a [u8],
}

impl<'a> Model<'a> {
    /// `body` is a program less its header.
    pub fn parse(body: &'a [u8]) -> Option<Self> {
        Layout::validate(body).map(|layout| Self { layout, body })
    }

    pub fn kernel(&self) -> Kernel {
        self.layout.kernel
    }

    pub fn classes(&self) -> u8 {
        self.layout.classes
    }

    /// The ids of the channels that it reads, in the order of its first features.
    pub fn channels(&self) -> &'a [u8] {
        self.layout.channel_ids(self.body)
    }

    /// As `Memory::step` takes them.
    pub fn traces(&self) -> &'a [u8] {
        self.layout.traces(self.body)
    }

    pub fn features(&self) -> usize {
        self.layout.features.into()
    }

    pub fn rule(&self) -> Rule {
        self.layout.rule(self.body)
    }

    pub fn parameters(&self) -> &'a [u8] {
        // SAFETY: the layout is this body's.
        unsafe { self.layout.parameters(self.body) }
    }

    /// # Panics
    /// If there are fewer than [`Self::features`].
    pub fn judge(&self, features: &[i16]) -> Verdict {
        let features = &features[..self.features()];
        // SAFETY: the layout is this body's, and the features are all there.
        unsafe {
            self.layout
                .judge(self.body, features.as_ptr(), Verdict::clone)
        }
    }
}
