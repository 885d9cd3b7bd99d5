//! Points whose range is not known in advance.

use tacit_learn::cluster::{Config, Error, Method, Stream};
use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_protocol::BoardSpec;
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_recording::time::Length;

use crate::streams::{SHAPES, synthetic};

fn stream(config: &Config, target: BoardSpec) -> Stream {
    Stream::new(config, &["x", "y"].map(String::from), Length(1_000), target).unwrap()
}

fn ratio(rows: &[Vec<f64>], target: BoardSpec) -> f64 {
    let mut stream = stream(&Config::default(), target);
    rows.iter().for_each(|row| drop(stream.push(row).unwrap()));
    stream.quality().unwrap().ratio
}

#[test]
fn every_shape_ends_near_batch() {
    for shape in SHAPES {
        let ratio = ratio(&synthetic(shape, 6_000, 2, 200), BoardSpec::LARGEST);
        assert!(ratio <= 1.06, "{shape}: {ratio}");
    }
}

#[test]
fn a_range_that_grows_a_millionfold_or_is_tiny_beside_its_offset_is_followed() {
    let uniform = synthetic("uniform", 6_000, 2, 201);
    let changed = |change: fn(usize, f64) -> f64| -> Vec<Vec<f64>> {
        uniform
            .iter()
            .enumerate()
            .map(|(row, point)| point.iter().map(|&value| change(row, value)).collect())
            .collect()
    };
    for target in [BoardSpec::LARGEST, BoardSpec::ATMEGA328P] {
        assert!(
            ratio(
                &changed(|row, value| if row < 3_000 { value / 1e6 } else { value }),
                target
            ) <= 1.06
        );
        assert!(ratio(&changed(|_, value| 1e7 + value / 1e5), target) <= 1.06);
    }
}

#[test]
fn a_fed_node_gets_few_programs_and_sends_the_centres_that_the_stream_expects() {
    for config in [
        Config::default(),
        Config {
            method: Method::Window,
            window: 64,
            ..Config::default()
        },
    ] {
        let (mut stream, mut node) = (
            stream(&config, BoardSpec::ATMEGA328P),
            Clusterer::<{ memory_bytes(BoardSpec::ATMEGA328P) }>::EMPTY,
        );
        let mut models = Vec::new();
        for row in synthetic("uniform", 12_256, 2, 202) {
            let update = stream.push(&row).unwrap();
            if let Some(model) = update.model {
                let body = &model.program[HEADER_BYTES..];
                node.load(ProgramKind::Clusters, body.len(), |memory| {
                    memory.copy_from_slice(body)
                })
                .unwrap();
                models.push(model);
            }
            assert_eq!(node.step(&update.readings).answer, update.answer);
        }
        let inputs = &models.last().unwrap().inputs;
        let centre = |cluster| {
            Vec::from_iter(
                inputs
                    .iter()
                    .zip(node.centre(cluster))
                    .map(|(it, at)| it.encoding.value(at)),
            )
        };
        assert_eq!(Vec::from_iter((0..5).map(centre)), stream.sent_centres());
        assert!(models.len() <= 20, "{}", models.len());
    }
}

#[test]
fn a_bad_point_changes_nothing() {
    let mut stream = stream(&Config::default(), BoardSpec::LARGEST);
    stream.push(&[0.0, 0.0]).unwrap();
    assert_eq!(
        stream.push(&[1.0]),
        Err(Error::Width {
            found: 1,
            expected: 2
        })
    );
    assert!(
        [f64::NAN, f64::INFINITY, -1e200]
            .iter()
            .all(|&value| stream.push(&[1.0, value]).is_err())
    );
    assert_eq!(
        (stream.count(), stream.centres()[0].values.clone()),
        (1, vec![0.0, 0.0])
    );
    for value in [1e-300, 1e100, -1e100, 3.0] {
        stream.push(&[value, -value]).unwrap();
    }
    assert!(
        stream
            .centres()
            .iter()
            .any(|centre| (centre.values[0] / 1e100 - 1.0).abs() < 1e-3)
    );
}
