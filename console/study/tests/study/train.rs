use tacit_learn::Kind;
use tacit_recording::{Origin, Recording};
use tacit_study::{NodeTraining, Options, Profile};

use crate::room::{ROWS, channel, quick, recording, visits};

fn train(room: &Recording, options: &Options) -> Vec<NodeTraining> {
    tacit_study::train(room, options, &|_| true).unwrap().nodes
}

#[test]
fn sensors_that_tell_nothing_are_dropped_and_an_idle_zone_stops_no_other() {
    let nodes = train(&recording(&[vec![false; ROWS], visits(0)]), &quick(&[]));
    assert!(
        nodes[0].sentence.starts_with("zone 1 was never occupied")
            && nodes[0].candidates.is_empty()
    );

    let chosen = &nodes[1].candidates[nodes[1].recommended.unwrap()];
    assert_eq!(chosen.channels, ["Light"]);
    assert_eq!(
        chosen
            .saved_model
            .inputs
            .iter()
            .map(|input| input.encoding.id)
            .collect::<Vec<_>>(),
        [3]
    );
    assert_eq!(chosen.cost.model_bytes, chosen.saved_model.program.len());
    assert!(chosen.cost.battery_days > 1.3 * nodes[1].candidates[0].cost.battery_days);
    assert!(
        nodes[1].sentence.contains("Powering Temp and Humidity too"),
        "{}",
        nodes[1].sentence
    );
}

#[test]
fn a_costly_sensor_stays_if_it_is_the_one_that_tells() {
    let mut room = recording(&[visits(0)]);
    let channels = &mut room.nodes[0].channels;
    (channels[1].name, channels[2].name) = ("Light".to_owned(), "Humidity".to_owned());
    let node = &train(&room, &quick(&[]))[0];
    assert_eq!(
        node.candidates[node.recommended.unwrap()].channels,
        ["Humidity"]
    );
}

#[test]
fn the_board_itself_swamps_the_savings_of_a_stock_uno() {
    let options = Options {
        profile: Profile::load("uno").unwrap(),
        ..quick(&[])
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
    let node = &train(
        &room,
        &Options {
            models: vec![Kind::Lda, Kind::Tree],
            ..Options::default()
        },
    )[0];
    assert_eq!(node.recommended, None);
    assert!(
        node.sentence.starts_with("No model is any good"),
        "{}",
        node.sentence
    );
}

#[test]
fn a_copy_of_the_label_is_named_and_a_good_sensor_is_not() {
    let mut room = recording(&[visits(0)]);
    room.nodes[0]
        .channels
        .push(channel("Flag", visits(0).into_iter().map(f64::from)));
    let notes = &train(&room, &quick(&[]))[0].notes;
    assert!(
        matches!(&notes[..], [note] if note.starts_with("The column Flag of S1 gives the label away")),
        "{notes:?}"
    );
}

#[test]
fn a_perfect_sensor_on_a_node_of_ours_is_no_giveaway() {
    let mut room = recording(&[visits(0)]);
    let lit = (0..)
        .zip(visits(0))
        .map(|(row, present)| f64::from(row % 30 + 200 * u32::from(present)));
    room.nodes[0].channels = vec![channel("Light", lit)];
    assert_eq!(train(&room, &quick(&[]))[0].notes.len(), 1);
    room.nodes[0].channels[0].encoding = Some(room.nodes[0].encoding(0));
    assert_eq!(train(&room, &quick(&[]))[0].notes.len(), 0);
}

#[test]
fn a_model_too_big_for_its_node_is_a_note() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Qda],
        keep_channels: true,
        max_bytes: [("S1".to_owned(), 40)].into(),
        ..Options::default()
    };
    let node = &train(&recording(&[visits(0)]), &options)[0];
    assert!(
        matches!(&node.candidates[..], [only] if only.model == Kind::Lda && only.cost.model_bytes <= 40)
    );
    assert!(
        node.notes[0].starts_with("No result for settled qda"),
        "{:?}",
        node.notes
    );
}

#[test]
fn labels_from_clusters_train_a_model_and_give_it_no_score() {
    let mut room = recording(&[visits(0)]);
    room.zones[0]
        .spans
        .iter_mut()
        .for_each(|span| span.origin = Origin::Cluster);
    let node = &train(&room, &quick(&[]))[0];
    assert!(node.candidates[node.recommended.unwrap()].score.is_none());
    assert!(node.sentence.contains("untested"));
}
