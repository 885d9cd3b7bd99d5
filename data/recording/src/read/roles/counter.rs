//! Whether a column only numbers the rows or the packets.

use std::collections::HashMap;

use itertools::Itertools;

use crate::field_names::VALUES;
use crate::quantity::Quantity;
use crate::read::sheet::{Column, Heading, Kind, Rows, Sheet};
use crate::read::time::RawTime;

/// Nobody calls a reading one of these.
const COUNTERS: &str = "idx rowid rownames rownumber recordnumber entryid seq seqno \
    sampleno samplenumber unnamed0 fcnt packetid";
/// These may also be a head count, a UV index or a converter's sample.
const MAYBE_COUNTERS: &str = "index row nr num number record sequence sample";
/// These are counters only if they go in steps of one. NO is also nitric oxide.
const RARELY_COUNTERS: &str = "n i counter line";
const JUDGED_ROWS: usize = 1000;

pub fn is_row_counter(column: &Column, sheet: &Sheet, rows: &Rows, times: &[RawTime]) -> bool {
    if column.kind != Kind::Number {
        return false;
    }
    let mut judged: Vec<_> = rows.iter().take(JUDGED_ROWS).collect();
    let Some(numbers) = WholeNumbers::on(column, &judged) else {
        return false;
    };

    let heading = &column.heading;
    if heading.is(COUNTERS) || heading.key.is_empty() {
        true
    } else if heading.is(MAYBE_COUNTERS) {
        // The rows may have been sorted by something else after they were numbered.
        judged.sort_by_key(|&row| times[row]);
        numbers.count() || WholeNumbers::on(column, &judged).is_some_and(|by_time| by_time.count())
    } else if heading.is("id") {
        numbers.distinct() * 4 > numbers.len() * 3
    } else if heading.is("no") {
        numbers.go_by_one()
    } else if heading.is(RARELY_COUNTERS) {
        numbers.steps() > 1 && numbers.go_by_one()
    } else if heading.is("column1") {
        let rise_from_start = numbers.first() <= 1.0 && numbers.have_steps(100, |step| step > 0.0);
        numbers.steps() > 1 && (numbers.go_by_one() || rise_from_start)
    } else {
        let is_first_column = std::ptr::eq(column, &sheet.columns[0]);
        let starts_like_one =
            is_first_column && numbers.steps() > 1 && (0.0..=1.0).contains(&numbers.first());
        (numbers.steps() >= 20 || starts_like_one) && counts_under_any_name(heading, &numbers)
    }
}

fn counts_under_any_name(heading: &Heading, numbers: &WholeNumbers) -> bool {
    if Quantity::named(&heading.name).is_some() || !heading.unit.is_empty() || heading.is(VALUES) {
        return false;
    }
    // A packet's number skips those that were lost.
    let may_skip = heading.is_made_up() && numbers.mostly_rise();
    let percent = if may_skip { 50 } else { 95 };
    numbers.have_steps(percent, |step| step == 1.0)
}

/// There is at least one.
struct WholeNumbers(Vec<f64>);

impl WholeNumbers {
    fn on(column: &Column, rows: &[usize]) -> Option<Self> {
        let mut numbers = Vec::new();
        for &row in rows {
            match column.cells.get(row).text().parse::<f64>() {
                Ok(number) if number.fract() == 0.0 => numbers.push(number),
                Ok(_) => return None,
                Err(_) => {}
            }
        }
        (!numbers.is_empty()).then_some(Self(numbers))
    }

    fn first(&self) -> f64 {
        self.0[0]
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn steps(&self) -> usize {
        self.len() - 1
    }

    fn distinct(&self) -> usize {
        let bits = self.0.iter().map(|number| number.to_bits());
        bits.unique().count()
    }

    /// Whether at least `percent` of the steps pass `test`.
    fn have_steps(&self, percent: usize, test: impl Fn(f64) -> bool) -> bool {
        let steps = self.0.array_windows().map(|[from, to]| to - from);
        steps.filter(|&step| test(step)).count() * 100 >= self.steps() * percent
    }

    /// Up or down, and not to and fro.
    fn go_by_one(&self) -> bool {
        self.have_steps(70, |step| step.abs() == 1.0) && self.distinct() * 2 > self.len()
    }

    fn mostly_rise(&self) -> bool {
        self.have_steps(90, |step| step > 0.0)
    }

    /// Whether they count, as one counter or as several whose rows are mixed.
    fn count(&self) -> bool {
        let go_one_way =
            self.have_steps(70, |step| step == 1.0) || self.have_steps(70, |step| step == -1.0);
        let count_alone = self.mostly_rise() || (go_one_way && self.go_by_one());
        self.steps() > 0 && (count_alone || self.count_side_by_side())
    }

    /// Whether nearly every number is the next of some counter, as when each node has its own.
    fn count_side_by_side(&self) -> bool {
        let mut counters_at = HashMap::<i64, usize>::new();
        let mut continued = 0;
        for &number in &self.0 {
            let number = number as i64;
            if let Some(counters @ 1..) = counters_at.get_mut(&number.saturating_sub(1)) {
                *counters -= 1;
                continued += 1;
            }
            *counters_at.entry(number).or_default() += 1;
        }
        continued * 100 >= self.len() * 90
    }
}
