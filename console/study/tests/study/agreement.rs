//! The rules that training and a study share: what a node tries, within which bytes, and what wins.

use serde_json::json;
use tacit_learn::{Kind, Scheme, TrainError};
use tacit_protocol::BoardSpec;
use tacit_recording::Recording;
use tacit_recording::time::Length;
use tacit_study::{Error, Options};

use crate::room::{
    ROWS, ROWS_PER_DAY, assert_starts_with, channel, only_lda, recommended, recording, result,
    study, train, visits,
};

/// Under the same byte limit, since they take an unknown board for different ones.
fn assert_train_and_study_agree(room: &Recording, options: Options) {
    let options = Options {
        keep_channels: true,
        max_bytes: [("S1".to_owned(), BoardSpec::ATMEGA328P.program_bytes)].into(),
        ..options
    };
    let study = study(room, &options);
    let node = &train(room, &options)[0];

    assert_eq!(node.candidates.len(), study.results.len());
    for candidate in &node.candidates {
        let title = format!("{} {}", candidate.scheme, candidate.model);
        let studied = result(&study, &title);
        let outlook = &candidate.score.as_ref().unwrap().outlook;
        assert!(outlook.is_some());
        assert_eq!(json!(outlook), json!(studied.score.outlook), "{title}");
        let studied_cost = studied.deciding_cost();
        assert_eq!(candidate.cost.traffic, studied_cost.traffic, "{title}");
        assert_eq!(
            candidate.cost.battery_days, studied_cost.battery_days,
            "{title}"
        );
    }

    let models = study.saved_models(study.recommended.unwrap()).unwrap();
    let (_, studied_model) = &models[0];
    assert_eq!(json!(recommended(node).saved_model), json!(studied_model));
}

#[test]
fn they_agree_on_every_model_over_a_lossy_link() {
    let options = Options {
        schemes: Scheme::ON_NODE.to_vec(),
        loss: 0.2,
        ..Options::default()
    };
    assert_train_and_study_agree(&recording(&[visits(0)]), options);
}

#[test]
fn they_agree_where_samples_come_close_together() {
    let mut room = recording(&[visits(0)]);
    // The row before each morning's visit comes only a second before it.
    let times = &mut room.nodes[0].times;
    for row in (99..ROWS).step_by(ROWS_PER_DAY) {
        times[row] = times[row + 1] - Length::seconds(1);
    }
    assert_train_and_study_agree(&room, only_lda(&[Scheme::OnChange]));
}

#[test]
fn they_try_the_same_in_the_same_order_however_it_is_asked_for() {
    let room = recording(&[visits(0)]);
    let options = only_lda(&[Scheme::Settled, Scheme::OnChange, Scheme::Settled]);
    assert_train_and_study_agree(&room, options.clone());

    let node = &train(&room, &options)[0];
    assert_eq!(node.candidates[0].scheme, Scheme::OnChange);
}

/// One node with 16 channels that each show the class, which changes every twelve rows.
fn wide_room(class_count: usize) -> Recording {
    let class_of = |row: usize| row / 12 % class_count;
    let mut random = fastrand::Rng::with_seed(5);
    let noisy_class = |number| {
        let values = (0..ROWS).map(|row| class_of(row) as f64 + random.f64());
        channel(&format!("channel {number}"), values)
    };

    let mut room = recording(&[visits(0)]);
    room.nodes[0].channels = (0..16).map(noisy_class).collect();
    for (row, span) in room.zones[0].spans.iter_mut().enumerate() {
        span.class = class_of(row).to_string().into();
    }
    room
}

fn lda_and_qda() -> Options {
    Options {
        models: vec![Kind::Lda, Kind::Qda],
        schemes: vec![Scheme::OnChange],
        keep_channels: true,
        ..Options::default()
    }
}

#[test]
fn an_unknown_board_is_an_esp32_in_a_study_and_an_atmega_in_training() {
    let room = wide_room(3);
    let study = study(&room, &lda_and_qda());
    assert_eq!(result(&study, "on-change qda").cost.fits, ["esp32-c3"]);

    let node = &train(&room, &lda_and_qda())[0];
    assert_eq!(node.candidates.len(), 1);
    assert_starts_with(&node.notes[0], "No result for on-change qda");
}

#[test]
fn a_model_of_over_2048_bytes_is_not_listed_as_fitting_an_esp32() {
    let options = Options {
        max_bytes: [("S1".to_owned(), 4_000)].into(),
        ..lda_and_qda()
    };
    let study = study(&wide_room(7), &options);

    let cost = &result(&study, "on-change qda").cost;
    assert!(
        (2_049..=4_000).contains(&cost.model_bytes),
        "{}",
        cost.model_bytes
    );
    assert!(cost.fits.is_empty(), "{:?}", cost.fits);
}

#[test]
fn a_model_of_over_2048_bytes_is_not_trained_by_default() {
    let room = wide_room(7);
    let study = study(&room, &lda_and_qda());
    assert_eq!(study.results.len(), 1);
    assert_starts_with(&study.notes[0], "No result for on-change qda");

    let node = &train(&room, &lda_and_qda())[0];
    assert!(
        node.candidates
            .iter()
            .all(|candidate| candidate.model != Kind::Qda)
    );
}

#[test]
fn a_model_that_no_node_runs_is_refused_by_name() {
    let room = recording(&[visits(0)]);
    let options = Options {
        models: vec![Kind::Lda, Kind::SvmRbf],
        schemes: vec![Scheme::OnChange],
        ..Options::default()
    };

    let error = tacit_study::train(&room, &options, &|_| true).unwrap_err();
    assert!(matches!(
        error,
        Error::Train(TrainError::SinkOnly(Kind::SvmRbf))
    ));
    assert_starts_with(&error.to_string(), "svm-rbf");

    let studied = tacit_study::study(&room, &options, &|_| true);
    assert!(matches!(studied, Err(Error::NotOnNode)));
}
