//! History on the real images, against what the sensors were shown.

use std::time::Duration;

use tacit_board::{Image, Sensor, Session, XbeePair, workout};
use tacit_learn::quantise::as_part;
use tacit_node::settle::Rule;
use tacit_protocol::history::{Block, Grid, Plan};
use tacit_protocol::uplink::{BriefReport, History, Outcome, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{MISSING, Settings};

use crate::{SECOND, images, light_model, light_reading};

const PERIOD_S: u16 = 20;
const SAMPLES_PER_HEARTBEAT: usize = 12;

const SETTINGS: Settings = Settings {
    period_ms: PERIOD_S as u32 * 1_000,
    heartbeat_s: PERIOD_S * SAMPLES_PER_HEARTBEAT as u16,
    ..Session::SETTINGS
};

/// Temperature, humidity, the DHT22's temperature, and light. No model here reads the DHT22.
const GRIDS: [Grid; 4] = [
    Grid::sampled(4),
    Grid::resting(1),
    Grid::resting(1),
    Grid::sampled(16),
];
const HUMIDITY: usize = 1;

type Readings = [i16; GRIDS.len()];

/// A node that keeps history, in a room that changes after each sample.
struct Recorded {
    session: Session,
    plan: Plan,
    /// What the sensors had to tell at each sample since the plan.
    shown: Vec<Readings>,
    /// How often the DHT22 was powered in that time.
    dht22_uses: usize,
    rng: fastrand::Rng,
}

impl Recorded {
    fn running(image: &Image, program: &[u8]) -> Session {
        let mut session = Session::start(image, SETTINGS);
        assert_eq!(session.upload(program), Outcome::Running);
        session
    }

    fn with_classifier() -> Self {
        Self::begin(Self::running(&images::classifiers(16), &light_model()))
    }

    fn begin(mut session: Session) -> Self {
        // It looks for its sensors after a reset, and answers only then.
        session.status();
        finish_sample(&mut session);
        let plan = session.record(&GRIDS);
        session.heard.clear();
        Self {
            session,
            plan,
            shown: Vec::new(),
            dht22_uses: 0,
            rng: fastrand::Rng::with_seed(1),
        }
    }

    /// The light is noisy, and is switched now and then.
    fn live(&mut self, samples: usize) {
        for _ in 0..samples {
            let is_lit = self.shown.len() % 50 >= 30;
            // Each is a value that its sensors can tell exactly.
            let lux = 5 * self.rng.i16(0..30) + if is_lit { 400 } else { 0 };
            let half_degrees = self.rng.i16(38..44);
            let percent = self.rng.i16(30..60);

            let room = &mut self.session.board.room;
            room.lux = lux.into();
            room.celsius = f64::from(half_degrees) / 2.0;
            room.humidity_percent = percent.into();
            let readings = [
                8 * half_degrees,
                10 * percent,
                5 * half_degrees,
                light_reading(lux),
            ];
            self.shown.push(readings);
            self.dht22_uses += usize::from(finish_sample(&mut self.session));
        }
    }

    fn blocks(&self) -> Vec<&Block> {
        let blocks = self.session.heard.iter().filter_map(|packet| match packet {
            Uplink::History(History { block, .. }) => Some(block),
            Uplink::BriefReport(BriefReport { history, .. }) => Some(&history.block),
            _ => None,
        });
        blocks.collect()
    }

    fn levels(&self, blocks: &[&Block]) -> Vec<Readings> {
        let mut rows = Vec::new();
        for block in blocks {
            let read = block.read(&self.plan, |row| {
                rows.push(row.levels[..].try_into().unwrap())
            });
            read.expect("a block that fits the plan");
        }
        rows
    }

    /// Every sample is there but those of the last heartbeat, and is within its tolerance.
    #[track_caller]
    fn assert_history_is_whole(&self) {
        let levels = self.levels(&self.blocks());
        let waiting = self.shown.len() - levels.len();
        assert!(waiting <= SAMPLES_PER_HEARTBEAT, "{waiting} are missing");
        assert!(
            stand_for(&levels, &self.shown),
            "{levels:?} for {:?}",
            self.shown
        );
    }
}

/// Runs until the light has been measured. Tells whether the DHT22 was powered too.
fn finish_sample(session: &mut Session) -> bool {
    let (mut has_begun, mut used_dht22) = (false, false);
    session.board.take_meter();
    for _ in 0..2 * PERIOD_S {
        session.listen(SECOND);
        let meter = session.board.take_meter();
        used_dht22 |= meter.powered(Sensor::Dht22) > Duration::ZERO;
        match meter.powered(Sensor::Bh1750) {
            Duration::ZERO if has_begun => return used_dht22,
            Duration::ZERO => {}
            _ => has_begun = true,
        }
    }
    panic!("the node takes no sample")
}

/// Whether `levels` stand for the first of `shown`.
fn stand_for(levels: &[Readings], shown: &[Readings]) -> bool {
    let holds = |(grid, (&level, &reading)): (&Grid, (&i16, &i16))| {
        let error = grid.reading(level).abs_diff(reading.into());
        error <= grid.tolerance().into() || (grid.is_resting() && level == MISSING)
    };
    let mut samples = levels.iter().zip(shown);
    samples.all(|(levels, shown)| GRIDS.iter().zip(levels.iter().zip(shown)).all(holds))
}

#[test]
fn a_classifier_keeps_every_sample_and_powers_an_unused_sensor_once_a_heartbeat() {
    let mut node = Recorded::with_classifier();
    node.live(5 * SAMPLES_PER_HEARTBEAT);
    assert_eq!(node.dht22_uses, 5);

    node.live(SAMPLES_PER_HEARTBEAT);
    node.assert_history_is_whole();
    let levels = node.levels(&node.blocks());
    let surveys = (0..5 * SAMPLES_PER_HEARTBEAT).filter(|&row| levels[row][HUMIDITY] != MISSING);
    assert_eq!(Vec::from_iter(surveys), [0, 12, 24, 36, 48]);
}

#[test]
fn a_part_keeps_every_sample_while_it_sleeps_behind_a_radio() {
    let part = as_part(&light_model(), &Rule::dead_band(200, 1)).unwrap();
    let mut session = Recorded::running(&images::classifiers(8), &part);
    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    let mut node = Recorded::begin(session);
    node.live(60);
    node.assert_history_is_whole();

    let has_part =
        |packet: &Uplink| matches!(packet, Uplink::BriefReport(report) if !report.part.is_empty());
    assert!(node.session.heard.iter().any(has_part));
}

#[test]
fn a_clustering_keeps_every_sample() {
    let mut session = Session::start(&images::clusters(16), SETTINGS);
    let [temperature, _, _, light] = session.channels().try_into().unwrap();
    let program = workout::small_clustering(&[temperature, light]);
    assert_eq!(session.upload(&program), Outcome::Running);

    let mut node = Recorded::begin(session);
    node.live(40);
    node.assert_history_is_whole();
}

#[test]
fn lost_acknowledgements_lose_no_sample() {
    let mut node = Recorded::with_classifier();
    for _ in 0..4 {
        node.session.acks_to_lose = 3;
        node.live(SAMPLES_PER_HEARTBEAT + 1);
        assert_eq!(node.session.acks_to_lose, 0);
    }
    node.assert_history_is_whole();
}

#[test]
fn what_a_long_outage_loses_shows_as_a_gap() {
    let mut node = Recorded::with_classifier();
    node.session.acks_to_lose = usize::MAX;
    node.live(70);
    node.session.acks_to_lose = 0;
    node.live(2 * SAMPLES_PER_HEARTBEAT);

    // A block is sent again under a new number whenever a report has gone before it.
    let mut blocks = node.blocks();
    blocks.dedup();
    let follows = |earlier: &&Block, later: &&Block| later.number == earlier.number + 1;
    let [before, after] = Vec::from_iter(blocks.chunk_by(follows))[..] else {
        panic!("there is one gap in {blocks:?}");
    };
    let [before, after] = [before, after].map(|blocks| node.levels(blocks));
    assert!(stand_for(&before, &node.shown));

    let latest_start = node.shown.len() - after.len();
    let mut starts = latest_start - SAMPLES_PER_HEARTBEAT..=latest_start;
    assert!(starts.any(|start| stand_for(&after, &node.shown[start..])));
}

/// The EEPROM has no room for the plan.
#[test]
fn after_a_reset_it_sends_no_history_until_it_is_told_its_tolerances_again() {
    let mut node = Recorded::with_classifier();
    node.live(3);
    node.session.board.cycle_power();
    node.session.status();
    node.session.heard.clear();
    node.live(SAMPLES_PER_HEARTBEAT + 2);
    assert_eq!(node.blocks(), [] as [&Block; 0]);
    assert!(node.session.heard.iter().any(Uplink::wants_ack));

    let mut node = Recorded::begin(node.session);
    node.live(2 * SAMPLES_PER_HEARTBEAT);
    node.assert_history_is_whole();
}
