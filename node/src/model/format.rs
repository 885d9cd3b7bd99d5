//! Checks a model's bytes, and finds its parts.

use tacit_protocol::{MAX_CHANNELS, MAX_CLASSES};

use super::cursor::Cursor;
use super::verdict::score_count;
use super::{Verdict, planes, squares, trees};
use crate::settle::{Rule, Trace};

/// The bytes before the channels' ids.
pub const PREAMBLE_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kernel {
    /// A [plane](planes) for each class.
    Planes = 0,
    /// A [plane](planes) for each pair of classes.
    Pairs = 1,
    Squares = 2,
    Trees = 3,
}

/// Where the parts of a valid body lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub kernel: Kernel,
    pub classes: u8,
    pub channels: u8,
    pub features: u8,
    by_pairs: bool,
    scores: u8,
    rule_at: u8,
    pub parameters_at: u8,
    length: u16,
}

impl Layout {
    /// Stands for no model, and fits no body.
    pub const NONE: Self = Self {
        kernel: Kernel::Planes,
        classes: 0,
        channels: 0,
        features: 0,
        by_pairs: false,
        scores: 0,
        rule_at: 0,
        parameters_at: 0,
        length: 0,
    };

    #[inline(never)]
    pub fn of(body: &[u8]) -> Option<Self> {
        let &[first, channels, traces, rule_bytes] = body.first_chunk::<PREAMBLE_BYTES>()?;
        let kernel = match first >> 4 {
            0 => Kernel::Planes,
            1 => Kernel::Pairs,
            2 => Kernel::Squares,
            3 => Kernel::Trees,
            _ => return None,
        };
        let classes = first & 0x0F;
        if !(2..=MAX_CLASSES as u8).contains(&classes)
            || !(1..=MAX_CHANNELS as u8).contains(&channels)
            || usize::from(rule_bytes) > Rule::BYTES
        {
            return None;
        }
        let traces_at = PREAMBLE_BYTES + usize::from(channels);
        let rule_at = traces_at + Trace::BYTES * usize::from(traces);
        if !Trace::are_valid(body.get(traces_at..rule_at)?, channels.into()) {
            return None;
        }
        let (features, parameters_at) = (channels + traces, rule_at as u8 + rule_bytes);
        let parameters = body.get(parameters_at.into()..)?;
        let by_pairs = classes == 2 || kernel == Kernel::Pairs;
        let scores = score_count(classes, by_pairs);
        let is_valid = match kernel {
            Kernel::Planes | Kernel::Pairs => planes::are_valid(parameters, scores, features),
            Kernel::Squares => squares::are_valid(parameters, scores, features),
            Kernel::Trees => trees::are_valid(parameters, classes, features),
        };
        let (rule_at, length) = (rule_at as u8, body.len().try_into().ok()?);
        is_valid.then_some(Self {
            kernel,
            classes,
            channels,
            features,
            by_pairs,
            scores,
            rule_at,
            parameters_at,
            length,
        })
    }

    #[inline(always)]
    pub fn ids<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        body.get(PREAMBLE_BYTES..PREAMBLE_BYTES + usize::from(self.channels))
            .unwrap_or_default()
    }

    #[inline(always)]
    pub fn traces<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        body.get(PREAMBLE_BYTES + usize::from(self.channels)..self.rule_at.into())
            .unwrap_or_default()
    }

    pub fn rule(&self, body: &[u8]) -> Rule {
        let stored = body
            .get(self.rule_at.into()..self.parameters_at.into())
            .unwrap_or_default();
        let mut bytes = [0; Rule::BYTES];
        bytes
            .iter_mut()
            .zip(stored)
            .for_each(|(byte, &stored)| *byte = stored);
        Rule::from_bytes(&bytes)
    }

    #[inline(always)]
    pub fn has_rule(&self) -> bool {
        self.rule_at != self.parameters_at
    }

    /// # Safety
    /// `body` starts with the bytes that this is the layout of.
    #[inline(always)]
    pub unsafe fn parameters<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        // SAFETY: `of` took this very range.
        unsafe { body.get_unchecked(self.parameters_at.into()..self.length.into()) }
    }

    /// Hands the verdict on `features` to `take`, which spares the ATmega a copy of it.
    ///
    /// # Safety
    /// As for [`Self::parameters`], and all the features are there.
    #[inline(always)]
    pub unsafe fn judge<T>(
        &self,
        body: &[u8],
        features: *const i16,
        take: impl FnOnce(&Verdict) -> T,
    ) -> T {
        // SAFETY: `of` has checked the parameters for this kernel, classes and features.
        unsafe {
            let parameters = self.parameters(body);
            let verdict = &mut Verdict::blank(self.classes, self.by_pairs, self.scores);
            match self.kernel {
                Kernel::Planes | Kernel::Pairs => {
                    planes::score(
                        Cursor::start_of(parameters),
                        features,
                        self.features,
                        verdict,
                    );
                }
                Kernel::Squares => squares::score(Cursor::start_of(parameters), features, verdict),
                Kernel::Trees => trees::score(Cursor::start_of(parameters), features, verdict),
            }
            take(verdict)
        }
    }
}

/// A checked model, without state. A study keeps one `Memory` and one `Evidence` while its models change.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    layout: Layout,
    body: &'a [u8],
}

impl<'a> Model<'a> {
    /// `body` is a program less its header.
    pub fn parse(body: &'a [u8]) -> Option<Self> {
        Layout::of(body).map(|layout| Self { layout, body })
    }

    pub fn kernel(&self) -> Kernel {
        self.layout.kernel
    }

    pub fn classes(&self) -> u8 {
        self.layout.classes
    }

    /// The ids of the channels that it reads, in the order of its first features.
    pub fn channels(&self) -> &'a [u8] {
        self.layout.ids(self.body)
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
                .judge(self.body, features.as_ptr(), |verdict| *verdict)
        }
    }
}
