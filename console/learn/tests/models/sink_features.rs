//! A sink's model is shown the same features when it runs as when it learned.

use fastrand::Rng;
use tacit_learn::fusion::{Combination, SinkFit, ZoneReplay};
use tacit_learn::run::Pacing;
use tacit_learn::{Fitted, Input, Kind, Model, Plane, Rows, SavedModel};
use tacit_recording::time::{HOUR, Length};
use tacit_recording::{Channel, Column, Dataset, NodeLog};

use crate::support::{column, labelled_dataset, normal};

const ROWS_A_DAY: usize = 144;
const ROWS: usize = 9 * ROWS_A_DAY;

/// The first node has two channels, and the second one. They miss samples, and the log has a short
/// gap and a long one.
fn office(rng: &mut Rng) -> Dataset {
    let is_busy = |row: usize| (54..102).contains(&(row % ROWS_A_DAY)) && row / ROWS_A_DAY % 7 < 5;
    let classes = Vec::from_iter((0..ROWS).map(|row| u8::from(is_busy(row))));
    let mut sensor = |id, name, level: f64, missed: &[usize]| {
        let value = |row| level + 30.0 * f64::from(classes[row]) + 20.0 * normal(rng);
        let mut values = Vec::from_iter((0..ROWS).map(value));
        for &row in missed {
            values[row] = f64::NAN;
        }
        column(id, name, values)
    };
    let columns = vec![
        sensor(1, "light", 40.0, &[100, 300, 301, 302]),
        sensor(2, "co2", 600.0, &[100, 300, 301, 302]),
        sensor(1, "sound", 300.0, &[200, 500, 501]),
    ];
    let mut dataset = labelled_dataset(Length::minutes(10), columns, &classes);
    for (first_row, gap) in [(700, HOUR), (900, 24 * HOUR)] {
        for time in &mut dataset.times[first_row..] {
            *time += gap;
        }
    }
    dataset
}

fn node(dataset: &Dataset, columns: &[Column]) -> ((String, SavedModel), NodeLog) {
    let program = SavedModel {
        inputs: columns.iter().map(Input::from).collect(),
        ..SavedModel::full()
    };
    let channels = columns.iter().map(|column| Channel {
        name: column.name.clone(),
        values: column.values.clone(),
        ..Channel::default()
    });
    let log = NodeLog {
        times: dataset.times.clone(),
        channels: channels.collect(),
        ..NodeLog::default()
    };
    ((String::new(), program), log)
}

/// It tells whether one feature is above its mean, which a trained model might not show.
fn above_mean(features: &Rows, feature: usize) -> Model {
    let sum: f64 = features.labelled().map(|(row, _)| row[feature]).sum();
    let plane = |weight: f64| {
        let mut weights = vec![0.0; features.width()];
        weights[feature] = weight;
        let bias = -weight * sum / features.len() as f64;
        Plane { weights, bias }
    };
    Model::Plain(Fitted::Linear(vec![plane(0.0), plane(1.0)]))
}

#[test]
fn every_feature_follows_the_table_s_through_misses_faults_and_gaps() {
    let dataset = office(&mut Rng::with_seed(1));
    let rows = Vec::from_iter((0..ROWS).filter(|&row| dataset.is_complete(row)));
    let (first, second) = dataset.columns.split_at(2);
    let (programs, logs): (Vec<_>, Vec<_>) = [first, second]
        .map(|own| node(&dataset, own))
        .into_iter()
        .unzip();

    for inputs in ["readings+trends+week", "trends"] {
        let fit = SinkFit::new(&dataset, &rows, inputs.parse().unwrap(), 6);
        let table = fit.features(&dataset, &rows);
        assert!(table.width() > 2 * dataset.columns.len());
        let trained = fit.zone_model(Kind::Lda, &dataset, &programs);

        for feature in 0..table.width() {
            let probe = above_mean(&table, feature);
            let expected = SinkFit::labels(&probe, &table);
            let mut model = trained.clone();
            model.deciders[0].combination = Combination::Model(probe);
            let pacing = [Pacing::EverySample; 2];
            let mut replay =
                ZoneReplay::new(model.into(), &pacing, HOUR, &dataset.time_zone).unwrap();
            replay.extend(&logs);

            let answers = replay.answers();
            for (&row, label) in rows.iter().zip(expected) {
                let class = answers.at(dataset.times[row]).class().map(|class| &**class);
                assert_eq!(
                    class,
                    trained.class(label),
                    "{inputs}: feature {feature}, row {row}"
                );
            }
        }
    }
}
