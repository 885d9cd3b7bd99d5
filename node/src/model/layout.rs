//! Checks a model's bytes, and finds its parts.

use core::mem::MaybeUninit;

use tacit_protocol::{MAX_CHANNELS, MAX_CLASSES, MAX_FEATURES};

use super::cursor::Cursor;
use super::verdict::{Scoring, Verdict};
use super::{planes, squares, trees};
use crate::settle::{Rule, Trace};

/// The bytes before the channels' ids.
pub const PREAMBLE_BYTES: usize = 4;

/// The readings, and then one for each trace. Clearing them would take the ATmega longer than a
/// small model does.
pub(super) type Features = [MaybeUninit<i16>; MAX_FEATURES];

/// How a model's parameters turn features into scores.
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

impl Kernel {
    fn from_code(code: u8) -> Option<Self> {
        match code {
            0 => Some(Self::Planes),
            1 => Some(Self::Pairs),
            2 => Some(Self::Squares),
            3 => Some(Self::Trees),
            _ => None,
        }
    }
}

/// Where the parts of a valid body lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub kernel: Kernel,
    pub classes: u8,
    pub channels: u8,
    pub features: u8,
    scoring: Scoring,
    scores: u8,
    rule_start: u8,
    parameters_start: u8,
    length: u16,
}

impl Layout {
    /// Stands for no model, and fits no body.
    pub const NONE: Self = Self {
        kernel: Kernel::Planes,
        classes: 0,
        channels: 0,
        features: 0,
        scoring: Scoring::ByClass,
        scores: 0,
        rule_start: 0,
        parameters_start: 0,
        length: 0,
    };

    #[inline(never)]
    pub fn validate(body: &[u8]) -> Option<Self> {
        let &[kernel_and_classes, channels, traces, rule_bytes] =
            body.first_chunk::<PREAMBLE_BYTES>()?;
        let kernel = Kernel::from_code(kernel_and_classes >> 4)?;
        let classes = kernel_and_classes & 0x0F;
        if !(2..=MAX_CLASSES as u8).contains(&classes)
            || !(1..=MAX_CHANNELS as u8).contains(&channels)
            || usize::from(rule_bytes) > Rule::BYTES
        {
            return None;
        }

        let traces_start = PREAMBLE_BYTES + usize::from(channels);
        let rule_start = traces_start + Trace::BYTES * usize::from(traces);
        if !Trace::are_valid(body.get(traces_start..rule_start)?, channels.into()) {
            return None;
        }
        // With so few channels and traces, the parameters start within 256 bytes.
        let rule_start = rule_start as u8;
        let parameters_start = rule_start + rule_bytes;
        let features = channels + traces;

        let scoring = if classes == 2 || kernel == Kernel::Pairs {
            Scoring::ByPair
        } else {
            Scoring::ByClass
        };
        let scores = scoring.score_count(classes);
        let parameters = body.get(parameters_start.into()..)?;
        match kernel {
            Kernel::Planes | Kernel::Pairs => planes::validate(parameters, scores, features)?,
            Kernel::Squares => squares::validate(parameters, scores, features)?,
            Kernel::Trees => trees::validate(parameters, classes, features)?,
        }

        Some(Self {
            kernel,
            classes,
            channels,
            features,
            scoring,
            scores,
            rule_start,
            parameters_start,
            length: body.len().try_into().ok()?,
        })
    }

    #[inline(always)]
    pub fn traces_start(&self) -> usize {
        PREAMBLE_BYTES + usize::from(self.channels)
    }

    #[inline(always)]
    pub fn channel_ids<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        let range = PREAMBLE_BYTES..self.traces_start();
        body.get(range).unwrap_or_default()
    }

    #[inline(always)]
    pub fn traces<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        let range = self.traces_start()..self.rule_start.into();
        body.get(range).unwrap_or_default()
    }

    pub fn rule(&self, body: &[u8]) -> Rule {
        let range = usize::from(self.rule_start)..self.parameters_start.into();
        Rule::from_trimmed_bytes(body.get(range).unwrap_or_default())
    }

    #[inline(always)]
    pub fn has_rule(&self) -> bool {
        self.rule_start != self.parameters_start
    }

    /// At the first of the parameters.
    #[inline(always)]
    pub fn cursor<'a>(&self, body: &'a [u8]) -> Cursor<'a> {
        Cursor::start_of(body).after(self.parameters_start.into())
    }

    /// # Safety
    /// `body` starts with the bytes that this is the layout of.
    #[inline(always)]
    pub unsafe fn parameters<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        // SAFETY: `validate` took this very range.
        unsafe { body.get_unchecked(self.parameters_start.into()..self.length.into()) }
    }

    /// Lends the verdict on `features` to `read`, which spares the ATmega a copy of it.
    ///
    /// # Safety
    /// As for [`Self::parameters`], and all the features are there.
    #[inline(always)]
    pub unsafe fn judge<T>(
        &self,
        body: &[u8],
        features: *const i16,
        read: impl FnOnce(&Verdict) -> T,
    ) -> T {
        // SAFETY: `validate` has checked the parameters for this kernel, classes and features.
        unsafe {
            let parameters = Cursor::start_of(self.parameters(body));
            let verdict = &mut Verdict::blank(self.classes, self.scoring, self.scores);
            match self.kernel {
                Kernel::Planes | Kernel::Pairs => {
                    planes::score(parameters, features, self.features, verdict);
                }
                Kernel::Squares => squares::score(parameters, features, verdict),
                Kernel::Trees => trees::score(parameters, features, verdict),
            }
            read(verdict)
        }
    }
}
