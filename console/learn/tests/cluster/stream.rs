//! Points whose range is not known in advance.

use tacit_learn::cluster::{ClusterError, ClusterOptions, Method, Stream};
use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

use crate::shapes::Shape;
use crate::support::load_clusters;

fn stream(options: &ClusterOptions, board: BoardSpec) -> Stream {
    let names = ["x".into(), "y".into()];
    Stream::new(options, &names, Length::seconds(1), board).unwrap()
}

fn ratio_to_batch(points: &[Vec<f64>], board: BoardSpec) -> f64 {
    let mut stream = stream(&ClusterOptions::default(), board);
    for point in points {
        stream.push(point).unwrap();
    }
    stream.quality().unwrap().ratio
}

#[test]
fn every_shape_ends_near_batch() {
    for shape in Shape::ALL {
        let ratio = ratio_to_batch(&shape.points(6_000, 2, 200), BoardSpec::LARGEST);
        assert!(ratio <= 1.06, "{shape:?}: {ratio}");
    }
}

#[test]
fn a_range_that_grows_a_millionfold_is_followed() {
    let mut points = Shape::Uniform.points(6_000, 2, 201);
    for value in points[..3_000].iter_mut().flatten() {
        *value /= 1e6;
    }
    assert!(ratio_to_batch(&points, BoardSpec::LARGEST) <= 1.06);
    assert!(ratio_to_batch(&points, BoardSpec::ATMEGA328P) <= 1.06);
}

#[test]
fn a_range_that_is_tiny_beside_its_offset_is_followed() {
    let mut points = Shape::Uniform.points(6_000, 2, 201);
    for value in points.iter_mut().flatten() {
        *value = 1e7 + *value / 1e5;
    }
    assert!(ratio_to_batch(&points, BoardSpec::LARGEST) <= 1.06);
    assert!(ratio_to_batch(&points, BoardSpec::ATMEGA328P) <= 1.06);
}

#[test]
fn a_fed_node_gets_few_programs_and_sends_the_centres_that_the_stream_expects() {
    let window = ClusterOptions {
        method: Method::Window,
        window: 64,
        ..ClusterOptions::default()
    };
    for options in [ClusterOptions::default(), window] {
        let mut stream = stream(&options, BoardSpec::ATMEGA328P);
        let mut node = Clusterer::<{ memory_bytes(BoardSpec::ATMEGA328P) }>::EMPTY;
        let mut models = Vec::new();
        for point in Shape::Uniform.points(12_256, 2, 202) {
            let update = stream.push(&point).unwrap();
            if let Some(model) = update.model {
                load_clusters(&mut node, &model.program);
                models.push(model);
            }
            assert_eq!(node.step(&update.readings).answer, update.answer);
        }
        assert!(models.len() <= 20, "{}", models.len());

        let inputs = &models.last().unwrap().inputs;
        let mut sent: Vec<Vec<f64>> = Vec::new();
        for cluster in 0..5 {
            let readings = inputs.iter().zip(node.centre(cluster));
            let values = readings.map(|(input, reading)| input.encoding.value(reading));
            sent.push(values.collect());
        }
        assert_eq!(sent, stream.sent_centres());
    }
}

#[test]
fn a_bad_point_changes_nothing() {
    let mut stream = stream(&ClusterOptions::default(), BoardSpec::LARGEST);
    stream.push(&[0.0, 0.0]).unwrap();

    let error = stream.push(&[1.0]).unwrap_err();
    assert_eq!(
        error,
        ClusterError::Width {
            found: 1,
            expected: 2
        }
    );
    for value in [f64::NAN, f64::INFINITY, -1e200] {
        let error = stream.push(&[1.0, value]).unwrap_err();
        assert!(matches!(error, ClusterError::Value(_)));
    }

    assert_eq!(stream.count(), 1);
    assert_eq!(stream.centres()[0].values, [0.0, 0.0]);
}

#[test]
fn the_most_extreme_values_are_clustered() {
    let mut stream = stream(&ClusterOptions::default(), BoardSpec::LARGEST);
    stream.push(&[0.0, 0.0]).unwrap();
    for value in [1e-300, 1e100, -1e100, 3.0] {
        stream.push(&[value, -value]).unwrap();
    }
    let mut firsts = stream.centres().into_iter().map(|centre| centre.values[0]);
    assert!(firsts.any(|value| (value / 1e100 - 1.0).abs() < 1e-3));
}
