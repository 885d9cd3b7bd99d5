//! The forms of traces, and their codes.

/// What a trace makes of its channel. The first four are all that a program of format 1 may use.
///
/// The codes are a byte's upper half, which those four filled from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Form {
    /// The running average of the reading less the pivot.
    Level = 0x0,
    /// The reading less its running average.
    Trend = 0x4,
    /// The running share of readings above the pivot, from 0 to 1.
    Share = 0x8,
    /// The running average of the distance from one reading to the next.
    Jitter = 0xC,

    /// A [`Self::Trend`] whose average outlasts a short pause.
    LastingTrend = 0x1,
    /// The reading less its floor: an average that climbs slowly and falls quickly. It outlasts a
    /// short pause too.
    Rise = 0x5,

    /// Of the clock: the minutes from the time of day that the pivot is, from -720 to 719.
    TimeOfDay = 0x2,
    /// The same without its sign, which suits a linear model.
    TimeAway = 0x6,
    /// Of the clock: 1 on the days whose bits the pivot has, with Monday the lowest.
    DayOfWeek = 0xA,
}

impl Form {
    pub(super) const fn from_code(code: u8) -> Option<Self> {
        Some(match code {
            0x0 => Self::Level,
            0x4 => Self::Trend,
            0x8 => Self::Share,
            0xC => Self::Jitter,
            0x1 => Self::LastingTrend,
            0x5 => Self::Rise,
            0x2 => Self::TimeOfDay,
            0x6 => Self::TimeAway,
            0xA => Self::DayOfWeek,
            _ => return None,
        })
    }

    /// Whether its average outlasts a short pause.
    pub const fn is_lasting(self) -> bool {
        self.bits().is_lasting()
    }

    /// Whether its source is the clock. It then has no average, and is 0 while the time is unknown.
    pub const fn reads_clock(self) -> bool {
        self.bits().reads_clock()
    }

    /// Whether the feature is an average, and so trails its channel. Any other responds at once.
    pub const fn smooths(self) -> bool {
        !self.reads_clock() && self.bits().smooths()
    }

    const fn bits(self) -> FormBits {
        FormBits((self as u8) << 4)
    }
}

/// A form where a trace's first byte has it. An ATmega tests that sooner than it decodes a [`Form`].
#[derive(Clone, Copy)]
pub(super) struct FormBits(u8);

impl FormBits {
    const LASTING: u8 = 0x10;
    const CLOCK: u8 = 0x20;

    #[inline(always)]
    pub const fn of(form_and_source: u8) -> Self {
        Self(form_and_source & 0xF0)
    }

    #[inline(always)]
    pub const fn is(self, form: Form) -> bool {
        self.0 == form.bits().0
    }

    #[inline(always)]
    pub const fn is_lasting(self) -> bool {
        self.0 & Self::LASTING != 0
    }

    #[inline(always)]
    pub const fn reads_clock(self) -> bool {
        self.0 & Self::CLOCK != 0
    }

    /// For a form that does not read the clock. The codes from a share's up are negative.
    #[inline(always)]
    pub const fn smooths(self) -> bool {
        self.0.cast_signed() <= 0
    }
}
