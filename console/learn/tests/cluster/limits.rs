//! What cannot run is refused with its limit, and what is at the limit runs.

use tacit_learn::cluster::{Clustering, Config, Error, Forgetting, Method};
use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, MAX_PROGRAM_BYTES, memory_bytes};
use tacit_protocol::BoardSpec;
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_recording::time::{LabTime, Length};

use crate::streams::{PERIOD, dataset, synthetic};

fn cluster(width: usize, config: Config) -> Result<Clustering, Error> {
    Clustering::of(&dataset(&synthetic("blobs", 300, width, 1)), &config)
}

fn window(window: usize) -> Config {
    Config {
        method: Method::Window,
        window,
        ..Config::default()
    }
}

fn assert_runs_on_the_atmega(clustering: &Clustering) {
    let program = clustering
        .saved_model(BoardSpec::ATMEGA328P)
        .unwrap()
        .program;
    let (mut chip, body) = (
        Clusterer::<{ memory_bytes(BoardSpec::ATMEGA328P) }>::EMPTY,
        &program[HEADER_BYTES..],
    );
    assert!(program.len() <= MAX_PROGRAM_BYTES);
    assert_eq!(
        chip.load(ProgramKind::Clusters, body.len(), |memory| memory
            .copy_from_slice(body)),
        Ok(())
    );
}

#[test]
fn a_window_too_large_for_the_board_gives_the_largest_that_fits() {
    let refusal = cluster(2, window(256))
        .unwrap()
        .saved_model(BoardSpec::ATMEGA328P)
        .unwrap_err();
    let Error::LargeWindow { limit, .. } = refusal else {
        panic!("{refusal}")
    };
    assert!(
        refusal
            .to_string()
            .contains(&format!("the ATmega328P holds at most {limit} points"))
    );
    assert_runs_on_the_atmega(&cluster(2, window(limit)).unwrap());
    assert!(
        cluster(2, window(limit + 1))
            .unwrap()
            .saved_model(BoardSpec::ATMEGA328P)
            .is_err()
    );
    assert!(
        cluster(3, window(256))
            .unwrap()
            .saved_model(BoardSpec::ESP32_C3)
            .is_ok()
    );
}

#[test]
fn every_shape_either_runs_on_the_atmega_or_is_refused() {
    let mut fitting = 0;
    for (width, k) in [1, 3, 4, 7, 16]
        .into_iter()
        .flat_map(|width| [1, 2, 5, 10, 16].map(|k| (width, k)))
    {
        let Ok(clustering) = cluster(
            width,
            Config {
                k,
                ..Config::default()
            },
        ) else {
            continue;
        };
        if clustering.timing(BoardSpec::ATMEGA328P).is_ok() {
            assert_runs_on_the_atmega(&clustering);
            fitting += 1;
        }
    }
    assert!(fitting >= 15, "{fitting}");
}

#[test]
fn bad_choices_are_named() {
    let usual = Config::default;
    let few = dataset(&[vec![1.0], vec![2.0], vec![1.0], vec![3.0]]);
    assert_eq!(
        Clustering::of(&few, &usual()).err(),
        Some(Error::FewPoints { k: 5, distinct: 3 })
    );
    assert_eq!(cluster(17, usual()).err(), Some(Error::Channels(17)));
    let refusal = |config| cluster(2, config).unwrap_err();
    assert_eq!(refusal(Config { k: 0, ..usual() }), Error::Clusters(0));
    assert_eq!(refusal(Config { k: 17, ..usual() }), Error::Clusters(17));
    assert_eq!(refusal(window(5)), Error::SmallWindow { window: 5, k: 5 });
    assert_eq!(
        refusal(window(15)),
        Error::Evict {
            evict: 15,
            window: 15
        }
    );
    assert!(matches!(
        refusal(window(usize::MAX)),
        Error::LargeWindow { .. }
    ));
    assert!(matches!(
        refusal(Config {
            bytes: Some(100),
            ..usual()
        }),
        Error::SmallSummary { .. }
    ));
    let forgetting = Forgetting::HalfLife(Length(PERIOD));
    assert!(matches!(
        refusal(Config {
            forgetting,
            ..usual()
        }),
        Error::HalfLife { .. }
    ));
    assert_eq!(
        refusal(Config {
            forgetting,
            ..window(256)
        }),
        Error::WindowForgets
    );
}

#[test]
fn a_period_shorter_than_a_round_does_not_keep_up() {
    let mut dataset = dataset(&synthetic("blobs", 300, 2, 1));
    let keeps_up = |dataset: &_| {
        Clustering::of(dataset, &window(64))
            .unwrap()
            .timing(BoardSpec::ATMEGA328P)
            .unwrap()
            .keeps_up
    };
    assert!(keeps_up(&dataset));
    dataset.period = Length(10);
    dataset.times = (0..300).map(|row| LabTime(10 * row)).collect();
    assert!(!keeps_up(&dataset));
}
