//! The time of upload, for the rows that lack their own.

use std::mem::discriminant;

use super::merit::{best, time_name};
use super::{Basis, NO_TIME, RowTimes, parse};
use crate::names::shown;
use crate::read::Reader;
use crate::read::sheet::{Column, Sheet};
use crate::time_name::TimeName;

/// `times` are from the columns that are `chosen`.
pub fn fill_missing(times: &mut RowTimes, sheet: &Sheet, chosen: &[usize], reader: &mut Reader) {
    if reader.options.time.is_some() || !times.times.contains(&NO_TIME) {
        return;
    }
    let is_upload = |column: &Column| time_name(column) == Some(TimeName::Uploaded);
    let Some(column) = best(sheet, is_upload).filter(|column| !chosen.contains(column)) else {
        return;
    };
    let Ok(uploads) = parse(sheet, &[column], reader) else {
        return;
    };
    // A wall clock in an unknown zone cannot be mixed with true instants.
    let has_dates = matches!(times.basis, Basis::Utc { .. } | Basis::Wall);
    if !has_dates || discriminant(&times.basis) != discriminant(&uploads.basis) {
        return;
    }

    let mut is_used = false;
    for (row, (time, upload)) in times.times.iter_mut().zip(uploads.times).enumerate() {
        let is_missing = |&column: &usize| sheet.columns[column].cells.get(row).is_missing();
        if *time == NO_TIME && upload != NO_TIME && chosen.iter().all(is_missing) {
            *time = upload;
            is_used = true;
        }
    }
    if is_used {
        let name = shown(&sheet.columns[column].heading.name);
        reader.note(format!(
            "Rows with no time of their own have that of \"{name}\"."
        ));
    }
}
