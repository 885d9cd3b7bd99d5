//! From a configuration to the bytes that a node gets.

use tacit_node::cluster::{MAX_POINTS, MAX_PROGRAM_BYTES, Magnitude, Plan};
use tacit_node::store::MAX_NOTES;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::wire::Wire;
use tacit_protocol::{BoardSpec, MAX_CLUSTERS, Packet};
use tacit_recording::time::{HOUR, Length};

use crate::cluster::magnitude::{magnitude, octaves};
use crate::cluster::space::Space;
use crate::cluster::{Centre, Config, Error, Forgetting, Method, Seeding};
use crate::{SavedModel, Scheme};

/// The summary's default memory, for up to three channels and ten clusters.
const SUMMARY_BYTES: usize = 768;

/// With more of either, the default memory holds this many points for each cluster, counting at least eight.
const POINTS_PER_CLUSTER: u16 = 8;

/// The search for the cheapest pair grows with the square of this.
const MAX_SUMMARY_POINTS: u16 = 512;

const LEAST_HALF_LIFE_SAMPLES: i64 = 32;

/// The typical distance from a centre is taken to be at least this many standard deviations, so that a room
/// that has been still does not find every stir an anomaly.
const GRAIN: f64 = 0.2;

/// A centre is sent again when it has moved this share of the typical distance.
const MOVE: f64 = 0.25;

/// A new node's clusters may go anywhere for this many times `drift_after`: a whole day, by default.
const LEARNING: i64 = 4;

const FADINGS_PER_HALF_LIFE: i64 = 8;

/// Two slots of 100,000 writes each last over 20 years at one write an hour.
const SAVE_EVERY: Length = HOUR;

/// Where clustering starts from, when it does not start from nothing.
#[derive(Clone, Debug)]
pub(crate) struct Start {
    pub centres: Vec<Centre>,
    /// The squared distance from their centres that most samples are within, in the space's unit.
    pub spread: f64,
    /// Samples seen.
    pub age: u16,
}

/// A checked configuration, fitted to its channels and to where it will run.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub plan: Plan,
    pub space: Space,
    pub period: Length,
    target: BoardSpec,
}

impl Program {
    pub fn new(
        config: &Config,
        space: Space,
        period: Length,
        target: BoardSpec,
    ) -> Result<Self, Error> {
        if !(1..=MAX_CLUSTERS).contains(&config.k) {
            return Err(Error::Clusters(config.k));
        }
        let period = period.max(Length::MILLISECOND);
        let is_window = config.method == Method::Window;
        let samples = |length: Length| (length / period).clamp(1, u16::MAX.into()) as u16;
        let flag = |is_set: bool, flag: u8| if is_window && is_set { flag } else { 0 };
        let (fade_every, fade) = fading(config, period, target != BoardSpec::LARGEST)?;
        let mut plan = Plan {
            channels: space.width() as u8,
            clusters: config.k as u8,
            flags: flag(config.fresh, Plan::FRESH)
                | flag(config.seeding == Seeding::Uniform, Plan::UNIFORM),
            settle: config.settle.max(1),
            points: 0,
            evict: 0,
            fade_every,
            fade: fade.0,
            grain: magnitude((GRAIN * space.unit).powi(2)).0,
            far: octaves(f64::from(config.anomaly_radii.max(1)).powi(2)),
            near: octaves(MOVE.powi(-2)),
            learning: samples(config.drift_after * LEARNING),
            patience: samples(config.drift_after),
            save_every: samples(SAVE_EVERY),
        };
        if is_window {
            plan.points = window_points(config, plan, target)?;
            plan.evict = config.evict as u16;
        } else {
            plan.points = summary_points(config, plan, target)?;
        }
        let keeps_notes = |clusters| Plan { clusters, ..plan }.notes_bytes() <= MAX_NOTES.into();
        if target != BoardSpec::LARGEST && !keeps_notes(plan.clusters) {
            let limit = (1..plan.clusters)
                .take_while(|&clusters| keeps_notes(clusters))
                .count();
            return Err(Error::Notes {
                k: config.k,
                channels: space.width(),
                limit,
            });
        }
        Ok(Self {
            plan,
            space,
            period,
            target,
        })
    }

    /// The whole program, header included. An ATmega's leaves out centres for which it has no room.
    pub fn bytes(&self, start: Option<&Start>) -> Vec<u8> {
        let mut plan = Packet::new();
        self.plan.put(&mut plan);
        let mut bytes = [&ProgramKind::Clusters.header(), plan.as_slice()].concat();
        let dimensions = || self.space.dimensions.iter();
        bytes.extend(dimensions().map(|own| own.input.encoding.id));
        bytes.extend(
            dimensions()
                .flat_map(|own| [own.axis.origin, own.axis.gain])
                .flat_map(i16::to_le_bytes),
        );
        let has_room = self.target.kind != BoardKind::Atmega328p
            || bytes.len() + self.plan.notes_bytes() <= MAX_PROGRAM_BYTES;
        if let Some(start) = start.filter(|_| has_room) {
            self.put_notes(start, &mut bytes);
        }
        bytes
    }

    fn put_notes(&self, start: &Start, bytes: &mut Vec<u8>) {
        let places = |centre: &Centre| -> Vec<f64> {
            self.space
                .dimensions
                .iter()
                .zip(&centre.values)
                .map(|(own, &value)| own.place(value))
                .collect()
        };
        let farthest = start
            .centres
            .iter()
            .flat_map(places)
            .map(f64::abs)
            .fold(1.0, f64::max);
        let zoom = (farthest / f64::from(self.plan.reach()))
            .log2()
            .ceil()
            .max(0.0);
        let spread = magnitude(start.spread * (self.space.unit / zoom.exp2()).powi(2));
        bytes.extend(
            [zoom as u16, spread.0, start.age]
                .into_iter()
                .flat_map(u16::to_le_bytes),
        );
        for cluster in 0..self.plan.clusters {
            let centre = start
                .centres
                .iter()
                .find(|centre| centre.cluster == cluster);
            bytes.extend(
                magnitude(centre.map_or(0.0, |centre| centre.weight))
                    .0
                    .to_le_bytes(),
            );
            bytes.push(cluster);
            let places = centre.map_or_else(|| vec![0.0; self.space.width()], places);
            bytes.extend(
                places
                    .iter()
                    .flat_map(|place| ((place / zoom.exp2()).round() as i16).to_le_bytes()),
            );
        }
    }

    pub fn saved_model(&self, start: Option<&Start>) -> SavedModel {
        let method = if self.plan.is_window() {
            Method::Window
        } else {
            Method::Summary
        };
        let centres = start.map_or(&[][..], |start| &start.centres);
        SavedModel {
            scheme: Scheme::Clusters,
            model: method.name().into(),
            classes: (0..self.plan.clusters)
                .map(|cluster| format!("cluster {cluster}"))
                .collect(),
            period: self.period,
            program: self.bytes(start),
            inputs: self
                .space
                .dimensions
                .iter()
                .map(|dimension| dimension.input.clone())
                .collect(),
            probes: centres
                .iter()
                .map(|centre| self.space.readings(centre.values.clone()).collect())
                .collect(),
        }
    }
}

/// How many samples pass between fadings, and what each multiplies the weights by.
fn fading(config: &Config, period: Length, on_node: bool) -> Result<(u16, Magnitude), Error> {
    let is_chosen = matches!(config.forgetting, Forgetting::HalfLife(_));
    if config.method == Method::Window && is_chosen {
        return Err(Error::WindowForgets);
    }
    let Some(half_life) = config.forgetting.half_life(on_node) else {
        return Ok((u16::MAX, Magnitude::ONE));
    };
    let least = LEAST_HALF_LIFE_SAMPLES;
    if is_chosen && half_life / period < least {
        let (half_life, shortest) = (half_life.to_string(), (least * period).to_string());
        return Err(Error::HalfLife {
            half_life,
            least,
            shortest,
        });
    }
    let samples = (half_life / period).max(least);
    let every = (samples / FADINGS_PER_HALF_LIFE).min(u16::MAX.into());
    Ok((
        every as u16,
        magnitude(0.5f64.powf(every as f64 / samples as f64)),
    ))
}

fn state_bytes(plan: Plan, points: u16) -> usize {
    Plan { points, ..plan }.state_bytes()
}

fn points_within(plan: Plan, bytes: usize) -> u16 {
    (1..=MAX_POINTS)
        .take_while(|&points| state_bytes(plan, points) <= bytes)
        .count() as u16
}

fn window_points(
    &Config {
        k, window, evict, ..
    }: &Config,
    plan: Plan,
    target: BoardSpec,
) -> Result<u16, Error> {
    let limit = points_within(plan, target.cluster_bytes).into();
    if window <= k {
        Err(Error::SmallWindow { window, k })
    } else if window > limit {
        Err(Error::LargeWindow {
            window,
            limit,
            channels: plan.channels.into(),
            k,
            holder: target.name,
        })
    } else if !(1..window).contains(&evict) {
        Err(Error::Evict { evict, window })
    } else {
        Ok(window as u16)
    }
}

fn summary_points(config: &Config, plan: Plan, target: BoardSpec) -> Result<u16, Error> {
    let roomy = state_bytes(plan, POINTS_PER_CLUSTER * u16::from(plan.clusters.max(8)));
    let usual = if plan.channels <= 3 && plan.clusters <= 10 {
        SUMMARY_BYTES
    } else {
        roomy
    };
    let bytes = config.bytes.unwrap_or(usual.min(target.cluster_bytes));
    let needed = state_bytes(plan, 2 * u16::from(plan.clusters));
    if bytes > target.cluster_bytes {
        Err(Error::LargeSummary {
            bytes,
            limit: target.cluster_bytes,
            holder: target.name,
        })
    } else if bytes < needed {
        Err(Error::SmallSummary {
            k: config.k,
            channels: plan.channels.into(),
            needed,
            bytes,
        })
    } else {
        Ok(points_within(plan, bytes).min(MAX_SUMMARY_POINTS))
    }
}
