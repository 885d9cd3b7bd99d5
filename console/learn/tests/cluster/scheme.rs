//! What a node that runs an uploaded clustering reports.

use fastrand::Rng;
use tacit_learn::SavedModel;
use tacit_learn::cluster::{ClusterOptions, Clustering, Method, Scaling, Seeding};
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::{Inference, Step};
use tacit_protocol::uplink::Answer;
use tacit_protocol::{BoardSpec, Label};

use crate::shapes::{ROWS_PER_DAY as DAY, Shape, dataset, with_k};
use crate::support::{boot_clusterer, normal};

type Place = [f64; 2];

const HOMES: [Place; 3] = [[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]];

/// The samples of one visit to a home.
const VISIT: usize = 20;

struct Room {
    model: SavedModel,
    node: Clusterer<{ memory_bytes(BoardSpec::ESP32_C3) }>,
    random: Rng,
}

impl Room {
    /// With a model made from a day spent evenly in the three homes.
    fn new(method: Method) -> Self {
        let mut random = Rng::with_seed(1);
        let points: Vec<_> = (0..DAY)
            .map(|row| noisy(HOMES[row / VISIT % 3], &mut random).to_vec())
            .collect();
        let options = ClusterOptions {
            method,
            ..with_k(3)
        };
        let clustering = Clustering::of(&dataset(&points), &options).unwrap();
        let model = clustering.saved_model(BoardSpec::ESP32_C3).unwrap();

        let mut room = Self {
            node: boot_clusterer(&model.program),
            model,
            random,
        };
        let on_console = HOMES.map(|home| Label(clustering.nearest(&home)));
        assert_eq!(room.labels(HOMES), on_console, "the console's numbers hold");
        room
    }

    fn sample(&mut self, place: Place) -> Step {
        let values = noisy(place, &mut self.random);
        let inputs = self.model.inputs.iter().zip(values);
        let readings: Vec<_> = inputs
            .map(|(input, value)| input.encoding.reading(value))
            .collect();
        self.node.step(&readings)
    }

    fn stay(&mut self, place: Place, samples: usize) -> Vec<Step> {
        (0..samples).map(|_| self.sample(place)).collect()
    }

    fn answer_after(&mut self, place: Place, samples: usize) -> Answer {
        self.stay(place, samples)[samples - 1].answer
    }

    /// Visits each of `homes` in turn.
    fn live(&mut self, homes: [Place; 3], samples: usize) -> Vec<Step> {
        (0..samples)
            .map(|row| self.sample(homes[row / VISIT % 3]))
            .collect()
    }

    fn answers(&mut self, homes: [Place; 3]) -> [Answer; 3] {
        homes.map(|home| self.answer_after(home, 5))
    }

    fn labels(&mut self, homes: [Place; 3]) -> [Label; 3] {
        self.answers(homes).map(|answer| answer.label)
    }
}

fn noisy(place: Place, random: &mut Rng) -> Place {
    place.map(|value| value + 0.3 * normal(random))
}

fn raises_no_alarm(step: &Step) -> bool {
    !step.answer.anomaly && !step.answer.drift
}

#[test]
fn a_steady_room_keeps_its_numbers_and_says_only_its_changes() {
    for &method in Method::ALL {
        let mut room = Room::new(method);
        let labels = room.labels(HOMES);

        let steps = room.live(HOMES, 10 * DAY);

        assert_eq!(room.labels(HOMES), labels);
        assert!(steps.iter().all(raises_no_alarm), "{method}");
        let reports = steps.chunk_by(|a, b| a.answer == b.answer).count();
        assert_eq!(reports, 10 * DAY / VISIT + 1, "{method}");
        if method == Method::Summary {
            assert!(steps.iter().all(|step| step.moved_centres == 0));
            assert!(steps.iter().all(|step| !step.save_notes));
        }
    }
}

#[test]
fn a_brief_visit_is_not_reported() {
    let mut room = Room::new(Method::Summary);
    let at_home = room.answer_after(HOMES[0], 10);

    for place in [HOMES[1], HOMES[1], HOMES[0]] {
        assert_eq!(room.sample(place).answer, at_home);
    }
    assert_ne!(room.answer_after(HOMES[1], 3).label, at_home.label);
}

#[test]
fn a_far_sample_is_an_anomaly_and_no_drift() {
    let mut room = Room::new(Method::Summary);
    assert!(room.sample([10.0, 10.0]).answer.anomaly);
    assert!(room.live(HOMES, DAY)[2..].iter().all(raises_no_alarm));
}

#[test]
fn a_lasting_move_is_drift_which_ends_once_it_is_the_rule() {
    let mut room = Room::new(Method::Summary);
    let elsewhere = [[-8.0, -8.0], [2.0, -8.0], [-8.0, -6.0]];

    let steps = room.live(elsewhere, 8 * DAY);

    let first_drift = steps.iter().position(|step| step.answer.drift);
    assert_eq!(first_drift, Some(DAY / 4));
    assert!(steps.iter().any(|step| step.moved_centres != 0));
    assert!(steps[7 * DAY..].iter().all(raises_no_alarm));
}

#[test]
fn a_reboot_keeps_the_centres_that_were_learnt_since_the_upload() {
    let moved = [HOMES[0], HOMES[1], [9.0, 12.0]];
    for &method in Method::ALL {
        let mut room = Room::new(method);
        let mut saved = Vec::new();
        for row in 0..20 * DAY {
            if room.sample(moved[row / VISIT % 3]).save_notes {
                saved = room.node.notes().to_vec();
            }
        }
        assert!(!saved.is_empty());
        let labels = room.labels(moved);

        room.node = boot_clusterer(&room.model.program);
        room.node
            .restore(saved.len(), |notes| notes.copy_from_slice(&saved));

        let resent = room.sample(moved[0]).moved_centres;
        assert_eq!(resent, 0b111, "the console hears them all again");
        assert_eq!(room.labels(moved), labels);
        if method == Method::Summary {
            assert!(room.answers(moved).iter().all(|answer| !answer.anomaly));
        }
    }
}

#[test]
fn restless_centres_are_saved_at_most_once_an_hour() {
    let options = ClusterOptions {
        method: Method::Window,
        fresh: true,
        ..ClusterOptions::default()
    };
    let dataset = dataset(&Shape::Uniform.points(5 * DAY, 2, 1));
    let activity = Clustering::of(&dataset, &options).unwrap().activity;
    assert!(activity.centres > 500, "{activity:?}");
    assert!((60..=5 * 24).contains(&activity.saves), "{activity:?}");
}

/// What Cérin and Sow's algorithm holds at the end, with W = 256 and p = 15.
fn final_window(points: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut window = points[..256].to_vec();
    for arrivals in points[256..].chunks(15) {
        window.sort_by(|a, b| a.partial_cmp(b).unwrap());
        for sixteenth in (1..=15).rev() {
            window.remove(16 * sixteenth - 1);
        }
        window.extend_from_slice(arrivals);
    }
    window
}

#[test]
fn the_window_holds_what_the_papers_algorithm_holds() {
    let mut random = Rng::with_seed(2);
    let points: Vec<Vec<f64>> = (0..256 + 15 * 40)
        .map(|_| vec![random.u8(..40).into(), random.u8(..40).into()])
        .collect();
    let window = final_window(&points);

    for (seeding, fresh) in [
        (Seeding::PlusPlus, false),
        (Seeding::PlusPlus, true),
        (Seeding::Uniform, true),
    ] {
        let options = ClusterOptions {
            method: Method::Window,
            scaling: Scaling::Raw,
            seeding,
            fresh,
            ..ClusterOptions::default()
        };
        let clustering = Clustering::of(&dataset(&points), &options).unwrap();
        assert_eq!(clustering.centres.len(), 5);

        // Each centre is the mean of the points of that window that are nearest to it.
        for centre in &clustering.centres {
            let mut members = window.clone();
            members.retain(|point| clustering.nearest(point) == centre.cluster);
            assert_eq!(centre.weight, members.len() as f64);
            for (channel, value) in centre.values.iter().enumerate() {
                let sum: f64 = members.iter().map(|point| point[channel]).sum();
                assert!((sum / centre.weight - value).abs() < 0.02, "{centre:?}");
            }
        }
    }
}
