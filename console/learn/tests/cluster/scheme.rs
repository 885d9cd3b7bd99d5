//! What a node that runs an uploaded clustering reports.

use fastrand::Rng;
use tacit_learn::SavedModel;
use tacit_learn::cluster::{Clustering, Config, Method, Scaling, Seeding};
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::{Inference, Step};
use tacit_protocol::BoardSpec;
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};

use crate::streams::{dataset, normal, synthetic};

const HOMES: [[f64; 2]; 3] = [[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]];
const DAY: usize = 1_440;

struct Room {
    model: SavedModel,
    clusterer: Clusterer<{ memory_bytes(BoardSpec::ESP32_C3) }>,
    random: Rng,
}

impl Room {
    /// With a model made from a day spent evenly in the three homes.
    fn new(method: Method) -> Self {
        let mut random = Rng::with_seed(1);
        let rows: Vec<_> = (0..DAY)
            .map(|row| noisy(HOMES[row / 20 % 3], &mut random).to_vec())
            .collect();
        let clustering = Clustering::of(
            &dataset(&rows),
            &Config {
                k: 3,
                method,
                ..Config::default()
            },
        )
        .unwrap();
        let model = clustering.saved_model(BoardSpec::ESP32_C3).unwrap();
        let mut room = Self {
            clusterer: boot(&model),
            model,
            random,
        };
        assert_eq!(
            room.numbers(),
            HOMES.map(|home| clustering.nearest(&home)),
            "the console's numbers hold"
        );
        room
    }

    fn stay(&mut self, at: [f64; 2], samples: usize) -> Vec<Step> {
        let step = |_| {
            let values = noisy(at, &mut self.random);
            self.clusterer
                .step(&[0, 1].map(|at| self.model.inputs[at].encoding.reading(values[at])))
        };
        (0..samples).map(step).collect()
    }

    fn live(&mut self, homes: [[f64; 2]; 3], samples: usize) -> Vec<Step> {
        (0..samples / 20)
            .flat_map(|visit| self.stay(homes[visit % 3], 20))
            .collect()
    }

    fn numbers(&mut self) -> [u8; 3] {
        HOMES.map(|home| self.stay(home, 5)[4].answer.label.0)
    }
}

fn noisy(at: [f64; 2], random: &mut Rng) -> [f64; 2] {
    at.map(|value| value + 0.3 * normal(random))
}

fn boot(model: &SavedModel) -> Clusterer<{ memory_bytes(BoardSpec::ESP32_C3) }> {
    let (mut clusterer, body) = (Clusterer::EMPTY, &model.program[HEADER_BYTES..]);
    clusterer
        .load(ProgramKind::Clusters, body.len(), |memory| {
            memory.copy_from_slice(body)
        })
        .unwrap();
    clusterer
}

#[test]
fn a_steady_room_keeps_its_numbers_and_says_only_its_changes() {
    for &method in Method::ALL {
        let mut room = Room::new(method);
        let (numbers, steps) = (room.numbers(), room.live(HOMES, 10 * DAY));
        assert_eq!(room.numbers(), numbers);
        assert!(
            steps
                .iter()
                .all(|step| !step.answer.anomaly && !step.answer.drift),
            "{method}"
        );
        assert_eq!(
            steps.chunk_by(|a, b| a.answer == b.answer).count(),
            10 * DAY / 20 + 1,
            "{method}"
        );
        if method == Method::Summary {
            assert!(
                steps
                    .iter()
                    .all(|step| step.moved_centres == 0 && !step.save_notes)
            );
        }
    }
}

#[test]
fn a_brief_visit_is_not_reported() {
    let mut room = Room::new(Method::Summary);
    let home = room.stay(HOMES[0], 10)[9].answer;
    assert!(
        room.stay(HOMES[1], 2)
            .iter()
            .chain(&room.stay(HOMES[0], 1))
            .all(|step| step.answer == home)
    );
    assert_ne!(room.stay(HOMES[1], 3)[2].answer.label, home.label);
}

#[test]
fn a_far_sample_is_an_anomaly_and_no_drift() {
    let mut room = Room::new(Method::Summary);
    assert!(room.stay([10.0, 10.0], 1)[0].answer.anomaly);
    let after = room.live(HOMES, DAY);
    assert!(
        after[2..]
            .iter()
            .all(|step| !step.answer.anomaly && !step.answer.drift)
    );
}

#[test]
fn a_lasting_move_is_drift_which_ends_once_it_is_the_rule() {
    let mut room = Room::new(Method::Summary);
    let steps = room.live(
        HOMES
            .map(|[x, y]| [x - 8.0, y - 8.0])
            .map(|[x, y]| [x, y.min(-6.0)]),
        8 * DAY,
    );
    assert_eq!(
        steps.iter().position(|step| step.answer.drift),
        Some(DAY / 4)
    );
    assert!(steps.iter().any(|step| step.moved_centres != 0));
    assert!(
        steps[7 * DAY..]
            .iter()
            .all(|step| !step.answer.drift && !step.answer.anomaly)
    );
}

#[test]
fn a_reboot_keeps_the_centres_that_were_learnt_since_the_upload() {
    for &method in Method::ALL {
        let mut room = Room::new(method);
        let moved = [HOMES[0], HOMES[1], [9.0, 12.0]];
        let mut saved = None;
        for visit in 0..20 * DAY {
            if room.stay(moved[visit / 20 % 3], 1)[0].save_notes {
                saved = Some(room.clusterer.notes().to_vec());
            }
        }
        let visit = |room: &mut Room| moved.map(|home| room.stay(home, 5)[4].answer);
        let (before, saved) = (visit(&mut room), saved.unwrap());
        room.clusterer = boot(&room.model);
        room.clusterer
            .restore(saved.len(), |notes| notes.copy_from_slice(&saved));
        assert_eq!(
            room.stay(moved[0], 1)[0].moved_centres,
            0b111,
            "the console hears them all again"
        );
        assert_eq!(
            visit(&mut room).map(|answer| answer.label),
            before.map(|answer| answer.label)
        );
        if method == Method::Summary {
            assert!(visit(&mut room).iter().all(|answer| !answer.anomaly));
        }
    }
}

#[test]
fn restless_centres_are_saved_at_most_once_an_hour() {
    let config = Config {
        method: Method::Window,
        fresh: true,
        ..Config::default()
    };
    let traffic = Clustering::of(&dataset(&synthetic("uniform", 5 * DAY, 2, 1)), &config)
        .unwrap()
        .traffic;
    assert!(
        traffic.centres > 500 && (60..=5 * 24).contains(&traffic.saves),
        "{traffic:?}"
    );
}

#[test]
fn the_window_holds_what_the_slides_algorithm_holds() {
    let mut random = Rng::with_seed(2);
    let rows: Vec<_> = (0..256 + 15 * 40)
        .map(|_| Vec::from([0, 1].map(|_| f64::from(random.u8(..40)))))
        .collect();
    let mut window = rows[..256].to_vec();
    for arrivals in rows[256..].chunks(15) {
        window.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let kept = window
            .iter()
            .zip(1..)
            .filter(|(_, place)| place % 16 != 0 || *place == 256);
        window = kept
            .map(|(point, _)| point)
            .chain(arrivals)
            .cloned()
            .collect();
    }
    for (seeding, fresh) in [
        (Seeding::PlusPlus, false),
        (Seeding::PlusPlus, true),
        (Seeding::Uniform, true),
    ] {
        let config = Config {
            method: Method::Window,
            scaling: Scaling::Raw,
            seeding,
            fresh,
            ..Config::default()
        };
        let clustering = Clustering::of(&dataset(&rows), &config).unwrap();
        assert_eq!(clustering.centres.len(), 5);
        // Each centre is the mean of the points of that window that are nearest to it.
        for centre in &clustering.centres {
            let own: Vec<_> = window
                .iter()
                .filter(|point| clustering.nearest(point) == centre.cluster)
                .collect();
            let mean = |channel: usize| {
                own.iter().map(|point| point[channel]).sum::<f64>() / own.len() as f64
            };
            assert!(
                (0..2).all(|channel| (mean(channel) - centre.values[channel]).abs() < 0.02),
                "{centre:?}"
            );
            assert_eq!(centre.weight, own.len() as f64);
        }
    }
}
