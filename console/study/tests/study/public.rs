//! The public recordings, against what scikit-learn scores on the same folds without tuning.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use tacit_learn::fusion::{ZoneReplay, class_label};
use tacit_learn::run::Pacing;
use tacit_learn::score::{Confusion, change_packets};
use tacit_learn::{Kind, Scheme};
use tacit_recording::time::{DAY, HOUR, LabTime};
use tacit_recording::{ReadOptions, Recording};
use tacit_study::{Deployment, Options, SchemeResult};

use crate::lasting::{answers, delivered_f1};
use crate::room::{recommended, study, train, train_zones};

const ROOM_FILES: &[&str] = &["room-occupancy/Occupancy_Estimation.csv"];
const OFFICE_FILES: &[&str] = &[
    "office-occupancy/datatest.txt",
    "office-occupancy/datatraining.txt",
    "office-occupancy/datatest2.txt",
];

/// No `features` means all.
fn read(files: &[&str], features: &[&str], options: &ReadOptions) -> Recording {
    let folder = PathBuf::from(std::env::var_os("TACIT_DATA").expect("TACIT_DATA is not set"));
    let paths: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    let (mut recording, _) = tacit_recording::read(&paths, options).unwrap();

    let features: Vec<_> = features.iter().map(|&name| name.to_owned()).collect();
    recording.select(&features).unwrap();
    recording
}

fn room(features: &[&str]) -> Recording {
    read(ROOM_FILES, features, &ReadOptions::default())
}

fn office() -> Recording {
    let features = ["Temperature", "Humidity", "Light"];
    read(OFFICE_FILES, &features, &ReadOptions::default())
}

fn assert_as_good(results: &[SchemeResult], reference_f1s: &[f64]) {
    assert_eq!(results.len(), reference_f1s.len());
    for (result, reference) in results.iter().zip(reference_f1s) {
        let tolerance = match result.model {
            Kind::Tree | Kind::Forest => 0.03,
            _ => 0.01,
        };
        let f1 = result.score.macro_f1;
        assert!(
            f1 >= reference - tolerance,
            "{}: {f1} against {reference}",
            result.title()
        );
    }
}

struct Reference {
    packets: usize,
    /// Of the paper's models, in the order of [`Kind::at_sink()`].
    f1s: [f64; 7],
}

/// There is a reference for `full`, and then one for each set of `thresholds`.
fn assert_at_sink(
    recording: &Recording,
    thresholds: &[&str],
    ideal_packets: usize,
    references: &[Reference],
) {
    let options = Options {
        schemes: vec![Scheme::Full, Scheme::Shewhart],
        models: Kind::at_sink()
            .filter(|&kind| kind != Kind::Boost)
            .collect(),
        thresholds: thresholds.iter().map(|set| set.parse().unwrap()).collect(),
        tune: false,
        ..Options::default()
    };
    let study = study(recording, &options);

    assert_eq!(study.ideal_packets, ideal_packets);
    assert_eq!(study.experiments().count(), references.len());
    for (results, reference) in study.experiments().zip(references) {
        assert_eq!(results[0].cost.traffic.packets, reference.packets);
        assert_as_good(results, &reference.f1s);
    }
}

fn assert_on_node(recording: &Recording, reference_f1s: [f64; 5]) {
    let options = Options {
        schemes: vec![Scheme::OnChange],
        models: vec![Kind::Lda, Kind::Qda, Kind::Gnb, Kind::Svm, Kind::Tree],
        tune: false,
        ..Options::default()
    };
    assert_as_good(&study(recording, &options).results, &reference_f1s);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_room_at_the_sink() {
    let references = [
        Reference {
            packets: 40_516,
            f1s: [0.9290, 0.9224, 0.7086, 0.9358, 0.8837, 0.9492, 0.9183],
        },
        Reference {
            packets: 1_602,
            f1s: [0.9290, 0.9163, 0.6859, 0.8518, 0.8400, 0.9498, 0.8974],
        },
        Reference {
            packets: 227,
            f1s: [0.9203, 0.8693, 0.7369, 0.8499, 0.7805, 0.9256, 0.8549],
        },
    ];
    assert_at_sink(
        &room(&["Temp", "Light"]),
        &["0.5,1", "0.5,10"],
        29,
        &references,
    );
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_office_at_the_sink() {
    let thresholds = ["0.5,1,1", "0.5,2,1", "0.5,1,10", "0.5,2,10"];
    let references = [
        Reference {
            packets: 20_560,
            f1s: [0.9710, 0.9691, 0.9510, 0.9833, 0.9289, 0.9652, 0.9525],
        },
        Reference {
            packets: 5_160,
            f1s: [0.9710, 0.9691, 0.9510, 0.9833, 0.9249, 0.9630, 0.9517],
        },
        Reference {
            packets: 5_092,
            f1s: [0.9710, 0.9691, 0.9510, 0.9833, 0.9263, 0.9630, 0.9513],
        },
        Reference {
            packets: 1_945,
            f1s: [0.9715, 0.9691, 0.9508, 0.9833, 0.9259, 0.9641, 0.9513],
        },
        Reference {
            packets: 1_855,
            f1s: [0.9715, 0.9691, 0.9508, 0.9833, 0.9307, 0.9636, 0.9505],
        },
    ];
    assert_at_sink(&office(), &thresholds, 115, &references);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_office_on_its_node() {
    assert_on_node(&office(), [0.9710, 0.9691, 0.9510, 0.9833, 0.9289]);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_room_on_one_node() {
    let one_node = ReadOptions {
        one_node: true,
        ..ReadOptions::default()
    };
    let room = read(ROOM_FILES, &[], &one_node);
    assert_on_node(&room, [0.9458, 0.9278, 0.8174, 0.9289, 0.8959]);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn presence_from_each_node() {
    for (node, reference_f1s) in [
        ("S1", [0.9684, 0.9604, 0.9603, 0.9671, 0.9439]),
        ("S2", [0.7890, 0.9124, 0.9156, 0.9271, 0.9254]),
        ("S3", [0.7991, 0.8284, 0.8329, 0.8729, 0.8317]),
    ] {
        let mut room = room(&[node]);
        tacit_study::to_presence(&mut room).unwrap();
        assert_on_node(&room, reference_f1s);
    }
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_recommendation_for_the_office_drops_sensors_and_keeps_its_f1() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Boost],
        ..Options::default()
    };
    let node = &train(&office(), &options)[0];

    let chosen = recommended(node);
    assert_eq!(chosen.channels, ["Light"]);
    assert!(chosen.score.as_ref().unwrap().deciding_f1() > 0.97);
    assert!(node.notes.is_empty(), "{:?}", node.notes);
}

/// Trains with the defaults on the first half of the rows, and runs the model on the second.
fn assert_lasts(whole: &Recording, least_f1: f64, most_packets: usize) {
    let rows = whole.nodes[0].times.len();
    let [past, later] = [0..rows / 2, rows / 2..rows].map(|kept| {
        let mut half = whole.clone();
        let node = &mut half.nodes[0];
        node.times = node.times[kept.clone()].to_vec();
        for channel in &mut node.channels {
            channel.values = channel.values[kept.clone()].to_vec();
        }
        half
    });

    let node = &train(&past, &Options::default())[0];
    let delivered = delivered_f1(recommended(node), &later);
    let packets = change_packets(&answers(recommended(node), &later));
    let expected = node.expected.unwrap();
    assert!(delivered >= least_f1, "{delivered}");
    assert!(packets <= most_packets, "{packets}");
    assert!(
        (expected.low..=expected.high).contains(&delivered),
        "{delivered} of {expected:?}"
    );
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_office_model_lasts_with_light_and_without() {
    let office = |features| read(OFFICE_FILES, features, &ReadOptions::default());
    assert_lasts(
        &office(&["Temperature", "Humidity", "Light", "CO2"]),
        0.98,
        40,
    );
    assert_lasts(&office(&["Temperature", "Humidity", "CO2"]), 0.78, 73);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_lecture_room_model_lasts_from_september_to_december() {
    let options = ReadOptions {
        labels: vec!["occupant_presence".to_owned()],
        ..ReadOptions::default()
    };
    let sensors = [
        "sound_pressure_level",
        "indoor_relative_humidity",
        "air_temperature",
        "illuminance",
        "indoor_co2",
    ];
    assert_lasts(
        &read(&["lecture-room/lecture-room.csv"], &sensors, &options),
        0.76,
        62,
    );
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_room_is_counted_on_each_day_left_out_from_few_packets() {
    let whole = room(&[]);
    let days = whole.nodes[0]
        .times
        .iter()
        .map(|time| time.midnight(&whole.time_zone));
    let mut confusion = Confusion::default();
    let mut packets = 0;
    for midnight in days.dedup() {
        let day = midnight..midnight + DAY;
        let others = keeping(&whole, |time| !day.contains(&time));
        let zone = train_zones(&others, &Options::default()).remove(0);
        let Deployment::Zone(model) = &zone.candidates[zone.recommended.unwrap()].deployment else {
            panic!("{}", zone.sentence);
        };
        assert_eq!(model.scheme, Scheme::Fused);

        let own = keeping(&whole, |time| day.contains(&time));
        let logs: Vec<_> = model
            .members
            .iter()
            .map(|member| own.node(&member.node).unwrap().clone())
            .collect();
        let pacings = vec![Pacing::EverySample; logs.len()];
        let mut replay =
            ZoneReplay::new(Arc::new(model.clone()), &pacings, HOUR, &own.time_zone).unwrap();
        replay.extend(&logs);
        let answers = replay.answers();
        let label = |class: Option<&str>| class_label(&model.classes, class.unwrap()).unwrap();
        for &time in &logs[0].times {
            let truth = label(whole.zones[0].at(time).map(|span| &*span.class));
            confusion.add(truth, label(answers.at(time).truth()), 1);
        }
        packets += (0..logs.len())
            .map(|member| replay.transmissions(member).len())
            .sum::<usize>();
    }
    assert!(confusion.macro_f1() >= 0.915, "{}", confusion.macro_f1());
    assert!(packets <= 250, "{packets}");
}

fn keeping(recording: &Recording, is_kept: impl Fn(LabTime) -> bool) -> Recording {
    let mut kept = recording.clone();
    for node in &mut kept.nodes {
        for channel in &mut node.channels {
            let mut times = node.times.iter();
            channel.values.retain(|_| is_kept(*times.next().unwrap()));
        }
        node.times.retain(|&time| is_kept(time));
    }
    kept
}
