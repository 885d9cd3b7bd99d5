//! The cluster image in simavr against the same code on the host.

mod common;

use std::time::Duration;

use tacit_board::Session;
use tacit_learn::cluster::{Config, Forgetting, Method, Stream};
use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::uplink::{Outcome, Uplink};
use tacit_protocol::{BoardSpec, Readings, Settings};
use tacit_recording::time::Length;

const PERIOD: i64 = 60_000;
const K: u8 = 4;

/// Ample for a packet and its acknowledgement.
const PACKET_TIME: Duration = Duration::from_millis(20);

type Host = Clusterer<{ memory_bytes(BoardSpec::ATMEGA328P) }>;

fn load(program: &[u8]) -> Host {
    let (mut host, body) = (Host::EMPTY, &program[HEADER_BYTES..]);
    host.load(ProgramKind::Clusters, body.len(), |memory| {
        memory.copy_from_slice(body)
    })
    .unwrap();
    host
}

/// Feeds both, and checks that the chip reports the host's answer and centres.
fn step(session: &mut Session, host: &mut Host, number: u16, readings: &[i16]) -> bool {
    let earlier = session.heard.len();
    session.feed(number, readings);
    let step = host.step(readings);
    session.listen(PACKET_TIME * (1 + step.moved_centres.count_ones()));
    let mut latest = session.heard.iter().rev();
    let answer = latest.find_map(|it| {
        if let Uplink::Report(report) = it {
            Some(report.answer)
        } else {
            None
        }
    });
    assert_eq!(answer, Some(step.answer), "sample {number}");
    for cluster in (0..K).filter(|&cluster| step.moved_centres >> cluster & 1 == 1) {
        let heard: Option<Readings> = session.heard[earlier..].iter().find_map(|it| match it {
            Uplink::Centre(centre) if centre.cluster == cluster => Some(centre.readings.clone()),
            _ => None,
        });
        assert_eq!(heard, Some(host.centre(cluster)), "sample {number}");
    }
    step.save_notes
}

fn assert_the_chip_is_the_host(config: Config) {
    let mut random = fastrand::Rng::with_seed(1);
    // A wandering room, with a glitch that makes the node zoom out.
    let mut point = |index: u16| {
        let (turn, glitch) = (
            f64::from(index) / 25.0,
            if index == 110 { 900.0 } else { 0.0 },
        );
        [
            20.0 + turn.sin(),
            300.0 * turn.cos().max(0.0) + glitch,
            600.0 + turn,
        ]
        .map(|value| value + random.f64())
    };
    let points: Vec<_> = (0..130).map(&mut point).collect();
    let names = ["temperature", "light", "co2"].map(String::from);
    let mut stream = Stream::new(
        &Config {
            k: K.into(),
            ..config
        },
        &names,
        Length(PERIOD),
        BoardSpec::ATMEGA328P,
    )
    .unwrap();
    let model = points[..100]
        .iter()
        .filter_map(|point| stream.push(point).unwrap().model)
        .last()
        .unwrap();
    let readings =
        |point: &[f64; 3]| [0, 1, 2].map(|at| model.inputs[at].encoding.reading(point[at]));

    let settings = Settings {
        fed: true,
        ..Session::SETTINGS
    };
    let (mut session, mut host) = (
        Session::start(&common::image("16mhz-clusters"), settings),
        load(&model.program),
    );
    assert_eq!(session.upload(&model.program), Outcome::Running);
    let mut saved = None;
    for (number, point) in (1..).zip(&points) {
        if step(&mut session, &mut host, number, &readings(point)) {
            saved = Some(host.notes().to_vec());
        }
    }

    session.board.cycle_power();
    session.heard.clear();
    let (mut host, saved) = (load(&model.program), saved.unwrap());
    host.restore(saved.len(), |notes| notes.copy_from_slice(&saved));
    for (number, point) in (1_000..).zip(&points[..10]) {
        step(&mut session, &mut host, number, &readings(point));
    }
}

#[test]
fn the_summary_gives_the_hosts_centres_before_and_after_a_power_cut() {
    assert_the_chip_is_the_host(Config {
        forgetting: Forgetting::HalfLife(Length(200 * PERIOD)),
        ..Config::default()
    });
}

#[test]
fn the_window_gives_the_hosts_centres_before_and_after_a_power_cut() {
    assert_the_chip_is_the_host(Config {
        method: Method::Window,
        window: 48,
        fresh: true,
        ..Config::default()
    });
}
