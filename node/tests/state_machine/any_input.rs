//! The recorder's promise: whatever it is given, each sample comes back within its tolerance.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_node::history::{Recorder, Sample, Sealed};
use tacit_protocol::history::{Grid, Plan};
use tacit_protocol::wire::{List, Rest};
use tacit_protocol::{MAX_CHANNELS, MISSING};

const PERIOD_MS: u32 = 30_000;

#[derive(Clone, Debug)]
struct Taken {
    /// Since the sample before.
    periods: u32,
    is_survey: bool,
    readings: Vec<i16>,
}

fn any_plan() -> impl Strategy<Value = Plan> {
    let step = prop_oneof![Just(1), 1..40u16, 1..=Grid::MAX_STEP, Just(Grid::MAX_STEP)];
    let grid = (step, prop::bool::weighted(0.25)).prop_map(|(step, rests)| match rests {
        true => Grid::resting(step),
        false => Grid::sampled(step),
    });
    let finest = Just(vec![Grid::sampled(1); MAX_CHANNELS]);
    let grids = prop_oneof![9 => prop::collection::vec(grid, 1..=MAX_CHANNELS), 1 => finest];
    grids.prop_map(|grids| Plan {
        grids: List::from_slice(&grids).unwrap(),
        ..Plan::OFF
    })
}

/// Still stretches, wandering, jumps to anywhere, the very ends, failures, skips and breaks.
fn samples(channels: usize, seed: u64) -> Vec<Taken> {
    let mut random = fastrand::Rng::with_seed(seed);
    let restlessness = random.f64().powi(3);
    let mut readings = vec![0i16; channels];
    let mut take = || {
        for reading in &mut readings {
            if random.f64() < restlessness {
                *reading = match random.u8(..10) {
                    0 => random.choice([MISSING, MISSING + 1, i16::MAX]).unwrap(),
                    1 | 2 => random.i16(..),
                    _ => reading.saturating_add(random.i16(-30..=30)),
                };
            }
        }
        Taken {
            periods: if random.u8(..30) == 0 {
                random.u32(2..300)
            } else {
                1
            },
            is_survey: random.u8(..20) == 0,
            readings: readings.clone(),
        }
    };
    (0..300).map(|_| take()).collect()
}

/// With the clock at each sample. It wraps on the way.
fn record(plan: &Plan, taken: &[Taken]) -> (Vec<Sealed>, Vec<u32>) {
    let mut recorder = Recorder::OFF;
    recorder.adopt(plan);
    let mut blocks = Vec::new();
    let mut clocks = Vec::new();
    let mut clock_ms = u32::MAX - 100 * PERIOD_MS;
    for taken in taken {
        clock_ms = clock_ms.wrapping_add(taken.periods * PERIOD_MS);
        clocks.push(clock_ms);
        let sample = Sample {
            readings: &taken.readings,
            clock_ms,
            period_ms: PERIOD_MS,
            is_survey: taken.is_survey,
        };
        if recorder.add(&sample).is_err() {
            blocks.push(recorder.seal());
            recorder
                .add(&sample)
                .expect("an empty block takes any sample");
        }
    }
    blocks.push(recorder.seal());
    (blocks, clocks)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_sample_is_within_its_tolerance_and_at_its_time(plan in any_plan(), seed: u64) {
        let taken = samples(plan.grids.len(), seed);
        let (blocks, clocks) = record(&plan, &taken);

        let mut decoded = Vec::new();
        for Sealed { end_ms, block } in &blocks {
            let mut rows = Vec::new();
            prop_assert!(block.read(&plan, |row| rows.push(row.clone())).is_some());
            let periods = rows.last().unwrap().periods;
            let span_ms = u64::from(periods * PERIOD_MS);
            prop_assert!(block.span.ms().abs_diff(span_ms) <= span_ms / 4_096);
            let clock_of = |row_periods| end_ms.wrapping_sub((periods - row_periods) * PERIOD_MS);
            decoded.extend(rows.into_iter().map(|row| (clock_of(row.periods), row.levels)));
        }

        prop_assert_eq!(decoded.len(), taken.len());
        for ((taken, clock_ms), (decoded_ms, levels)) in taken.iter().zip(clocks).zip(decoded) {
            prop_assert_eq!(decoded_ms, clock_ms);
            for ((grid, &reading), level) in plan.grids.iter().zip(&taken.readings).zip(levels) {
                if reading == MISSING || (grid.is_resting() && !taken.is_survey) {
                    prop_assert_eq!(level, MISSING);
                } else {
                    prop_assert_ne!(level, MISSING);
                    let error = (i32::from(level) * i32::from(grid.step())).abs_diff(reading.into());
                    prop_assert!(error <= grid.tolerance().into());
                }
            }
        }
    }

    #[test]
    fn any_bits_give_all_the_rows_or_a_refusal(
        plan in any_plan(),
        bits in prop::collection::vec(any::<u8>(), 0..=37),
    ) {
        let mut block = record(&plan, &samples(plan.grids.len(), 0)).0.remove(0).block;
        block.samples = 200;
        block.bits = Rest(List::from_slice(&bits).unwrap());
        let mut rows = 0;
        let read = block.read(&plan, |_| rows += 1);
        prop_assert!(read.is_none() || rows == 200);
    }
}
