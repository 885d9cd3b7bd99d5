//! The features of a probe, which tests a model without touching its state.

use super::layout::Features;
use crate::settle::{Trace, after_two};

/// A probe follows one earlier sample: the same with these bits flipped, so that no trace is idle.
const PROBE_FLIPS: i16 = 0b101;

/// Needs no [`Memory`](crate::settle::Memory), which the ATmega's stack cannot hold.
#[inline(never)]
pub(super) fn probe_features(traces: &[u8], readings: &[i16], features: &mut Features) {
    let (own, traced) = features.split_at_mut(readings.len());
    own.write_copy_of_slice(readings);

    let (traces, _) = traces.as_chunks();
    for (feature, &bytes) in traced.iter_mut().zip(traces) {
        feature.write(probe_feature(bytes, readings));
    }
}

#[inline(never)]
fn probe_feature(trace: [u8; Trace::BYTES], readings: &[i16]) -> i16 {
    let source = usize::from(Trace::from_bytes(trace).source);
    let reading = readings.get(source).copied().unwrap_or(0);
    after_two(trace, reading ^ PROBE_FLIPS, reading)
}
