//! Names, numbers and lists as people read them.

use std::borrow::Cow;

/// `12,345`
pub fn count(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 node`, `4 nodes`
pub fn counted(number: usize, thing: &str) -> String {
    match number {
        1 => format!("1 {thing}"),
        _ => format!("{} {thing}s", count(number)),
    }
}

/// An error in a label's own units, to about three digits: `0.042`, `1.43`, `27.5`, `310`.
pub fn error(error: f64) -> String {
    let decimals = match error {
        0.0 => 0,
        ..0.000_95 => 6,
        ..0.995 => 3,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{error:.decimals$}")
}

/// A reading for a sentence, as in `431 lux` or `0.25`.
pub fn quantity(value: f64, unit: &str) -> String {
    let digits = error(value.abs());
    let digits = match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.'),
        false => &digits,
    };
    let sign = if value < 0.0 { "-" } else { "" };
    format!("{sign}{digits} {unit}").trim_end().to_owned()
}

/// `3.31 V`.
pub fn volts(millivolts: u16) -> String {
    format!("{:.2} V", f64::from(millivolts) / 1e3)
}

pub fn dbm(signal: i8) -> String {
    format!("{signal} dBm")
}

/// `a, b and c`
pub fn list<T: AsRef<str>>(names: &[T]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// Names are the same in any letter case.
pub fn same_name(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(other);
    }
    let one = one.chars().flat_map(char::to_lowercase);
    let other = other.chars().flat_map(char::to_lowercase);
    one.eq(other)
}

/// `name`, or if it is longer than `most_bytes`, its start and a checksum of the whole.
pub fn shortened(name: &str, most_bytes: usize) -> Cow<'_, str> {
    if name.len() <= most_bytes {
        return name.into();
    }
    let mut checksum = flate2::Crc::new();
    checksum.update(name.as_bytes());
    let start = &name[..name.floor_char_boundary(most_bytes)];
    format!("{start}-{:08x}", checksum.sum()).into()
}
