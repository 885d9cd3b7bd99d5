//! What the names and units in sensor logs stand for.

use crate::names::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Temperature,
    Humidity,
    Light,
    Co2,
    Pressure,
    /// Measured by sensors, but with no limits that we know.
    Other,
}

const NAMES: [(Quantity, &str); 6] = [
    (
        Quantity::Temperature,
        "temp temperature temperatur temperatura température tempc tempf tmp celsius",
    ),
    (
        Quantity::Humidity,
        "hum humid humidity rh feuchte luftfeuchte luftfeuchtigkeit humidité humedad",
    ),
    (
        Quantity::Light,
        "light lux illuminance illumination licht helligkeit",
    ),
    (Quantity::Co2, "co2 eco2 co₂"),
    (
        Quantity::Pressure,
        "pressure press pres baro druck luftdruck",
    ),
    (
        Quantity::Other,
        "sound noise pir motion occupancy presence contact door voltage current power energy battery rssi voc \
         tvoc pm pm1 pm2 pm25 pm10 no2 so2 o2 o3 nh3 ch4 h2 moisture distance acc accel gyro mag wind rain",
    ),
];

const UNITS: &str = "c f k degc degf deg celsius fahrenheit kelvin *c *f rh pct percent lx lux ppm ppb pa hpa kpa \
                     mbar bar psi mmhg inhg v mv volts a ma ua w mw kw wh kwh va hz khz rpm db dba dbm m cm mm km in \
                     ft g mg kg l ml ut ohm ohms kohm kohms mph dps rad s sec secs seconds ms us ns min h counts";

/// Whether `word` is in a list of words separated by spaces.
pub(crate) fn among(list: &str, word: &str) -> bool {
    list.as_bytes()
        .split(|&byte| byte == b' ')
        .any(|known| known == word.as_bytes())
}

impl Quantity {
    /// The last quantity that `name` mentions, as in `light_sensor_temperature`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let of_word = |word: &str| {
            NAMES
                .iter()
                .find(|(_, names)| among(names, word))
                .map(|&(it, _)| it)
        };
        words(name).iter().rev().find_map(|word| {
            of_word(word).or_else(|| of_word(word.trim_end_matches(char::is_numeric)))
        })
    }
}

pub(crate) fn is_unit(text: &str) -> bool {
    let symbolic = text.starts_with(['°', 'º', '%', '℃', '℉', 'µ', 'μ', 'Ω']);
    let known = |unit: &str| among(UNITS, &unit.to_lowercase());
    text.len() <= 12
        && (symbolic
            || known(text)
            || known(&text.replace("Deg ", "deg"))
            || text
                .split_once('/')
                .is_some_and(|(top, _)| known(top) || among("ug lum", top)))
}
