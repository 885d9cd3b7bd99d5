//! A column of cells as readings.

use super::Reader;
use super::marks::Runs;
use super::sheet::{Cells, Kind, Sheet};
use crate::DecimalMark::{self, Comma, Point};
use crate::names::key;
use crate::number::{Numeral, is_missing, leading_decimal, mark_byte, switch};
use crate::quantity::among;
use crate::{Channel, Problem};

/// Whether some cell is a number only with a decimal point, and whether some is only with a decimal comma.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    pub fn in_columns<'a>(columns: impl IntoIterator<Item = &'a Cells>) -> Self {
        columns.into_iter().fold(Self::default(), |seen, cells| {
            // A number shows its mark by having it, or by having the other twice, as `6.512.100` does.
            let shows = |own: char, other: u8, mark| {
                let has_own = cells.contains(own);
                let has_two = |cell: &str| cell.bytes().filter(|&byte| byte == other).count() > 1;
                let mut marked = cells
                    .filled()
                    .filter(|cell| has_own && cell.contains(own) || has_two(cell));
                (has_own || cells.contains(other.into()))
                    && marked.any(|cell| Numeral::new(cell).and_then(|it| it.mark()) == Some(mark))
            };
            Self {
                point: seen.point || shows('.', b',', Point),
                comma: seen.comma || shows(',', b'.', Comma),
            }
        })
    }

    fn only(self) -> Option<DecimalMark> {
        (self.point != self.comma).then_some(if self.point { Point } else { Comma })
    }
}

/// What the mark in a column's `1,234` or `1.234` is, if anything tells. `file` is what all the sheet's numbers
/// show, which settles a column that shows nothing itself.
pub(super) fn mark(sheet: &Sheet, at: usize, file: Marks, reader: &Reader) -> Option<DecimalMark> {
    let cells = &sheet.columns[at];
    // Between semicolons, `987` followed by `1.012` may well be a thousand.
    let is_hundreds = |cell: &str| cell.len() == 3 && cell.parse::<u16>().is_ok();
    let usual = || {
        !(cells.contains(',')
            || sheet.separator == Some(b';')
                && cells.contains('.')
                && cells.filled().any(is_hundreds))
    };
    let shown = || {
        Marks::in_columns([cells])
            .only()
            .or(file.only())
            .or_else(|| usual().then_some(Point))
    };
    reader.options.decimal.or_else(shown)
}

/// A numeric column on some rows.
pub(super) struct Readings {
    /// NaN for an empty or unusual cell.
    pub values: Vec<f64>,
    /// The cells that are more than a plain number, and the row and the line of each.
    unusual: Cells,
    places: Vec<(u32, u32)>,
    mark: Option<DecimalMark>,
}

impl Readings {
    pub fn with_capacity(rows: usize, mark: Option<DecimalMark>) -> Self {
        Self {
            values: Vec::with_capacity(rows),
            unusual: Cells::default(),
            places: Vec::new(),
            mark,
        }
    }

    pub fn push(&mut self, cell: &str, line: u32) {
        let plain = leading_decimal(cell.as_bytes(), mark_byte(self.mark))
            .filter(|(_, rest)| rest.is_empty());
        let parsed = || {
            cell.parse()
                .ok()
                .filter(|it: &f64| self.mark == Some(Point) && it.is_finite())
        };
        let value = plain.map(|(value, _)| value).or_else(parsed);
        if value.is_none() && !cell.is_empty() {
            self.unusual.set(self.places.len(), cell);
            self.places.push((self.values.len() as u32, line));
        }
        self.values.push(value.unwrap_or(f64::NAN));
    }

    pub fn append(&mut self, later: &Self, lines_above: u32) {
        for (at, (row, line)) in later.places.iter().enumerate() {
            self.unusual.set(self.places.len(), later.unusual.get(at));
            self.places
                .push((self.values.len() as u32 + row, lines_above + line));
        }
        self.values.extend(&later.values);
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.places[..]) + self.unusual.memory()
    }

    /// Whether these cells cast no doubt on the decimal mark that `judged` settled.
    pub fn has_marks_of(&self, judged: &Cells) -> bool {
        let other = if self.mark == Some(Point) { ',' } else { '.' };
        let shown = Marks::in_columns([&self.unusual]);
        let is_contrary = if self.mark == Some(Point) {
            shown.comma
        } else {
            shown.point
        };
        !is_contrary && (!self.unusual.contains(other) || judged.contains(other))
    }

    /// A row's cell, with a plain number in its shortest form.
    fn cell(&self, row: usize) -> String {
        match self
            .places
            .binary_search_by_key(&row, |&(row, _)| row as usize)
        {
            Ok(at) => self.unusual.get(at).to_owned(),
            Err(_) if self.values[row].is_nan() => String::new(),
            Err(_) => self.values[row].to_string(),
        }
    }

    pub fn is_text(&self) -> bool {
        let rows = (0..self.values.len()).step_by(self.values.len() / 64 + 1);
        matches!(
            Kind::commonest(rows.map(|row| Kind::of(&self.cell(row)))),
            Kind::Text | Kind::Stamp
        )
    }

    pub fn as_words(&self) -> Runs {
        let mut runs = Runs::new();
        for cell in (0..self.values.len()).map(|row| self.cell(row)) {
            match runs.last_mut().filter(|(last, _)| *last == cell) {
                Some((_, rows)) => *rows += 1,
                None => runs.push((cell, 1)),
            }
        }
        runs
    }

    /// What is not a number is missing, and counted.
    pub fn channel(
        mut self,
        name: &str,
        unit: &str,
        reader: &mut Reader,
    ) -> Result<Channel, Problem> {
        let (mut unit, mut unreadable, mut first) = (unit, 0, None);
        for (at, &(row, line)) in self.places.iter().enumerate() {
            let cell = self.unusual.get(at);
            let value = match Numeral::new(cell) {
                Some(numeral) => {
                    unit = if unit.is_empty() { numeral.unit } else { unit };
                    let ambiguous = || Problem::AmbiguousNumber {
                        line,
                        cell: cell.to_owned(),
                    };
                    converted(
                        self.value(numeral).ok_or_else(ambiguous)?,
                        numeral.unit,
                        unit,
                    )
                }
                None => is_missing(cell)
                    .then_some(f64::NAN)
                    .or_else(|| switch(cell)),
            };
            if value.is_none() {
                unreadable += 1;
                first.get_or_insert(line);
            }
            self.values[row as usize] = value.unwrap_or(f64::NAN);
        }
        reader.skip(name, "not a number, or in another unit", unreadable, first);
        Ok(Channel {
            name: name.to_owned(),
            unit: unit.to_owned(),
            values: self.values,
            encoding: None,
        })
    }

    fn value(&self, numeral: Numeral) -> Option<f64> {
        self.mark.and_then(|mark| numeral.value(mark)).or_else(|| {
            match (numeral.value(Point), numeral.value(Comma)) {
                (Some(point), Some(comma)) if point != comma => None,
                (point, comma) => point.or(comma),
            }
        })
    }
}

/// A value in another unit, if only the prefix differs. Grafana writes `950 W` and then `1.20 kW`.
fn converted(value: f64, from: &str, to: &str) -> Option<f64> {
    fn apart(unit: &str) -> Option<(i32, &str)> {
        let prefixes = [("", 0), ("k", 3), ("M", 6), ("m", -3), ("µ", -6)].into_iter();
        let mut ways =
            prefixes.filter_map(|(prefix, power)| Some((power, unit.strip_prefix(prefix)?)));
        ways.find(|(_, base)| among("W Wh V VA A Hz Pa g m s", base))
    }
    if from.is_empty() || from == to {
        return Some(value);
    }
    match apart(from)
        .zip(apart(to))
        .filter(|(from, to)| from.1 == to.1)
    {
        // Moving the point in the text adds no rounding error.
        Some(((from, _), (to, _))) => format!("{value}e{}", from - to)
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite()),
        None => same_unit(from, to).then_some(value),
    }
}

/// Whether two spellings, such as `°C`, `degC` and `*C`, are of one unit.
pub(super) fn same_unit(a: &str, b: &str) -> bool {
    let plain = |unit: &str| {
        let unit = key(&unit.replace('℃', "c").replace('℉', "f").replace('º', ""));
        let spellings = [
            ("deg", ""),
            ("celsius", "c"),
            ("fahrenheit", "f"),
            ("lux", "lx"),
            ("rh", ""),
            ("mbar", "hpa"),
        ];
        spellings
            .iter()
            .fold(unit, |unit, (long, short)| unit.replace(long, short))
    };
    a == b || plain(a) == plain(b)
}
