//! The cluster image against the same code on the host.

use std::time::Duration;

use tacit_board::Session;
use tacit_learn::SavedModel;
use tacit_learn::cluster::{ClusterOptions, Forgetting, Method, Stream};
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::{Inference, Step};
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Outcome, Uplink};
use tacit_protocol::{BoardSpec, Readings};
use tacit_recording::time::Length;

use crate::{MINUTE, answer_in, images};

const BOARD: BoardSpec = BoardSpec::ATMEGA328P;
const PERIOD: Duration = MINUTE;
const CLUSTERS: u8 = 4;

const POINTS: u16 = 130;
const TRAINING_POINTS: usize = 100;
/// It comes after training, and makes the node zoom out.
const GLITCH_INDEX: u16 = 110;

/// Ample for a packet and its acknowledgement.
const PACKET_TIME: Duration = Duration::from_millis(20);

type Host = Clusterer<{ memory_bytes(BOARD) }>;

/// Temperature, light and CO₂.
type Point = [f64; 3];

fn wandering_room() -> Vec<Point> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut points = Vec::new();
    for index in 0..POINTS {
        let angle = f64::from(index) / 25.0;
        let glitch = if index == GLITCH_INDEX { 900.0 } else { 0.0 };
        let temperature = 20.0 + angle.sin() + rng.f64();
        let light = 300.0 * angle.cos().max(0.0) + glitch + rng.f64();
        let co2 = 600.0 + angle + rng.f64();
        points.push([temperature, light, co2]);
    }
    points
}

fn train(options: ClusterOptions, points: &[Point]) -> SavedModel {
    let options = ClusterOptions {
        k: CLUSTERS.into(),
        ..options
    };
    let names = ["temperature", "light", "co2"].map(String::from);
    let mut stream = Stream::new(&options, &names, Length::from(PERIOD), BOARD).unwrap();
    let mut latest = None;
    for point in points {
        latest = stream.push(point).unwrap().model.or(latest);
    }
    latest.expect("a model")
}

fn readings_of(model: &SavedModel, point: &Point) -> Vec<i16> {
    let inputs = model.inputs.iter().zip(point);
    inputs
        .map(|(input, &value)| input.encoding.reading(value))
        .collect()
}

fn load_on_host(program: &[u8]) -> Host {
    let body = &program[HEADER_BYTES..];
    let mut host = Host::EMPTY;
    let loaded = host.load(ProgramKind::Clusters, body.len(), |memory| {
        memory.copy_from_slice(body);
    });
    loaded.unwrap();
    host
}

fn centre_in(packets: &[Uplink], cluster: u8) -> Option<Readings> {
    packets.iter().find_map(|packet| match packet {
        Uplink::Centre(centre) if centre.cluster == cluster => Some(centre.readings.clone()),
        _ => None,
    })
}

/// Checks that the chip reports the host's answer and centres, and gives the host's step.
fn feed_both(session: &mut Session, host: &mut Host, number: u16, readings: &[i16]) -> Step {
    let heard_before = session.heard.len();
    let step = host.step(readings);
    session.feed(number, readings);
    session.listen(PACKET_TIME * (1 + step.moved_centres.count_ones()));

    let latest_answer = session.heard.iter().rev().find_map(answer_in);
    assert_eq!(latest_answer, Some(step.answer), "sample {number}");
    for cluster in 0..CLUSTERS {
        if step.moved_centres & (1 << cluster) != 0 {
            let reported = centre_in(&session.heard[heard_before..], cluster);
            assert_eq!(reported, Some(host.centre(cluster)), "sample {number}");
        }
    }
    step
}

fn assert_the_chip_matches_the_host(options: ClusterOptions) {
    let points = wandering_room();
    let model = train(options, &points[..TRAINING_POINTS]);
    let mut session = Session::start(&images::clusters(16), Session::FED);
    assert_eq!(session.upload(&model.program), Outcome::Running);

    let mut host = load_on_host(&model.program);
    let mut saved_notes = None;
    for (number, point) in (1..).zip(&points) {
        let step = feed_both(&mut session, &mut host, number, &readings_of(&model, point));
        if step.save_notes {
            saved_notes = Some(host.notes().to_vec());
        }
    }
    let saved_notes = saved_notes.expect("the node has saved its notes");

    session.board.cycle_power();
    session.heard.clear();
    let mut host = load_on_host(&model.program);
    host.restore(saved_notes.len(), |notes| {
        notes.copy_from_slice(&saved_notes);
    });
    for (number, point) in (1_000..).zip(&points[..10]) {
        feed_both(&mut session, &mut host, number, &readings_of(&model, point));
    }
}

#[test]
fn the_summary_gives_the_hosts_centres_before_and_after_a_power_cut() {
    assert_the_chip_matches_the_host(ClusterOptions {
        forgetting: Forgetting::HalfLife(Length::from(200 * PERIOD)),
        ..ClusterOptions::default()
    });
}

#[test]
fn the_window_gives_the_hosts_centres_before_and_after_a_power_cut() {
    assert_the_chip_matches_the_host(ClusterOptions {
        method: Method::Window,
        window: 48,
        fresh: true,
        ..ClusterOptions::default()
    });
}
