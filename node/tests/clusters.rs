//! The clusterer on programs and readings that no console would give it. Tests check for overflow.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, PLAN_BYTES, memory_bytes};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{BoardSpec, Label};

const ATMEGA_BYTES: usize = memory_bytes(BoardSpec::ATMEGA328P);

#[rustfmt::skip]
const BODY: [u8; PLAN_BYTES + 5] = [
    1, 2, 0, 1,             // one channel, two clusters, no flags, settles at once
    8, 0, 0, 0,             // a summary of eight points
    0xFF, 0xFF, 0x00, 0x10, // fades by a factor of one
    0x00, 0x50, 0x00, 0x10, 0x00, 0x10, // grain, far, near
    0, 1, 64, 0, 100, 0,    // learning, patience, save_every
    7,                      // the channel's id
    100, 0, 16, 0,          // origin and gain
];

// Where some of its fields lie.
const CHANNELS: usize = 0;
const CLUSTERS: usize = 1;
const POINTS: usize = 4;
const EVICT: usize = 6;
const FADE_EVERY: usize = 8;
const ORIGIN: usize = PLAN_BYTES + 1;
const GAIN: usize = ORIGIN + 2;

fn load<const BYTES: usize>(body: &[u8]) -> Result<Clusterer<BYTES>, Outcome> {
    let mut clusterer = Clusterer::EMPTY;
    let copy_body = |memory: &mut [u8]| memory.copy_from_slice(body);
    clusterer.load(ProgramKind::Clusters, body.len(), copy_body)?;
    Ok(clusterer)
}

fn refusal(body: &[u8]) -> Option<Outcome> {
    load::<ATMEGA_BYTES>(body).err()
}

fn refusal_with(place: usize, byte: u8) -> Option<Outcome> {
    let mut body = BODY;
    body[place] = byte;
    refusal(&body)
}

fn set_word(body: &mut [u8], place: usize, word: i16) {
    body[place..place + 2].copy_from_slice(&word.to_le_bytes());
}

#[test]
fn the_format_is_pinned() {
    let mut clusterer = load::<ATMEGA_BYTES>(&BODY).unwrap();
    assert_eq!(clusterer.channels(), [7]);

    assert_eq!(clusterer.step(&[90]).moved_centres, 0b01);
    assert_eq!(clusterer.step(&[300]).moved_centres, 0b10);
    assert_eq!(clusterer.step(&[90]).moved_centres, 0);
    assert_eq!(clusterer.centre(0), [90]);
    assert_eq!(clusterer.centre(1), [300]);

    // After the zoom and the spread: the age, then weight, number and (reading - 100) * 16 of each
    // centre.
    let notes = [3, 0, 0x00, 0x14, 0, 0x60, 0xFF, 0x00, 0x10, 1, 0x80, 0x0C];
    assert_eq!(clusterer.notes()[4..], notes);
}

#[test]
fn programs_with_a_field_out_of_range_are_refused() {
    assert_eq!(refusal_with(CHANNELS, 0), Some(Outcome::Invalid));
    assert_eq!(refusal_with(CHANNELS, 17), Some(Outcome::Invalid));
    assert_eq!(refusal_with(CLUSTERS, 0), Some(Outcome::Invalid));
    assert_eq!(refusal_with(CLUSTERS, 17), Some(Outcome::Invalid));
    assert_eq!(refusal_with(POINTS, 2), Some(Outcome::Invalid));
    assert_eq!(refusal_with(POINTS, 200), Some(Outcome::TooLarge));
    assert_eq!(refusal_with(EVICT, 8), Some(Outcome::Invalid));
    assert_eq!(refusal_with(GAIN, 0), Some(Outcome::Invalid));
    assert_eq!(refusal_with(GAIN + 1, 0x80), Some(Outcome::Invalid));
}

#[test]
fn programs_of_the_wrong_length_are_refused() {
    for length in 0..BODY.len() {
        assert!(refusal(&BODY[..length]).is_some(), "{length} bytes");
    }
    assert_eq!(refusal(&[&BODY[..], &[0]].concat()), Some(Outcome::Invalid));
    assert_eq!(refusal(&[0; 1_000]), Some(Outcome::TooLarge));
}

#[test]
fn the_ends_of_the_range_are_not_clipped() {
    let mut body = BODY;
    set_word(&mut body, ORIGIN, -i16::MAX);
    set_word(&mut body, GAIN, i16::MAX);
    let mut clusterer = load::<ATMEGA_BYTES>(&body).unwrap();

    for reading in [-i16::MAX, i16::MAX].repeat(50) {
        clusterer.step(&[reading]);
    }
    assert_eq!(clusterer.centre(0)[0], -i16::MAX);
    assert!(clusterer.centre(1)[0] >= i16::MAX - 4);
}

prop_compose! {
    /// Random bytes, but for those that would make it invalid.
    fn any_body()(
        (channels, clusters, spare_points, evict, has_notes)
            in (1..=16u8, 1..=16u8, 1..6u8, 0..3u8, any::<bool>()),
        mut body in prop::collection::vec(any::<u8>(), 700),
    ) -> Vec<u8> {
        body[CHANNELS] = channels;
        body[CLUSTERS] = clusters;
        set_word(&mut body, POINTS, (clusters + spare_points + 1).into());
        set_word(&mut body, EVICT, evict.into());
        // Fading often, and by any factor.
        set_word(&mut body, FADE_EVERY, spare_points.into());

        let channels = usize::from(channels);
        let axes = &mut body[PLAN_BYTES + channels..][..4 * channels];
        for [_, _, gain_low, gain_high] in axes.as_chunks_mut().0 {
            *gain_low |= 1;
            *gain_high &= 0x7F;
        }

        let mut length = PLAN_BYTES + 5 * channels;
        if has_notes {
            length += 6 + usize::from(clusters) * (3 + 2 * channels);
        }
        body.truncate(length);
        body
    }
}

fn any_reading(random: &mut fastrand::Rng) -> i16 {
    let choices = [random.i16(-i16::MAX..), -i16::MAX, i16::MAX, 0];
    choices[random.usize(..choices.len())]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_sound_program_takes_any_readings_and_memory_changes_nothing(
        body in any_body(),
        seed in any::<u64>(),
    ) {
        let mut small = load::<3_000>(&body).unwrap();
        let mut large = load::<5_000>(&body).unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..60 {
            let readings: Vec<_> = (0..body[CHANNELS]).map(|_| any_reading(&mut random)).collect();
            let step = small.step(&readings);
            prop_assert_eq!(step, large.step(&readings));

            let Label(cluster) = step.answer.label;
            prop_assert!(cluster < body[CLUSTERS]);
            prop_assert_eq!(u32::from(step.moved_centres) >> body[CLUSTERS], 0);
            prop_assert_eq!(small.centre(cluster).len(), readings.len());
        }
    }
}
