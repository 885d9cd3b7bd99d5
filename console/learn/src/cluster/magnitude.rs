//! Between numbers and the node's 16-bit magnitudes, whose codes grow linearly within each octave.

use tacit_node::cluster::Magnitude;

const CODES_PER_OCTAVE: f64 = Magnitude::OCTAVE as f64;
const CODE_OF_ONE: f64 = Magnitude::ONE.0 as f64;

/// The magnitude that is nearest to `number`.
pub fn to_magnitude(number: f64) -> Magnitude {
    let exponent = number.log2().floor();
    let octaves = exponent + number / exponent.exp2() - 1.0;
    Magnitude((CODE_OF_ONE + CODES_PER_OCTAVE * octaves).round() as u16)
}

pub fn from_magnitude(magnitude: Magnitude) -> f64 {
    if magnitude == Magnitude::ZERO {
        return 0.0;
    }
    let octaves = (f64::from(magnitude.0) - CODE_OF_ONE) / CODES_PER_OCTAVE;
    let exponent = octaves.floor();
    exponent.exp2() * (1.0 + octaves - exponent)
}

/// The difference between the codes of two squared distances, if one distance is about `ratio`
/// times the other.
pub fn codes_apart(ratio: f64) -> u16 {
    (CODES_PER_OCTAVE * ratio.powi(2).log2()).round() as u16
}
