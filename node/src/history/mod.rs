//! Turning samples into the blocks of [`tacit_protocol::history`].

mod bits;

use tacit_protocol::history::{Block, Grid, Plan, RoughMs, SURVEY, bit_length};
use tacit_protocol::wire::{List, Rest};
use tacit_protocol::{MAX_CHANNELS, MISSING};

use self::bits::Bits;

/// The readings of all channels at one time. A resting channel's count only in a survey.
pub struct Sample<'a> {
    pub readings: &'a [i16],
    pub clock_ms: u32,
    pub period_ms: u32,
    /// The resting channels were read too.
    pub is_survey: bool,
}

/// A block that takes no more samples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed {
    /// The node's clock at its last sample.
    pub end_ms: u32,
    pub block: Block,
}

/// The open block has to be sealed before it takes this sample. An empty one takes any.
#[derive(Debug, PartialEq, Eq)]
pub struct Full;

/// The block that is being written.
///
/// ```
/// use tacit_node::history::{Recorder, Sample};
/// use tacit_protocol::history::{Grid, Plan};
///
/// let grid = Grid::sampled(16);
/// let plan = Plan { grids: [grid].into(), ..Plan::OFF };
/// let mut recorder = Recorder::OFF;
/// recorder.adopt(&plan);
/// for (minute, light) in (1..).zip([0, 4, 9, 400, 395, 408]) {
///     let (clock_ms, period_ms) = (minute * 60_000, 60_000);
///     let sample = Sample { readings: &[light], clock_ms, period_ms, is_survey: false };
///     recorder.add(&sample).unwrap();
/// }
///
/// let block = recorder.seal().block;
/// let mut lights = Vec::new();
/// block.read(&plan, |row| lights.push(grid.reading(row.levels[0]))).unwrap();
/// assert_eq!(lights, [0, 0, 0, 400, 400, 400]);
/// assert_eq!(block.bits.0.len(), 4);
/// ```
#[repr(C)]
pub struct Recorder {
    /// Whether the next sample follows the one at `end_ms`.
    is_running: bool,
    number: u8,
    samples: u16,
    start_ms: u32,
    end_ms: u32,
    /// Those of the last event.
    track: u8,
    event_sample: u16,
    bits: Bits,
    plan: Plan,
    /// An empty block has no use for them, so a node that is not quiet keeps its last sent readings
    /// here.
    pub(crate) levels: [i16; MAX_CHANNELS],
}

impl Recorder {
    /// All zeros.
    pub const OFF: Self = Self {
        is_running: false,
        number: 0,
        samples: 0,
        start_ms: 0,
        end_ms: 0,
        track: 0,
        event_sample: 0,
        bits: Bits::EMPTY,
        plan: Plan::OFF,
        levels: [0; MAX_CHANNELS],
    };

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The open block must be empty.
    pub fn adopt(&mut self, plan: &Plan) {
        self.plan.clone_from(plan);
    }

    /// The next sample is the first after a break. The open block must be empty.
    pub fn interrupt(&mut self) {
        self.is_running = false;
    }

    pub fn is_empty(&self) -> bool {
        self.samples == 0
    }

    pub fn bytes(&self) -> usize {
        self.bits.bytes.len()
    }

    /// Where the open block's span begins, on the node's clock.
    pub fn start_ms(&self) -> u32 {
        self.start_ms
    }

    #[inline(never)]
    pub fn add(&mut self, sample: &Sample) -> Result<(), Full> {
        let elapsed_ms = sample.clock_ms.wrapping_sub(self.end_ms);
        let skipped = skipped_periods(elapsed_ms, sample.period_ms).filter(|_| self.is_running);
        if !self.is_empty() && (skipped.is_none() || self.samples == u16::MAX) {
            return Err(Full);
        }
        if skipped.is_none() {
            // The number that is left out shows the break.
            self.number = self.number.wrapping_add(1);
            self.start_ms = sample.clock_ms.wrapping_sub(sample.period_ms);
            self.is_running = true;
        }

        let before = self.bits.end();
        self.write(sample, skipped.unwrap_or(0));
        if self.bits.has_overflowed() {
            self.bits.go_back_to(before);
            return Err(Full);
        }
        self.samples += 1;
        self.end_ms = sample.clock_ms;
        Ok(())
    }

    /// Gives the open block, and begins the next.
    #[inline(never)]
    pub fn seal(&mut self) -> Sealed {
        let block = Block {
            plan: self.plan.id,
            number: self.number,
            samples: self.samples,
            span: RoughMs::of(self.end_ms.wrapping_sub(self.start_ms)),
            bits: Rest(core::mem::replace(&mut self.bits.bytes, List::new())),
        };
        self.bits = Bits::EMPTY;
        self.number = self.number.wrapping_add(1);
        self.samples = 0;
        self.start_ms = self.end_ms;
        Sealed {
            end_ms: self.end_ms,
            block,
        }
    }

    fn write(&mut self, sample: &Sample, skipped: u8) {
        let clock_track = self.plan.clock_track();
        if self.is_empty() {
            self.track = clock_track;
            self.event_sample = 0;
            self.write_levels(sample.readings, false);
        } else {
            self.write_moves(sample.readings);
        }
        if skipped > 0 {
            self.write_event(clock_track, skipped.into());
        }
        if sample.is_survey && usize::from(clock_track) < self.plan.grids.len() {
            self.write_event(clock_track, SURVEY);
            self.write_levels(sample.readings, true);
        }
    }

    /// Those of the resting channels, or else of the sampled ones.
    #[inline(never)]
    fn write_levels(&mut self, readings: &[i16], of_resting: bool) {
        for ((level, &reading), grid) in self.levels.iter_mut().zip(readings).zip(&self.plan.grids)
        {
            if grid.is_resting() == of_resting {
                *level = grid.nearest_level(reading);
                write_level(&mut self.bits, *grid, *level);
            }
        }
    }

    fn write_moves(&mut self, readings: &[i16]) {
        let mut track = 0;
        for (position, &reading) in readings.iter().enumerate() {
            let Some(&grid) = self.plan.grids.get(position) else {
                return;
            };
            if grid.is_resting() {
                continue;
            }
            let level = self.levels[position];
            let next = grid.next_level(level, reading);
            if next != level {
                self.levels[position] = next;
                self.write_event(track, next.wrapping_sub(level));
            }
            track += 1;
        }
    }

    #[inline(never)]
    fn write_event(&mut self, track: u8, amount: i16) {
        let samples_later = self.samples - self.event_sample;
        if track != self.track || samples_later == 0 {
            self.bits.push(0b00, 2);
            let track_bits = bit_length(self.plan.clock_track().into());
            self.bits.push(track.into(), track_bits);
            self.bits.push_gamma(samples_later + 1);
        } else if samples_later == 1 {
            self.bits.push(0b1, 1);
        } else {
            self.bits.push(0b01, 2);
            self.bits.push_gamma(samples_later - 1);
        }
        self.bits.push((amount < 0).into(), 1);
        self.bits.push_gamma(amount.unsigned_abs());
        self.track = track;
        self.event_sample = self.samples;
    }
}

fn write_level(bits: &mut Bits, grid: Grid, level: i16) {
    let width = grid.level_bits();
    if level == MISSING {
        bits.push(1, 1);
        bits.push(0, width - 1);
    } else {
        bits.push(level.cast_unsigned(), width);
    }
}

/// The whole periods that went by without a sample. `None` after so many that it was a break.
fn skipped_periods(elapsed_ms: u32, period_ms: u32) -> Option<u8> {
    // One by one, since a division would take 1.1 KB of the ATmega's flash.
    let mut late_ms = elapsed_ms.saturating_sub(period_ms / 2);
    let mut skipped: u8 = 0;
    while let Some(rest) = late_ms.checked_sub(period_ms) {
        late_ms = rest;
        skipped = skipped.checked_add(1)?;
    }
    Some(skipped)
}
