//! Which channels and model training recommends, and what it warns of.

use std::fs;

use tacit_learn::Kind;
use tacit_learn::features::Features;
use tacit_recording::Origin;
use tacit_study::{Options, Profile};

use crate::room::{
    ROWS, assert_starts_with, channel, no_visits, only_lda, recommended, recording, train, visits,
};

/// LDA, on a battery that runs out within its shelf life.
fn on_a_coin_cell() -> Options {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("coin.toml");
    let bare = Profile::built_in_text("bare").unwrap();
    fs::write(
        &path,
        bare.replace("capacity_mah = 1200", "capacity_mah = 200"),
    )
    .unwrap();
    Options {
        profile: Profile::load(path.to_str().unwrap()).unwrap(),
        ..only_lda(&[])
    }
}

#[test]
fn no_accuracy_is_given_up_for_years_past_the_shelf_life() {
    // A temperature that helps a little, where the light flickers.
    let mut room = recording(&[visits(0)]);
    for (value, is_present) in room.nodes[0].channels[0].values.iter_mut().zip(visits(0)) {
        *value += 3.0 * f64::from(is_present);
    }
    let reads = |options: Options| {
        let options = Options {
            tolerance: 0.1,
            inputs: Some(Features::READINGS),
            ..options
        };
        recommended(&train(&room, &options)[0]).channels.clone()
    };

    assert_eq!(reads(on_a_coin_cell()), ["Light"]);
    assert!(reads(only_lda(&[])).contains(&"Temp".to_owned()));
}

#[test]
fn sensors_that_tell_nothing_are_dropped_and_an_idle_zone_stops_no_other() {
    let nodes = train(&recording(&[no_visits(), visits(0)]), &on_a_coin_cell());
    let idle = &nodes[0];
    assert_starts_with(&idle.sentence, "zone 1 was never occupied");
    assert!(idle.candidates.is_empty());

    let visited = &nodes[1];
    let chosen = recommended(visited);
    let input_ids: Vec<_> = chosen
        .saved_model
        .inputs
        .iter()
        .map(|input| input.encoding.id)
        .collect();
    assert_eq!(chosen.channels, ["Light"]);
    assert_eq!(input_ids, [3]);
    assert_eq!(chosen.cost.model_bytes, chosen.saved_model.program.len());

    let on_all_channels = &visited.candidates[0];
    assert!(chosen.cost.battery_days > 1.3 * on_all_channels.cost.battery_days);
    let sentence = &visited.sentence;
    assert!(
        sentence.contains("Powering Temp and Humidity too"),
        "{sentence}"
    );
}

#[test]
fn a_channel_that_never_changes_or_repeats_another_is_left_off() {
    let mut room = recording(&[visits(0)]);
    let channels = &mut room.nodes[0].channels;
    channels[0].values.fill(20.0);
    channels.push(channel("Lux", channels[2].values.iter().copied()));

    let node = &train(&room, &only_lda(&[]))[0];
    assert_eq!(node.candidates[0].channels, ["Humidity", "Light"]);
    assert!(node.notes[0].ends_with("Temp and Lux."), "{:?}", node.notes);
}

#[test]
fn a_costly_sensor_stays_if_it_is_the_one_that_tells() {
    let mut room = recording(&[visits(0)]);
    room.nodes[0].channels[1].name = "Light".to_owned();
    room.nodes[0].channels[2].name = "Humidity".to_owned();

    let node = &train(&room, &on_a_coin_cell())[0];
    assert_eq!(recommended(node).channels, ["Humidity"]);
}

#[test]
fn the_board_itself_swamps_the_savings_of_a_stock_uno() {
    let options = Options {
        profile: Profile::load("uno").unwrap(),
        ..only_lda(&[])
    };
    let node = &train(&recording(&[visits(0)]), &options)[0];

    let gain = node.candidates[1].cost.battery_days / node.streaming.as_ref().unwrap().battery_days;
    assert!((1.0..1.01).contains(&gain), "{gain}");
}

/// Picking the luckiest of many noise channels on all rows would score well above guessing.
#[test]
fn noise_gets_no_recommendation_however_many_channels_there_are_to_pick_from() {
    let mut room = recording(&[visits(0)]);
    let mut random = fastrand::Rng::with_seed(3);
    let noise = |number| channel(&format!("noise {number}"), (0..ROWS).map(|_| random.f64()));
    room.nodes[0].channels = (0..10).map(noise).collect();
    let options = Options {
        models: vec![Kind::Lda, Kind::Tree],
        ..Options::default()
    };

    let node = &train(&room, &options)[0];
    assert_eq!(node.recommended, None);
    assert!(
        node.sentence.contains("No model is any good"),
        "{}",
        node.sentence
    );
}

#[test]
fn a_copy_of_the_label_is_named_and_a_good_sensor_is_not() {
    let mut room = recording(&[visits(0)]);
    let flag = channel("Flag", visits(0).into_iter().map(f64::from));
    room.nodes[0].channels.push(flag);

    let notes = &train(&room, &only_lda(&[]))[0].notes;
    assert_eq!(notes.len(), 1, "{notes:?}");
    assert_starts_with(&notes[0], "The column Flag of S1 gives the label away");
}

#[test]
fn a_perfect_sensor_on_a_node_of_ours_is_no_giveaway() {
    let mut room = recording(&[visits(0)]);
    let light = visits(0).into_iter().enumerate().map(|(row, is_present)| {
        let level = if is_present { 200.0 } else { 0.0 };
        level + (row % 30) as f64
    });
    room.nodes[0].channels = vec![channel("Light", light)];
    let is_named = |room: &_| {
        let notes = train(room, &only_lda(&[])).remove(0).notes;
        notes
            .iter()
            .any(|note| note.contains("gives the label away"))
    };
    assert!(is_named(&room));

    room.nodes[0].channels[0].encoding = Some(room.nodes[0].encoding(0));
    assert!(!is_named(&room));
}

#[test]
fn a_model_too_big_for_its_node_is_a_note() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Qda],
        keep_channels: true,
        max_bytes: [("S1".to_owned(), 40)].into(),
        inputs: Some(Features::READINGS),
        ..Options::default()
    };
    let node = &train(&recording(&[visits(0)]), &options)[0];

    assert_eq!(node.candidates.len(), 1);
    assert_eq!(node.candidates[0].model, Kind::Lda);
    assert!(node.candidates[0].cost.model_bytes <= 40);
    assert_starts_with(&node.notes[0], "No result for settled qda");
}

#[test]
fn labels_from_clusters_train_a_model_and_give_it_no_score() {
    let mut room = recording(&[visits(0)]);
    for span in &mut room.zones[0].spans {
        span.origin = Origin::Cluster;
    }

    let node = &train(&room, &only_lda(&[]))[0];
    assert!(recommended(node).score.is_none());
    assert!(node.sentence.contains("untested"));
}
