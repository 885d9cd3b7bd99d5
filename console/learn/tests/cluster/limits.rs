//! What cannot run is refused with its limit, and what is at the limit runs.

use tacit_learn::cluster::{
    ClusterError, ClusterOptions, Clustering, Forgetting, Method, Scaling, suggest_k,
};
use tacit_node::cluster::{Clusterer, MAX_PROGRAM_BYTES, memory_bytes};
use tacit_protocol::BoardSpec;
use tacit_recording::time::{LabTime, Length};

use crate::shapes::{PERIOD, Shape, dataset, with_k};
use crate::support::boot_clusterer;

const ATMEGA: BoardSpec = BoardSpec::ATMEGA328P;

fn cluster_blobs(width: usize, options: ClusterOptions) -> Result<Clustering, ClusterError> {
    Clustering::of(&dataset(&Shape::Blobs.points(300, width, 1)), &options)
}

fn refusal(options: ClusterOptions) -> ClusterError {
    cluster_blobs(2, options).unwrap_err()
}

fn with_window(window: usize) -> ClusterOptions {
    ClusterOptions {
        method: Method::Window,
        window,
        ..ClusterOptions::default()
    }
}

fn assert_runs_on_the_atmega(clustering: &Clustering) {
    let program = clustering.saved_model(ATMEGA).unwrap().program;
    assert!(program.len() <= MAX_PROGRAM_BYTES);
    boot_clusterer::<Clusterer<{ memory_bytes(ATMEGA) }>>(&program);
}

#[test]
fn a_window_too_large_for_the_board_gives_the_largest_that_fits() {
    let clustering = |window| cluster_blobs(2, with_window(window)).unwrap();

    let error = clustering(256).saved_model(ATMEGA).unwrap_err();
    let ClusterError::LargeWindow { limit, .. } = error else {
        panic!("{error}")
    };
    let advice = format!("the ATmega328P holds at most {limit} points");
    assert!(error.to_string().contains(&advice));

    assert_runs_on_the_atmega(&clustering(limit));
    assert!(clustering(limit + 1).saved_model(ATMEGA).is_err());
}

#[test]
fn the_papers_window_fits_an_esp32() {
    let clustering = cluster_blobs(3, with_window(256)).unwrap();
    assert!(clustering.saved_model(BoardSpec::ESP32_C3).is_ok());
}

#[test]
fn every_shape_either_runs_on_the_atmega_or_is_refused() {
    let mut fitting = 0;
    for width in [1, 3, 4, 7, 16] {
        for k in [1, 2, 5, 10, 16] {
            if let Ok(clustering) = cluster_blobs(width, with_k(k))
                && clustering.timing(ATMEGA).is_ok()
            {
                assert_runs_on_the_atmega(&clustering);
                fitting += 1;
            }
        }
    }
    assert!(fitting >= 15, "{fitting}");
}

#[test]
fn too_few_points_and_too_many_channels_are_refused() {
    let few = dataset(&[vec![1.0], vec![2.0], vec![1.0], vec![3.0]]);
    let error = Clustering::of(&few, &with_k(5)).unwrap_err();
    assert_eq!(error, ClusterError::FewPoints { k: 5, distinct: 3 });

    let error = cluster_blobs(17, with_k(5)).unwrap_err();
    assert_eq!(error, ClusterError::Channels(17));
}

#[test]
fn rows_that_all_lack_a_reading_are_no_samples() {
    let mut dataset = dataset(&[vec![1.0, 2.0], vec![3.0, 4.0]]);
    dataset.columns[0].values[0] = f64::NAN;
    dataset.columns[1].values[1] = f64::NAN;

    let error = suggest_k(&dataset, Scaling::Standard).unwrap_err();
    assert_eq!(error, ClusterError::NoSamples);
    let error = Clustering::of(&dataset, &with_k(1)).unwrap_err();
    assert_eq!(error, ClusterError::NoSamples);
}

#[test]
fn bad_sizes_are_named() {
    assert_eq!(refusal(with_k(0)), ClusterError::Clusters(0));
    assert_eq!(refusal(with_k(17)), ClusterError::Clusters(17));
    assert_eq!(
        refusal(with_window(5)),
        ClusterError::SmallWindow { window: 5, k: 5 }
    );
    assert_eq!(
        refusal(with_window(15)),
        ClusterError::Evict {
            evict: 15,
            window: 15
        }
    );

    let error = refusal(with_window(usize::MAX));
    assert!(matches!(error, ClusterError::LargeWindow { .. }));

    let error = refusal(ClusterOptions {
        bytes: Some(100),
        ..ClusterOptions::default()
    });
    assert!(matches!(error, ClusterError::SmallSummary { .. }));
}

#[test]
fn bad_half_lives_are_named() {
    let forgetting = Forgetting::HalfLife(PERIOD);

    let error = refusal(ClusterOptions {
        forgetting,
        ..ClusterOptions::default()
    });
    assert!(matches!(error, ClusterError::ShortHalfLife { .. }));

    let error = refusal(ClusterOptions {
        forgetting,
        ..with_window(256)
    });
    assert_eq!(error, ClusterError::WindowForgets);
}

#[test]
fn a_period_shorter_than_a_round_does_not_keep_up() {
    let keeps_up = |dataset: &_| {
        let clustering = Clustering::of(dataset, &with_window(64)).unwrap();
        clustering.timing(ATMEGA).unwrap().keeps_up
    };
    let mut dataset = dataset(&Shape::Blobs.points(300, 2, 1));
    assert!(keeps_up(&dataset));

    dataset.period = Length(10);
    dataset.times = (0..300).map(|row| LabTime(10 * row)).collect();
    assert!(!keeps_up(&dataset));
}
