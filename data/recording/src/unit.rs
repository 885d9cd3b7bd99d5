//! The units in sensor logs.

use crate::names::{is_one_of, key};

const UNITS: &str = "c f k degc degf deg celsius fahrenheit kelvin *c *f rh pct percent lx lux \
    ppm ppb pa hpa kpa mbar bar psi mmhg inhg v mv volts a ma ua w mw kw wh kwh va hz khz rpm db \
    dba dbm m cm mm km in ft g mg kg l ml ut ohm ohms kohm kohms mph dps rad s sec secs seconds \
    ms us ns min h counts";
/// Any short word that starts with one of these is a unit.
const SYMBOLS: [char; 8] = ['°', 'º', '%', '℃', '℉', 'µ', 'μ', 'Ω'];
const MOST_BYTES: usize = 12;

/// Each spelling on the left means the same as that on the right.
const SPELLINGS: [(&str, &str); 6] = [
    ("deg", ""),
    ("celsius", "c"),
    ("fahrenheit", "f"),
    ("lux", "lx"),
    ("rh", ""),
    ("mbar", "hpa"),
];

const UNITS_WITH_PREFIXES: &str = "W Wh V VA A Hz Pa g m s";
/// With their powers of ten.
const PREFIXES: [(&str, i32); 5] = [("", 0), ("k", 3), ("M", 6), ("m", -3), ("µ", -6)];

pub(crate) fn is_unit(text: &str) -> bool {
    let is_known = |unit: &str| is_one_of(&unit.to_lowercase(), UNITS);
    let is_ratio = || {
        text.split_once('/')
            .is_some_and(|(top, _)| is_known(top) || is_one_of(top, "ug lum"))
    };
    text.len() <= MOST_BYTES
        && (text.starts_with(SYMBOLS) || is_known(&text.replace("Deg ", "deg")) || is_ratio())
}

/// Whether two spellings, such as `°C`, `degC` and `*C`, are of one unit.
pub(crate) fn same_unit(one: &str, other: &str) -> bool {
    one == other || shortest_spelling(one) == shortest_spelling(other)
}

fn shortest_spelling(unit: &str) -> String {
    let mut unit = key(&unit.replace('℃', "c").replace('℉', "f").replace('º', ""));
    for (long, short) in SPELLINGS {
        unit = unit.replace(long, short);
    }
    unit
}

/// A value in another unit, if only the prefix differs. Grafana writes `950 W` and then `1.20 kW`.
pub(crate) fn convert(value: f64, from: &str, to: &str) -> Option<f64> {
    if from.is_empty() || from == to {
        return Some(value);
    }
    if let Some((from_power, from_base)) = split_prefix(from)
        && let Some((to_power, to_base)) = split_prefix(to)
        && from_base == to_base
    {
        // Moving the point in the text adds no rounding error.
        let moved: f64 = format!("{value}e{}", from_power - to_power).parse().ok()?;
        return moved.is_finite().then_some(moved);
    }
    same_unit(from, to).then_some(value)
}

/// The power of ten and the bare unit.
fn split_prefix(unit: &str) -> Option<(i32, &str)> {
    PREFIXES.into_iter().find_map(|(prefix, power)| {
        let base = unit.strip_prefix(prefix)?;
        is_one_of(base, UNITS_WITH_PREFIXES).then_some((power, base))
    })
}
