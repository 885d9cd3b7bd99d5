//! The summary's final centres against batch k-means++.

use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;
use tacit_learn::cluster::{Clustering, Config, Forgetting, Method, Scaling, suggest_k};
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::streams::{PERIOD, SHAPES, dataset, public, select, synthetic};

fn assert_near_batch(cases: impl Iterator<Item = (String, Dataset, usize)>) {
    let mut ratios = Vec::new();
    for (name, dataset, k) in cases {
        let clustering = Clustering::of(
            &dataset,
            &Config {
                k,
                ..Config::default()
            },
        )
        .unwrap();
        let ratio = clustering.quality(&dataset).ratio;
        assert!(
            clustering.bytes() <= 768 && ratio <= 1.06,
            "{name}, k = {k}: {ratio}"
        );
        ratios.push(ratio);
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    assert!(mean <= 1.03, "{mean}");
}

#[test]
fn synthetic_streams_end_near_batch() {
    let cases = SHAPES
        .into_iter()
        .flat_map(|shape| [(1, 7), (2, 5), (3, 3), (3, 5)].map(|case| (shape, case)));
    assert_near_batch(cases.zip(100..).map(|((shape, (width, k)), seed)| {
        (
            format!("{shape} in {width}"),
            dataset(&synthetic(shape, 4_000, width, seed)),
            k,
        )
    }));
}

#[test]
fn the_public_recordings_end_near_batch_on_any_channels() {
    let Some(recordings) = public("office").zip(public("room")) else {
        return;
    };
    let mut random = fastrand::Rng::with_seed(100);
    assert_near_batch((0..16).map(|case| {
        let channels = &[&recordings.0, &recordings.1][case % 2];
        let mut names: Vec<_> = channels.nodes[0]
            .channels
            .iter()
            .map(|channel| channel.name.clone())
            .collect();
        random.shuffle(&mut names);
        names.truncate(2 + case / 2 % 2);
        (
            names.join(" "),
            select(channels, &names),
            [3, 5, 5, 8][case / 4],
        )
    }));
}

#[test]
fn the_yardstick_is_no_weaker_than_smartcores_k_means() {
    let rows = synthetic("blobs", 2_000, 2, 1);
    let dataset = dataset(&rows);
    let clustering = Clustering::of(
        &dataset,
        &Config {
            scaling: Scaling::Raw,
            ..Config::default()
        },
    )
    .unwrap();
    let matrix = DenseMatrix::from_2d_vec(&rows).unwrap();
    let error = |seed| {
        let mut parameters = KMeansParameters::default().with_k(5);
        parameters.seed = Some(seed);
        let labels: Vec<u8> = KMeans::fit(&matrix, parameters)
            .unwrap()
            .predict(&matrix)
            .unwrap();
        let spread = |(cluster, channel): (u8, usize)| {
            let own: Vec<_> = rows
                .iter()
                .zip(&labels)
                .filter(|it| *it.1 == cluster)
                .map(|it| it.0[channel])
                .collect();
            let mean = own.iter().sum::<f64>() / own.len() as f64;
            own.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        (0..5)
            .flat_map(|cluster| [(cluster, 0), (cluster, 1)])
            .map(spread)
            .sum::<f64>()
    };
    let theirs = (0..10).map(error).fold(f64::INFINITY, f64::min);
    let ours = clustering.quality(&dataset).batch_error * clustering.scales()[0].powi(2);
    assert!(
        (0.9..1.001).contains(&(ours / theirs)),
        "{ours} against {theirs}"
    );
}

#[test]
fn forgetting_follows_a_drifting_stream() {
    let rows = synthetic("drifting", 30_000, 2, 2);
    let (whole, recent) = (dataset(&rows), dataset(&rows[29_000..]));
    let ratio = |forgetting| {
        Clustering::of(
            &whole,
            &Config {
                forgetting,
                ..Config::default()
            },
        )
        .unwrap()
        .quality(&recent)
        .ratio
    };
    let (forgetful, faithful) = (
        ratio(Forgetting::HalfLife(Length(300 * PERIOD))),
        ratio(Forgetting::Off),
    );
    assert!(
        forgetful < 1.15 && faithful > 3.0,
        "{forgetful} and {faithful}"
    );
}

#[test]
fn weights_halve_in_a_half_life() {
    let rows = [vec![vec![0.0]; 2_000], vec![vec![1.0]; 10_000]].concat();
    let config = Config {
        k: 2,
        forgetting: Forgetting::HalfLife(Length(2_000 * PERIOD)),
        ..Config::default()
    };
    let weight = Clustering::of(&dataset(&rows), &config).unwrap().centres[0].weight;
    // The integral of 2^(-age / 2,000) over ages from 10,000 to 12,000.
    let expected = 2_000.0 / std::f64::consts::LN_2 / 64.0;
    assert!(
        (weight / expected - 1.0).abs() < 0.1,
        "{weight} against {expected}"
    );
}

#[test]
fn as_many_clusters_as_distinct_points_are_those_points() {
    let corners = [vec![0.0, 10.0], vec![4.0, 10.0], vec![4.0, 30.0]];
    let dataset = dataset(&Vec::from_iter(corners.iter().cycle().take(900).cloned()));
    for &method in Method::ALL {
        let clustering = Clustering::of(
            &dataset,
            &Config {
                k: 3,
                method,
                ..Config::default()
            },
        )
        .unwrap();
        for (centre, corner) in clustering.centres.iter().zip(&corners) {
            assert!(
                centre
                    .values
                    .iter()
                    .zip(corner)
                    .all(|(a, b)| (a - b).abs() < 0.005),
                "{centre:?}"
            );
        }
        let quality = clustering.quality(&dataset);
        assert_eq!((clustering.centres.len(), quality.jaccard), (3, 1.0));
        assert!(quality.ratio < 1.06, "{quality:?}");
    }
}

#[test]
fn the_suggested_k_is_the_number_of_groups() {
    let random = &mut fastrand::Rng::with_seed(3);
    for groups in 2..=6 {
        let mut point = |index: usize| {
            let angle = std::f64::consts::TAU * (index % groups) as f64 / groups as f64 + 0.7;
            Vec::from(
                [angle.cos(), angle.sin()].map(|home| home + 0.05 * crate::streams::normal(random)),
            )
        };
        let suggestion = suggest_k(
            &dataset(&Vec::from_iter((0..3_000).map(&mut point))),
            Scaling::Standard,
        )
        .unwrap();
        assert_eq!((suggestion.k, suggestion.is_clear), (groups, true));
    }
    assert!(
        !suggest_k(
            &dataset(&synthetic("uniform", 3_000, 2, 3)),
            Scaling::Standard
        )
        .unwrap()
        .is_clear
    );
    assert_eq!(
        suggest_k(&dataset(&vec![vec![1.0]; 9]), Scaling::Standard)
            .unwrap()
            .k,
        1
    );
}
