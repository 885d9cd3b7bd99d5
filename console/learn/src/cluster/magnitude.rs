//! Between numbers and the node's 16-bit magnitudes.

use tacit_node::cluster::Magnitude;

const OCTAVE: f64 = Magnitude::OCTAVE as f64;
const ONE: f64 = Magnitude::ONE.0 as f64;

/// The nearest.
pub(crate) fn magnitude(number: f64) -> Magnitude {
    let exponent = number.log2().floor();
    Magnitude((ONE + OCTAVE * (exponent + number / exponent.exp2() - 1.0)).round() as u16)
}

pub(crate) fn number(magnitude: Magnitude) -> f64 {
    let octaves = (f64::from(magnitude.0) - ONE) / OCTAVE;
    if magnitude == Magnitude::ZERO {
        0.0
    } else {
        octaves.floor().exp2() * (1.0 + octaves - octaves.floor())
    }
}

/// What to add to a magnitude's code to multiply it by about `factor`.
pub(crate) fn octaves(factor: f64) -> u16 {
    (OCTAVE * factor.log2()).round() as u16
}
