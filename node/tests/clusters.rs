//! The clusterer on programs and readings that no console would give it. Tests check for overflow.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, PLAN_BYTES, memory_bytes};
use tacit_protocol::BoardSpec;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Outcome;

type Small = Clusterer<{ memory_bytes(BoardSpec::ATMEGA328P) }>;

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

fn load<const BYTES: usize>(body: &[u8]) -> Result<Clusterer<BYTES>, Outcome> {
    let mut clusterer = Clusterer::EMPTY;
    clusterer
        .load(ProgramKind::Clusters, body.len(), |memory| {
            memory.copy_from_slice(body)
        })
        .map(|()| clusterer)
}

fn changed(at: usize, byte: u8) -> Vec<u8> {
    let mut body = BODY.to_vec();
    body[at] = byte;
    body
}

#[test]
fn the_format_is_pinned() {
    let mut clusterer: Small = load(&BODY).unwrap();
    assert_eq!(clusterer.channels(), [7]);
    let moved = [90, 300, 90].map(|reading| clusterer.step(&[reading]).moved_centres);
    assert_eq!(moved, [0b01, 0b10, 0]);
    assert_eq!(
        [clusterer.centre(0), clusterer.centre(1)].map(|centre| centre[0]),
        [90, 300]
    );
    // After the zoom and the spread: the age, then weight, number and (reading - 100) * 16 of each centre.
    assert_eq!(
        clusterer.notes()[4..],
        [3, 0, 0x00, 0x14, 0, 0x60, 0xFF, 0x00, 0x10, 1, 0x80, 0x0C]
    );
}

#[test]
fn unsound_programs_are_refused() {
    let refusal = |body: &[u8]| load::<{ memory_bytes(BoardSpec::ATMEGA328P) }>(body).err();
    for (at, byte) in [
        (0, 0),
        (0, 17),
        (1, 0),
        (1, 17),
        (4, 2),
        (6, 8),
        (27, 0),
        (28, 0x80),
    ] {
        assert_eq!(
            refusal(&changed(at, byte)),
            Some(Outcome::Invalid),
            "byte {at} as {byte}"
        );
    }
    assert_eq!(refusal(&changed(4, 200)), Some(Outcome::TooLarge));
    assert_eq!(refusal(&[0; 1_000]), Some(Outcome::TooLarge));
    assert!((0..BODY.len()).all(|length| refusal(&BODY[..length]).is_some()));
    assert_eq!(refusal(&[&BODY[..], &[0]].concat()), Some(Outcome::Invalid));
}

#[test]
fn the_ends_of_the_range_are_not_clipped() {
    let mut body = BODY;
    body[PLAN_BYTES + 1..].copy_from_slice(&[0x01, 0x80, 0xFF, 0x7F]);
    let mut clusterer: Small = load(&body).unwrap();
    for reading in [-i16::MAX, i16::MAX].repeat(50) {
        clusterer.step(&[reading]);
    }
    assert_eq!(clusterer.centre(0)[0], -i16::MAX);
    assert!(clusterer.centre(1)[0] >= i16::MAX - 4);
}

fn any_body() -> impl Strategy<Value = Vec<u8>> {
    let shape = (1..=16u8, 1..=16u8, 1..6u8, 0..3u8, any::<bool>());
    (shape, prop::collection::vec(any::<u8>(), 700)).prop_map(
        |((width, k, spare, evict, has_notes), mut body)| {
            body[..2].copy_from_slice(&[width, k]);
            body[4..8].copy_from_slice(&[k + spare + 1, 0, evict, 0]);
            // Fading often, and by any factor.
            body[8..10].copy_from_slice(&[spare, 0]);
            let (width, k) = (usize::from(width), usize::from(k));
            for gain in body[PLAN_BYTES + width..].chunks_mut(4).take(width) {
                (gain[2], gain[3]) = (gain[2] | 1, gain[3] & 0x7F);
            }
            body.truncate(
                PLAN_BYTES + 5 * width + usize::from(has_notes) * (6 + k * (3 + 2 * width)),
            );
            body
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_sound_program_takes_any_readings_and_memory_changes_nothing(body in any_body(), seed in any::<u64>()) {
        let (mut one, mut other) = (load::<3_000>(&body).unwrap(), load::<5_000>(&body).unwrap());
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..60 {
            let mut reading = |_| [random.i16(-i16::MAX..), -i16::MAX, i16::MAX, 0][random.usize(..4)];
            let readings: Vec<_> = (0..body[0]).map(&mut reading).collect();
            let step = one.step(&readings);
            prop_assert_eq!(step, other.step(&readings));
            prop_assert!(step.answer.label.0 < body[1] && u32::from(step.moved_centres) >> body[1] == 0);
            prop_assert_eq!(one.centre(step.answer.label.0).len(), readings.len());
        }
    }
}
