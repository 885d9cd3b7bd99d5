//! Whether a column's dates have the day, the month or the year first.

use jiff::civil::Date;

use super::raw::midnight;
use crate::names::key;
use crate::read::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
use crate::read::sheet::Heading;
use crate::read::{Problem, Reader};
use crate::stamp::Setting;
use crate::time::DAY;

pub struct WrittenDate<'a> {
    pub line: u32,
    pub setting: &'a Setting,
}

impl WrittenDate<'_> {
    fn read(&self, order: DateOrder) -> Option<Date> {
        self.setting.dates.in_order(order)
    }
}

/// The order that the user or the heading gave, or the only one that these dates allow, or else
/// that of an earlier file.
pub fn decide(
    dates: &[WrittenDate],
    heading: &Heading,
    reader: &mut Reader,
) -> Result<DateOrder, Problem> {
    let differing = first_differing(dates, DayFirst, MonthFirst)
        .or_else(|| first_differing(dates, DayFirst, YearFirst));
    let Some(example) = differing else {
        return Ok(DayFirst);
    };
    if let Some(order) = reader.options.date_order {
        return Ok(order);
    }
    if let Some(order) = stated_in(heading) {
        reader.date_order = Some(order);
        return Ok(order);
    }

    let orders = likely_orders(dates, &example.setting.written_date);
    if orders != [YearFirst] {
        refuse_mixed(dates)?;
    }
    let order = match (&orders[..], reader.date_order) {
        (&[only], _) => only,
        (&[one, other], _) if first_differing(dates, one, other).is_none() => return Ok(one),
        (_, Some(earlier)) if orders.contains(&earlier) => earlier,
        _ => return Err(ambiguous(example, &orders)),
    };
    reader.date_order = Some(order);
    reader.note(match order {
        DayFirst => "Dates have the day first.",
        MonthFirst => "Dates have the month first.",
        YearFirst => "Dates have the year first.",
    });
    Ok(order)
}

fn first_differing<'a>(
    dates: &'a [WrittenDate],
    one: DateOrder,
    other: DateOrder,
) -> Option<&'a WrittenDate<'a>> {
    dates.iter().find(|date| date.read(one) != date.read(other))
}

fn stated_in(heading: &Heading) -> Option<DateOrder> {
    let heading = key(&heading.written);
    [
        ("ddmmyy", DayFirst),
        ("mmddyy", MonthFirst),
        ("yymmdd", YearFirst),
    ]
    .into_iter()
    .find_map(|(pattern, order)| heading.contains(pattern).then_some(order))
}

/// The orders in which the most dates exist, without those that nobody would mean by `example`.
fn likely_orders(dates: &[WrittenDate], example: &str) -> Vec<DateOrder> {
    /// In the wrong order, two days in a row are about a year apart.
    const NEARLY_A_YEAR: i64 = 300;
    let valid = |order| dates.iter().filter_map(|date| date.read(order)).count();
    let mut orders = vec![DayFirst, MonthFirst, YearFirst];
    let most = orders.iter().map(|&order| valid(order)).max();
    orders.retain(|&order| Some(valid(order)) == most);

    // With two-digit years, the wrong end for the year makes each day a year long.
    if let [year_last, .., YearFirst] = orders[..] {
        let days = |order| days_covered(dates, order);
        let others_take_years =
            (orders.iter()).all(|&order| order == YearFirst || days(order) > NEARLY_A_YEAR);
        if days(YearFirst) * 20 < days(year_last) && others_take_years {
            orders = vec![YearFirst];
        } else if days(year_last) * 2 < days(YearFirst) || !example.contains('-') {
            orders.pop();
        }
    }
    // Nobody puts the month first between points.
    if orders.contains(&DayFirst) && example.contains('.') {
        orders.retain(|&order| order != MonthFirst);
    }
    orders
}

fn days_covered(dates: &[WrittenDate], order: DateOrder) -> i64 {
    let read = dates.iter().filter_map(|date| date.read(order));
    match (read.clone().min(), read.max()) {
        (Some(first), Some(last)) => (midnight(last) - midnight(first)) / DAY,
        _ => 0,
    }
}

fn refuse_mixed(dates: &[WrittenDate]) -> Result<(), Problem> {
    let first_only_in = |order, other| {
        let is_only =
            |date: &&WrittenDate| date.read(order).is_some() && date.read(other).is_none();
        dates.iter().find(is_only)
    };
    if let Some(day_first) = first_only_in(DayFirst, MonthFirst)
        && let Some(month_first) = first_only_in(MonthFirst, DayFirst)
    {
        return Err(Problem::MixedDates {
            day_first: day_first.line,
            month_first: month_first.line,
        });
    }
    Ok(())
}

fn ambiguous(example: &WrittenDate, orders: &[DateOrder]) -> Problem {
    Problem::AmbiguousDate {
        line: example.line,
        date: example.setting.written_date.clone(),
        choices: if orders.contains(&YearFirst) {
            "dmy, mdy or ymd"
        } else {
            "dmy (day first) or mdy (month first)"
        },
    }
}
