//! Large tables, read on all cores without being held as text.
//!
//! The usual steps judge a sample from all along the file. Blocks of it are then parsed straight into a
//! [`Batch`] for each node or series, and the usual steps see only the rows that did not parse. If they make
//! anything of those, or the sample proves misleading, they read the whole file instead, so the result is the
//! same either way.

mod blocks;
mod rows;

use std::collections::HashMap;
use std::path::Path;

use blocks::Lines;
use rows::{Block, Parser};

use super::batch::Batch;
use super::parallel::{BLOCK, in_order};
use super::part::{Part, Reading, cut};
use super::sheet::{Cells, Sheet};
use super::time::{self, NO_TIME};
use super::{Reader, formats, text};
use crate::{Problem, limits};

/// Below this many bytes there is little to gain.
const SMALLEST: usize = 1 << 20;
/// The bytes from the top of the file that go into the sample.
const HEAD: usize = 32 << 10;

/// The file is for the usual steps, which also report any problem.
struct Unsuited;

impl From<Problem> for Unsuited {
    fn from(_: Problem) -> Self {
        Self
    }
}

/// The blocks so far, joined.
#[derive(Default)]
struct Body {
    batches: Vec<Batch>,
    /// The cells that name each batch, and its position.
    places: HashMap<Vec<String>, usize>,
    /// The rows that did not parse, under their lines.
    odd: Vec<(u32, Vec<u8>)>,
    filled: Vec<usize>,
    lines: u32,
    memory: usize,
}

pub(super) fn parts(path: &Path, file: usize, reader: &mut Reader) -> Option<Vec<Part>> {
    let length = usize::try_from(path.metadata().ok().filter(|it| it.is_file())?.len()).ok()?;
    let head = (SMALLEST..=limits::FILE)
        .contains(&length)
        .then(|| Lines::read(path, 0, HEAD))?
        .ok()?;
    let skipped = reader.findings.skipped.clone();
    let sheet = plain_sheet(&blocks::sample(path, head.bytes(), length).ok()?, reader)?;
    let reading = Reading::new(&sheet, reader)
        .ok()
        .filter(|reading| reading.rows.is_sorted())?;
    reader.findings.skipped = skipped;

    let parser = Parser::new(&sheet, &reading, reader)?;
    let above = sheet.lines.first()? - 1;
    let start: usize = head
        .bytes()
        .split_inclusive(|&byte| byte == b'\n')
        .take(above as usize)
        .map(<[u8]>::len)
        .sum();
    let count = (length - start).div_ceil(BLOCK);
    let mut body = Body {
        lines: above,
        filled: vec![0; sheet.columns.len()],
        ..Body::default()
    };
    let parse = |block| {
        let lines = Lines::read(path, start + block * BLOCK, BLOCK).map_err(Problem::from)?;
        parser.parse(lines.bytes()).ok_or(Unsuited)
    };
    in_order(count, parse, |block| {
        Ok(body.append(block, count, &reading)?)
    })
    .ok()?;
    body.bears_out(&sheet, &reading).then_some(())?;
    body.skip_odd_rows(head.bytes(), above, &sheet, &reading, reader)?;
    reading.skip_passed(&sheet, |at| body.filled[at], reader);

    // Each batch stands as one row, to be grouped and named as rows are.
    let mut names: Vec<_> = body.places.iter().collect();
    names.sort_unstable_by_key(|&(_, &place)| place);
    let mut columns: HashMap<_, Cells> = HashMap::new();
    for (cells, &row) in names {
        reading
            .keys()
            .zip(cells)
            .for_each(|(at, cell)| columns.entry(at).or_default().set(row, cell));
    }
    let rows = (0..body.batches.len() as u32).collect();
    let groups = reading
        .groups(|at| &columns[&at], rows)
        .ok()
        .filter(|it| it.len() == body.batches.len())?;
    let take = |rows: &[u32]| {
        std::mem::replace(
            &mut body.batches[rows[0] as usize],
            Batch::with_capacity(0, &reading),
        )
    };
    cut(&sheet, &reading, &groups, take, file, reader).ok()
}

fn plain_sheet(bytes: &[u8], reader: &mut Reader) -> Option<Sheet> {
    formats::sheet(&text::load(bytes).ok()?, reader)
        .ok()
        .filter(|sheet| sheet.fewest_cells.is_some())
}

impl Body {
    fn append(&mut self, block: Block, blocks: usize, reading: &Reading) -> Result<(), Problem> {
        // The first block shows how much room its batches will need.
        let expected = if self.batches.is_empty() {
            blocks + blocks / 16
        } else {
            1
        };
        self.memory += block.memory;
        limits::afford_cells(self.memory.max(block.memory * expected) / size_of::<f64>())?;
        for (names, batch) in block.batches {
            let at = *self.places.entry(names).or_insert(self.batches.len());
            if at == limits::SERIES {
                return Err(Problem::TooManySeries);
            } else if at == self.batches.len() {
                self.batches
                    .push(Batch::with_capacity(batch.times.len() * expected, reading));
            }
            self.batches[at].append(batch, self.lines);
        }
        self.odd.extend(
            block
                .odd
                .into_iter()
                .map(|(line, bytes)| (self.lines + line, bytes)),
        );
        self.filled
            .iter_mut()
            .zip(block.filled)
            .for_each(|(filled, more)| *filled += more);
        self.lines += block.lines;
        Ok(())
    }

    /// Whether the whole file is as its sample was judged to be.
    fn bears_out(&self, sample: &Sheet, reading: &Reading) -> bool {
        // Time that starts again may be a column of nodes that the sample did not show as one.
        let back = |batch: &Batch| batch.times.array_windows().filter(|[a, b]| b < a).count();
        let steps_back: usize = self.batches.iter().map(back).sum();
        let may_hide_nodes = !reading.roles.passed.is_empty()
            || sample
                .columns
                .iter()
                .any(|cells| cells.heading.is_made_up());
        let keeps_marks = |batch: &Batch| {
            let mut columns = batch.readings.iter().zip(&reading.numeric);
            columns.all(|(readings, &(at, _))| readings.has_marks_of(&sample.columns[at]))
        };
        steps_back * 100 <= self.lines as usize
            && (steps_back == 0 || !may_hide_nodes)
            && !self.batches.is_empty()
            && self.batches.iter().all(keeps_marks)
    }

    /// Has the usual steps say why each odd row is skipped. Fails if they would read one.
    fn skip_odd_rows(
        &mut self,
        head: &[u8],
        above: u32,
        sample: &Sheet,
        reading: &Reading,
        reader: &mut Reader,
    ) -> Option<()> {
        let (mut bytes, mut line) = (
            head.to_vec(),
            memchr::memchr_iter(b'\n', head).count() as u32,
        );
        let in_head = self.odd.partition_point(|&(odd, _)| odd <= line);
        let parsed = (line.checked_sub(above)? as usize).checked_sub(in_head)?;
        // Blank lines stand for the others, so that the odd ones keep their numbers.
        for (odd, row) in &self.odd[in_head..] {
            bytes.resize(bytes.len() + (odd - line - 1) as usize, b'\n');
            bytes.extend(row);
            line = *odd;
        }
        let sheet = plain_sheet(&bytes, reader).filter(|sheet| sheet.names() == sample.names())?;
        let times = time::read(&sheet, &reading.time_columns, reader)
            .ok()?
            .millis;
        let timeless: Vec<_> = (0..sheet.rows())
            .filter(|&row| times[row] == NO_TIME)
            .collect();
        for (filled, cells) in self.filled.iter_mut().zip(&sheet.columns) {
            *filled += timeless
                .iter()
                .filter(|&&row| !cells.get(row).is_empty())
                .count();
        }
        (sheet.rows() - timeless.len() == parsed).then_some(())
    }
}
