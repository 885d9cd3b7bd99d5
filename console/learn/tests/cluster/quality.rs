//! The summary's final centres against batch k-means++.

use std::f64::consts::{LN_2, TAU};

use fastrand::Rng;
use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;
use tacit_learn::cluster::{
    ClusterOptions, Clustering, Forgetting, Method, Scaling, Suggestion, suggest_k,
};
use tacit_recording::Dataset;

use crate::shapes::{PERIOD, Shape, dataset, with_k};
use crate::support::{normal, public_office, public_room};

/// The error of the default summary over that of batch k-means++, which it checks.
fn checked_ratio(name: &str, dataset: &Dataset, k: usize) -> f64 {
    let clustering = Clustering::of(dataset, &with_k(k)).unwrap();
    let ratio = clustering.quality(dataset).ratio;
    assert!(clustering.bytes() <= 768, "{name}, k = {k}");
    assert!(ratio <= 1.06, "{name}, k = {k}: {ratio}");
    ratio
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn synthetic_streams_end_near_batch() {
    let mut ratios = Vec::new();
    let mut seed = 100;
    for shape in Shape::ALL {
        for (width, k) in [(1, 7), (2, 5), (3, 3), (3, 5)] {
            let dataset = dataset(&shape.points(4_000, width, seed));
            ratios.push(checked_ratio(&format!("{shape:?} in {width}"), &dataset, k));
            seed += 1;
        }
    }
    assert!(mean(&ratios) <= 1.03, "{ratios:?}");
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_public_recordings_end_near_batch_on_any_channels() {
    let recordings = [public_office(), public_room()];
    let mut random = Rng::with_seed(100);
    let mut ratios = Vec::new();
    for k in [3, 5, 5, 8] {
        for width in [2, 3] {
            for recording in &recordings {
                let mut channels: Vec<_> = (0..recording.columns.len()).collect();
                random.shuffle(&mut channels);
                channels.truncate(width);
                let dataset = recording.with_columns(&channels);
                ratios.push(checked_ratio(&format!("{channels:?}"), &dataset, k));
            }
        }
    }
    assert!(mean(&ratios) <= 1.03, "{ratios:?}");
}

/// The squared error of smartcore's five clusters.
fn smartcore_error(points: &Vec<Vec<f64>>, seed: u64) -> f64 {
    let matrix = DenseMatrix::from_2d_vec(points).unwrap();
    let mut parameters = KMeansParameters::default().with_k(5);
    parameters.seed = Some(seed);
    let model = KMeans::fit(&matrix, parameters).unwrap();
    let clusters: Vec<u8> = model.predict(&matrix).unwrap();

    let mut error = 0.0;
    for cluster in 0..5 {
        let members = (0..points.len()).filter(|&row| clusters[row] == cluster);
        for channel in [0, 1] {
            let values: Vec<_> = members.clone().map(|row| points[row][channel]).collect();
            let centre = mean(&values);
            for value in values {
                error += (value - centre).powi(2);
            }
        }
    }
    error
}

#[test]
fn the_yardstick_is_no_weaker_than_smartcores_k_means() {
    let points = Shape::Blobs.points(2_000, 2, 1);
    let dataset = dataset(&points);
    let options = ClusterOptions {
        scaling: Scaling::Raw,
        ..ClusterOptions::default()
    };
    let clustering = Clustering::of(&dataset, &options).unwrap();

    let ours = clustering.quality(&dataset).batch_error * clustering.scales()[0].powi(2);
    let theirs = (0..10)
        .map(|seed| smartcore_error(&points, seed))
        .fold(f64::INFINITY, f64::min);
    let ratio = ours / theirs;
    assert!((0.9..1.001).contains(&ratio), "{ours} against {theirs}");
}

#[test]
fn forgetting_follows_a_drifting_stream() {
    let points = Shape::DriftingBlobs.points(30_000, 2, 2);
    let whole = dataset(&points);
    let recent = dataset(&points[29_000..]);
    let recent_ratio = |forgetting| {
        let options = ClusterOptions {
            forgetting,
            ..ClusterOptions::default()
        };
        let clustering = Clustering::of(&whole, &options).unwrap();
        clustering.quality(&recent).ratio
    };

    let forgetful = recent_ratio(Forgetting::HalfLife(300 * PERIOD));
    assert!(forgetful < 1.15, "{forgetful}");
    let faithful = recent_ratio(Forgetting::Off);
    assert!(faithful > 3.0, "{faithful}");
}

#[test]
fn weights_halve_in_a_half_life() {
    let points = [vec![vec![0.0]; 2_000], vec![vec![1.0]; 10_000]].concat();
    let options = ClusterOptions {
        forgetting: Forgetting::HalfLife(2_000 * PERIOD),
        ..with_k(2)
    };
    let weight = Clustering::of(&dataset(&points), &options).unwrap().centres[0].weight;

    // The integral of 2^(-age / 2,000) over ages from 10,000 to 12,000.
    let expected = 2_000.0 / LN_2 / 64.0;
    let error = weight / expected - 1.0;
    assert!(error.abs() < 0.1, "{weight} against {expected}");
}

#[test]
fn as_many_clusters_as_distinct_points_are_those_points() {
    let corners = [vec![0.0, 10.0], vec![4.0, 10.0], vec![4.0, 30.0]];
    let points: Vec<_> = corners.iter().cycle().take(900).cloned().collect();
    let dataset = dataset(&points);
    for &method in Method::ALL {
        let options = ClusterOptions {
            method,
            ..with_k(3)
        };
        let clustering = Clustering::of(&dataset, &options).unwrap();

        assert_eq!(clustering.centres.len(), 3);
        for (centre, corner) in clustering.centres.iter().zip(&corners) {
            for (found, expected) in centre.values.iter().zip(corner) {
                assert!((found - expected).abs() < 0.005, "{centre:?}");
            }
        }
        let quality = clustering.quality(&dataset);
        assert_eq!(quality.jaccard, 1.0);
        assert!(quality.ratio < 1.06, "{quality:?}");
    }
}

fn suggestion_for(points: &[Vec<f64>]) -> Suggestion {
    suggest_k(&dataset(points), Scaling::Standard).unwrap()
}

#[test]
fn the_suggested_k_is_the_number_of_groups() {
    let random = &mut Rng::with_seed(3);
    for groups in 2..=6 {
        let mut points = Vec::new();
        for row in 0..3_000 {
            let angle = TAU * (row % groups) as f64 / groups as f64 + 0.7;
            let x = angle.cos() + 0.05 * normal(random);
            let y = angle.sin() + 0.05 * normal(random);
            points.push(vec![x, y]);
        }
        let suggestion = suggestion_for(&points);
        assert_eq!(suggestion.k, groups);
        assert!(suggestion.is_clear);
    }
}

#[test]
fn one_cloud_has_no_clear_k_and_one_point_has_k_one() {
    assert!(!suggestion_for(&Shape::Uniform.points(3_000, 2, 3)).is_clear);
    assert_eq!(suggestion_for(&vec![vec![1.0]; 9]).k, 1);
}
