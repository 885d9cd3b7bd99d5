//! A list of cells at eight bytes each.
//!
//! Most cells of a log are plain decimals. They are parsed as they arrive, while their text is in
//! the cache, and their slots later become a channel's values where they stand.

use std::borrow::Cow;
use std::ops::Range;

use super::decimal::Decimal;
use crate::DecimalMark;
use crate::names::starts_with_digit;
use crate::number::is_missing;
use crate::read::memory;

/// Two cells are equal if their text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell<'a> {
    Decimal(Decimal),
    Text(&'a str),
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Decimal::parse(text.as_bytes()).map_or(Self::Text(text), Self::Decimal)
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Decimal(decimal) => decimal.to_string().into(),
            Self::Text(text) => text.into(),
        }
    }

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Text(""))
    }

    pub fn is_missing(self) -> bool {
        matches!(self, Self::Text(text) if is_missing(text))
    }

    #[inline]
    pub fn starts_with_digit(self) -> bool {
        match self {
            Self::Decimal(decimal) => !decimal.is_negative(),
            Self::Text(text) => starts_with_digit(text),
        }
    }
}

/// A [`Decimal`], or else the length and then the start of a cell in the list's text.
#[derive(Clone, Copy)]
struct Slot(u64);

impl Slot {
    const EMPTY: Self = Self(0);

    fn of_text(start: usize, length: usize) -> Self {
        Self((length as u64) << 32 | start as u64)
    }

    /// For this part of `text`, without the spaces around it.
    #[inline]
    fn of_trimmed(text: &str, part: Range<usize>) -> Self {
        if let Some(&bytes) = text.as_bytes()[part.start..].first_chunk()
            && let Some(decimal) = Decimal::parse_short(bytes, part.len())
        {
            return Self(decimal.to_bits());
        }
        let bytes = &text.as_bytes()[part.clone()];
        if let Some(decimal) = Decimal::parse(bytes) {
            return Self(decimal.to_bits());
        }
        // The usual cell needs no trimming, and this is much quicker than finding that out.
        if let [b'!'..=b'~', .., b'!'..=b'~'] = bytes {
            return Self::of_text(part.start, part.len());
        }
        let from_start = text[part.clone()].trim_start();
        match Cell::new(from_start.trim_end()) {
            Cell::Decimal(decimal) => Self(decimal.to_bits()),
            Cell::Text(trimmed) => Self::of_text(part.end - from_start.len(), trimmed.len()),
        }
    }

    #[inline]
    fn cell(self, text: &str) -> Cell<'_> {
        if let Some(decimal) = Decimal::from_bits(self.0) {
            return Cell::Decimal(decimal);
        }
        let start = self.0 as u32 as usize;
        let length = (self.0 >> 32) as usize;
        Cell::Text(&text[start..start + length])
    }
}

/// The rows after the last that was set are empty.
#[derive(Default)]
pub struct Cells {
    slots: Vec<Slot>,
    /// The limit on a file's size keeps this within a slot's reach.
    text: String,
    /// The bits of the decimals that were pushed, joined by OR. They show which marks occur.
    decimal_bits: u64,
}

impl Cells {
    pub fn with_capacity(cells: usize) -> Self {
        Self {
            slots: Vec::with_capacity(cells),
            ..Self::default()
        }
    }

    /// The pieces of `text` between these positions, trimmed. It is for copying cells out of, and
    /// not for searching: all of the text is kept.
    pub fn cut_from(text: String, borders: &[usize]) -> Self {
        let slots = borders
            .array_windows()
            .map(|&[start, end]| Slot::of_trimmed(&text, start..end))
            .collect();
        Self {
            slots,
            text,
            decimal_bits: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Makes room for `factor` times what it holds, if that is to be had.
    pub fn reserve_times(&mut self, factor: f64) {
        let more = |length: usize| (length as f64 * (factor - 1.0)) as usize;
        let _ = self.slots.try_reserve_exact(more(self.slots.len()));
        let _ = self.text.try_reserve_exact(more(self.text.len()));
        memory::prefer_huge_pages(&mut self.slots);
    }

    pub fn memory(&self) -> usize {
        self.text.len() + size_of_val(&self.slots[..])
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) {
        self.extend([cell]);
    }

    /// Fills rows from `first_row` on. Nothing is filled if that row or a later one is already.
    #[inline]
    pub fn set_from<'a>(&mut self, first_row: usize, cells: impl Iterator<Item = Cell<'a>>) {
        if self.len() <= first_row {
            self.slots.resize(first_row, Slot::EMPTY);
            self.extend(cells);
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Cell<'_> {
        let slot = self.slots.get(row).unwrap_or(&Slot::EMPTY);
        slot.cell(&self.text)
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = Cell<'_>> {
        let cells = self.slots.iter().map(|slot| slot.cell(&self.text));
        cells.filter(|cell| !cell.is_empty())
    }

    /// Whether a cell that is not a plain decimal has this letter.
    pub fn text_contains(&self, letter: char) -> bool {
        self.text.contains(letter)
    }

    /// Whether any cell has this mark, in any role.
    pub fn contains(&self, mark: DecimalMark) -> bool {
        let in_decimals = Decimal::from_bits(self.decimal_bits).is_some_and(|all| all.has(mark));
        in_decimals || self.text_contains(mark.letter())
    }

    /// A value for each of `rows`, in the memory that the cells took.
    pub fn into_values(
        mut self,
        rows: usize,
        mut value: impl FnMut(usize, Cell) -> f64,
    ) -> Vec<f64> {
        self.slots.resize(rows, Slot::EMPTY);
        let slots = self.slots.into_iter().enumerate();
        slots
            .map(|(row, slot)| value(row, slot.cell(&self.text)))
            .collect()
    }
}

impl<'a> Extend<Cell<'a>> for Cells {
    #[inline]
    fn extend<T: IntoIterator<Item = Cell<'a>>>(&mut self, cells: T) {
        let mut decimal_bits = self.decimal_bits;
        let slots = cells.into_iter().map(|cell| match cell {
            Cell::Decimal(decimal) => {
                decimal_bits |= decimal.to_bits();
                Slot(decimal.to_bits())
            }
            Cell::Text(text) => {
                let start = self.text.len();
                self.text.push_str(text);
                Slot::of_text(start, text.len())
            }
        });
        self.slots.extend(slots);
        self.decimal_bits = decimal_bits;
    }
}

impl<'a> FromIterator<Cell<'a>> for Cells {
    fn from_iter<T: IntoIterator<Item = Cell<'a>>>(items: T) -> Self {
        let mut cells = Self::default();
        cells.extend(items);
        cells
    }
}
