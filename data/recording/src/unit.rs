//! The units in sensor logs.

use crate::names::is_one_of;

const UNITS: &str = "c f k degc degf deg celsius fahrenheit kelvin *c *f rh pct percent lx lux \
    ppm ppb pa hpa kpa mbar bar psi mmhg inhg v mv volts a ma ua w mw kw wh kwh va hz khz rpm db \
    dba dbm m cm mm km in ft g mg kg l ml ut ohm ohms kohm kohms mph dps rad s sec secs seconds \
    ms us ns min h counts";
/// Any short word that starts with one of these is a unit.
const SYMBOLS: [char; 8] = ['°', 'º', '%', '℃', '℉', 'µ', 'μ', 'Ω'];
const MOST_BYTES: usize = 12;

/// Each spelling on the left means the same as that on the right.
const SPELLINGS: [(&str, &str); 14] = [
    ("℃", "c"),
    ("℉", "f"),
    ("º", ""),
    ("μ", "u"),
    ("µ", "u"),
    ("deg", ""),
    ("celsius", "c"),
    ("fahrenheit", "f"),
    ("lux", "lx"),
    ("percent", "%"),
    ("pct", "%"),
    ("rh", "%"),
    ("%%", "%"),
    ("mbar", "hpa"),
];

const UNITS_WITH_PREFIXES: &str = "W Wh V VA A Hz Pa g m s Ω";
/// With their powers of ten.
const PREFIXES: [(&str, i32); 9] = [
    ("", 0),
    ("h", 2),
    ("k", 3),
    ("M", 6),
    ("c", -2),
    ("m", -3),
    ("µ", -6),
    ("μ", -6),
    ("u", -6),
];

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
    power_between(one, other) == Some(0)
}

fn shortest_spelling(unit: &str) -> String {
    let has_meaning = |letter: char| letter.is_alphanumeric() || "%/℃℉".contains(letter);
    let mut unit = unit.to_lowercase();
    unit.retain(has_meaning);
    for (long, short) in SPELLINGS {
        unit = unit.replace(long, short);
    }
    unit
}

/// A value in another unit, if only the prefix differs. Grafana writes `950 W` and then `1.20 kW`.
///
/// Where either unit is not stated, they are taken to be the same.
pub fn convert(value: f64, from: &str, to: &str) -> Option<f64> {
    if from.is_empty() || to.is_empty() {
        return Some(value);
    }
    let power = power_between(from, to)?;
    if power == 0 || value.is_nan() {
        return Some(value);
    }
    // Moving the point in the text adds no rounding error.
    let moved: f64 = format!("{value}e{power}").parse().ok()?;
    moved.is_finite().then_some(moved)
}

/// `gain` and `offset` take a value from one unit to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    gain: f64,
    offset: f64,
}

impl Conversion {
    pub const NONE: Self = Self {
        gain: 1.0,
        offset: 0.0,
    };

    /// What [`convert`] can do, and also between the scales of temperature.
    pub fn between(from: &str, to: &str) -> Option<Self> {
        if let Some(gain) = convert(1.0, from, to) {
            return Some(Self { gain, offset: 0.0 });
        }
        let (from, to) = (Self::of_celsius_to(from)?, Self::of_celsius_to(to)?);
        let gain = to.gain / from.gain;
        Some(Self {
            gain,
            offset: to.offset - from.offset * gain,
        })
    }

    fn of_celsius_to(unit: &str) -> Option<Self> {
        let (gain, offset) = match shortest_spelling(unit).as_str() {
            "c" => (1.0, 0.0),
            "f" => (1.8, 32.0),
            "k" | "kelvin" => (1.0, 273.15),
            _ => return None,
        };
        Some(Self { gain, offset })
    }

    pub fn apply(self, value: f64) -> f64 {
        value * self.gain + self.offset
    }
}

/// Whether a device that uses it may well use its base unit too, as with `kW`.
pub fn has_prefix(unit: &str) -> bool {
    split_prefix(unit).is_some_and(|(power, _)| power != 0)
}

/// The power of ten that takes a value from one unit to the other.
fn power_between(from: &str, to: &str) -> Option<i32> {
    if from == to {
        return Some(0);
    }
    if let Some((from_power, from_base)) = split_prefix(from)
        && let Some((to_power, to_base)) = split_prefix(to)
    {
        return (from_base == to_base).then_some(from_power - to_power);
    }
    (shortest_spelling(from) == shortest_spelling(to)).then_some(0)
}

/// The power of ten and the bare unit.
fn split_prefix(unit: &str) -> Option<(i32, &str)> {
    PREFIXES.into_iter().find_map(|(prefix, power)| {
        let base = unit.strip_prefix(prefix)?;
        is_one_of(base, UNITS_WITH_PREFIXES).then_some((power, base))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn temperatures_convert_between_their_scales() {
        let converted =
            |value, from, to| Conversion::between(from, to).unwrap().apply(value).round();
        assert_eq!(converted(212.0, "°F", "degC"), 100.0);
        assert_eq!(converted(273.15, "K", "F"), 32.0);
        assert_eq!(Conversion::between("°F", "%"), None);
    }

    #[test]
    fn only_prefixes_and_spellings_convert() {
        for (from, to, expected) in [
            ("kW", "W", Some(1_200.0)),
            ("mW", "MW", Some(1.2e-9)),
            ("kPa", "hPa", Some(12.0)),
            ("℃", "*C", Some(1.2)),
            ("%RH", "%", Some(1.2)),
            ("µg/m3", "ug/m3", Some(1.2)),
            ("°F", "°C", None),
            ("m/s", "ms", None),
            ("°", "%", None),
            ("kWh", "kW", None),
        ] {
            assert_eq!(convert(1.2, from, to), expected, "{from} to {to}");
        }
    }
}
