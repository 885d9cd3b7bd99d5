//! A column of written dates and clocks.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::date_order::{self, WrittenDate};
use super::raw::{Basis, NO_TIME, RawTime, RowTimes, blank_times, instant, midnight};
use super::zone::{self, WrittenOffset};
use crate::parallel::{self, ROWS_PER_JOB};
use crate::read::sheet::{Cells, Column, Heading, LineNumbers};
use crate::read::{DateOrder, Problem, Reader};
use crate::stamp::{Clock, LONGEST_STAMP, Setting, Surroundings, stated_zone, with_colons};
use crate::time::{DAY, Length};

pub fn times(
    column: &Column,
    lines: &LineNumbers,
    reader: &mut Reader,
) -> Result<RowTimes, Problem> {
    let mut times = blank_times(lines.rows());
    let mut clocks = Clocks::new();
    parallel::in_order(
        times.chunks_mut(ROWS_PER_JOB).enumerate(),
        |(job, times)| Clocks::read(&column.cells, job * ROWS_PER_JOB, times),
        |later| {
            clocks.append(later);
            Ok(())
        },
    )?;

    let calendar = Calendar::of(&clocks.stretches, &column.heading, lines, reader)?;
    let mut stretches = clocks.stretches.iter().peekable();
    while let Some(stretch) = stretches.next() {
        let end = stretches.peek().map_or(times.len(), |next| next.first_row);
        let line = lines.of(stretch.first_row);
        let times = &mut times[stretch.first_row..end];
        calendar.add_day(stretch.setting(), times, line)?;
        if let Basis::Utc { .. } = calendar.basis {
            reader
                .written_offsets
                .extend(stretch.offsets_at_ends(times));
        }
    }
    Ok(RowTimes {
        times,
        tick: clocks.tick,
        basis: calendar.basis,
    })
}

/// Consecutive rows with the same text around their clocks.
struct Stretch {
    first_row: usize,
    context: Arc<ParsedSurroundings>,
}

struct ParsedSurroundings {
    surroundings: Surroundings,
    /// `None` if the surroundings make no sense.
    setting: Option<Setting>,
}

impl Stretch {
    fn setting(&self) -> Option<&Setting> {
        self.context.setting.as_ref()
    }

    /// Its rows share a day and an offset, so the first and the last stand for all.
    fn offsets_at_ends(&self, utc_times: &[RawTime]) -> impl Iterator<Item = WrittenOffset> {
        let mut times = utc_times.iter().filter(|&&time| time != NO_TIME);
        [times.next(), times.next_back()]
            .into_iter()
            .filter_map(|time| {
                Some(WrittenOffset {
                    time: instant(*time?, Length::ZERO),
                    offset: self.setting()?.offset?,
                })
            })
    }
}

/// What reading the clocks of some rows showed.
struct Clocks {
    stretches: Vec<Stretch>,
    tick: Length,
}

impl Clocks {
    fn new() -> Self {
        Self {
            stretches: Vec::new(),
            tick: DAY,
        }
    }

    /// Fills `times` with the clocks of the rows from `first_row` on.
    fn read(cells: &Cells, first_row: usize, times: &mut [RawTime]) -> Self {
        let mut clocks = Self::new();
        let mut known = HashMap::new();
        for (row, time) in (first_row..).zip(times) {
            *time = NO_TIME;
            let cell = cells.get(row).text();
            let text = with_colons(&cell);
            if text.is_empty() || text.len() > LONGEST_STAMP {
                continue;
            }
            let Some(clock) = Clock::find(&text) else {
                continue;
            };
            *time = clock.since_midnight;
            clocks.tick = clocks.tick.min(clock.tick);

            if !clocks
                .last_surroundings()
                .is_some_and(|last| last.are_of(&clock))
            {
                let context = known.entry(Surroundings::of(&clock)).or_insert_with(|| {
                    Arc::new(ParsedSurroundings {
                        surroundings: Surroundings::of(&clock),
                        setting: Setting::parse(&clock),
                    })
                });
                clocks.stretches.push(Stretch {
                    first_row: row,
                    context: Arc::clone(context),
                });
            }
        }
        clocks
    }

    fn last_surroundings(&self) -> Option<&Surroundings> {
        Some(&self.stretches.last()?.context.surroundings)
    }

    fn append(&mut self, later: Self) {
        self.tick = self.tick.min(later.tick);
        for stretch in later.stretches {
            if self.last_surroundings() != Some(&stretch.context.surroundings) {
                self.stretches.push(stretch);
            }
        }
    }
}

/// How a column's dates and offsets are to be taken.
struct Calendar {
    basis: Basis,
    order: DateOrder,
    /// Of the times that have no offset, where others do.
    zone: Option<TimeZone>,
}

impl Calendar {
    fn of(
        stretches: &[Stretch],
        heading: &Heading,
        lines: &LineNumbers,
        reader: &mut Reader,
    ) -> Result<Self, Problem> {
        let mut dates = Vec::new();
        for stretch in stretches {
            if let Some(setting) = stretch.setting().filter(|setting| setting.has_date()) {
                dates.push(WrittenDate {
                    line: lines.of(stretch.first_row),
                    setting,
                });
            }
        }

        let written_offset = stretches
            .iter()
            .find_map(|stretch| stretch.setting()?.offset);
        let basis = match written_offset {
            _ if dates.is_empty() => Basis::ClockAlone,
            Some(first_offset) => Basis::Utc { first_offset },
            None => Basis::Wall,
        };
        Ok(Self {
            basis,
            order: date_order::decide(&dates, heading, reader)?,
            zone: stated_zone(&heading.written).or_else(|| reader.options.time_zone.clone()),
        })
    }

    /// Turns the clocks of one stretch, which starts on `line`, into times on the column's basis.
    fn add_day(
        &self,
        setting: Option<&Setting>,
        times: &mut [RawTime],
        line: u32,
    ) -> Result<(), Problem> {
        let day = setting.and_then(|setting| self.day(setting));
        let (Some(setting), Some(day)) = (setting, day) else {
            times.fill(NO_TIME);
            return Ok(());
        };
        let offset = self.offset(setting, day + times[0]);
        let start = day - offset.ok_or(Problem::MixedOffsets { line })?;
        for time in times {
            if *time != NO_TIME {
                *time = start + setting.on_24_hours(*time);
            }
        }
        Ok(())
    }

    fn day(&self, setting: &Setting) -> Option<RawTime> {
        match self.basis {
            Basis::ClockAlone => Some(Length::ZERO),
            _ => setting.dates.in_order(self.order).map(midnight),
        }
    }

    fn offset(&self, setting: &Setting, wall: RawTime) -> Option<Length> {
        let Basis::Utc { .. } = self.basis else {
            return Some(Length::ZERO);
        };
        let in_zone = || Some(zone::offset_at(self.zone.as_ref()?, wall));
        setting.offset.or_else(in_zone)
    }
}
