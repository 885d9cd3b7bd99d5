//! Boosted trees: what they learn, how they spend their bytes, and what a node makes of them.

use std::collections::BTreeSet;

use fastrand::Rng;
use tacit_learn::quantise::{head_bytes, parse, quantise};
use tacit_learn::{
    Boost, Fitted, Kind, Model, POINTS_PER_NAT, Recipe, Rows, Scheme, Trainer, Tree, TreeNode,
    train,
};
use tacit_node::model::trees;
use tacit_node::settle::{MARGIN_UNIT, Rule};
use tacit_protocol::Label;

use crate::cases::{Case, to_floats};
use crate::support::normal;

fn trees_of(trainer: Boost, rows: &Rows) -> Vec<Tree> {
    let Model::Plain(Fitted::Boosted(trees)) = trainer.fit(rows) else {
        panic!("boosting gives boosted trees")
    };
    trees
}

fn program_of(trees: &[Tree], width: usize) -> Vec<u8> {
    let fitted = Fitted::Boosted(trees.to_vec());
    quantise(&fitted, &vec![1; width], &[], &Rule::ON_CHANGE, &[]).unwrap()
}

/// The feature and threshold of every split.
fn splits(trees: &[Tree]) -> Vec<(usize, f64)> {
    let nodes = trees.iter().flat_map(|tree| &tree.nodes);
    let splits = nodes.filter_map(|node| match *node {
        TreeNode::Split {
            feature, threshold, ..
        } => Some((feature, threshold)),
        TreeNode::Leaf { .. } => None,
    });
    splits.collect()
}

/// The classes take turns, and `features` makes a row from its class.
fn rows_of<const WIDTH: usize>(
    classes: usize,
    mut features: impl FnMut(f64, &mut Rng) -> [f64; WIDTH],
) -> Rows {
    let random = &mut Rng::with_seed(1);
    let mut rows = Rows::new(WIDTH, classes);
    for row in 0..2_000 {
        let class = (row % classes) as u8;
        rows.push(features(class.into(), random), Label(class));
    }
    rows
}

#[test]
fn any_budget_is_kept_and_the_node_has_the_parents_exact_margins() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..60 {
        let (classes, width) = (random.u8(2..=8), random.u8(1..=16));
        let case = Case::simulated(classes, width, random.usize(1..400));
        let (classes, width) = (usize::from(classes), usize::from(width));
        let mut rows = Rows::new(width, classes);
        for (features, &class) in case.features().iter().zip(&case.classes) {
            rows.push(to_floats(features), Label(class));
        }
        let trainer = Boost {
            depth: random.usize(1..=4),
            rate: 0.1 + random.f64(),
            ..Boost::within(trees::bytes(classes, 1, 0) + random.usize(..500))
        };

        let trees = trees_of(trainer, &rows);

        let program = program_of(&trees, width);
        assert!(program.len() <= head_bytes(width, 0) + trainer.max_bytes);
        let model = parse(&program).unwrap();
        for features in case.features() {
            let nats = |class: usize| {
                let points = trees
                    .iter()
                    .map(|tree| tree.leaf(&to_floats(&features))[class]);
                f64::from(points.sum::<u32>()) / POINTS_PER_NAT
            };
            let rival = random.usize(1..classes);
            let margin = model.judge(&features).margin(rival as u8, 0);
            assert_eq!(
                f64::from(margin) / f64::from(MARGIN_UNIT),
                nats(rival) - nats(0)
            );
        }
    }
}

#[test]
fn training_for_a_node_fills_its_bytes_where_there_is_enough_to_learn() {
    for classes in [2, 8] {
        let dataset = Case::simulated(classes, 8, 2_000).dataset();
        for max_bytes in [120, 250] {
            let recipe = Recipe {
                max_bytes,
                ..Recipe::new(Kind::Boost, Scheme::OnChange)
            };
            let bytes = train(&dataset, &recipe).unwrap().program.len();
            let room_for_a_stump = trees::bytes(classes.into(), 1, 1);
            assert!(bytes <= max_bytes, "{bytes}");
            assert!(
                bytes + room_for_a_stump > max_bytes,
                "{bytes} of {max_bytes}"
            );
        }
    }
}

#[test]
fn margins_are_the_log_odds_of_the_rows() {
    // For each reading, the rows of each class.
    let cells = [[800, 100, 100], [300, 300, 600], [100, 500, 200]];
    for classes in [2, 3] {
        let mut rows = Rows::new(1, classes);
        for (reading, counts) in (0..).zip(cells) {
            for (class, &count) in (0..).zip(&counts[..classes]) {
                (0..count).for_each(|_| rows.push([f64::from(reading)], Label(class)));
            }
        }

        let program = program_of(&trees_of(Boost::default(), &rows), 1);

        for (reading, counts) in (0..).zip(cells) {
            let margin = parse(&program).unwrap().judge(&[reading]).margin(1, 0);
            let nats = f64::from(margin) / f64::from(MARGIN_UNIT);
            let log_odds = (f64::from(counts[1]) / f64::from(counts[0])).ln();
            assert!((nats - log_odds).abs() < 0.35, "{nats} for {log_odds}");
        }
    }
}

#[test]
fn noise_earns_no_split() {
    let mut rows = Rows::new(3, 2);
    let random = &mut Rng::with_seed(3);
    for row in 0..10_000 {
        rows.push(
            [(); 3].map(|()| normal(random)),
            Label(u8::from(row % 4 == 0)),
        );
    }

    // What remains is the prior: odds of three to one are 1.1 nats.
    let nodes = vec![TreeNode::Leaf {
        counts: vec![18, 0],
    }];
    assert_eq!(trees_of(Boost::default(), &rows), [Tree { nodes }]);
}

#[test]
fn rounds_that_make_the_same_split_share_one_tree_with_the_prior() {
    let rows = rows_of(2, |class, random| {
        let is_wrong = random.u8(..10) == 0;
        [if is_wrong { 1.0 - class } else { class }]
    });
    let trees = trees_of(Boost::default(), &rows);

    assert_eq!((trees.len(), splits(&trees)), (1, vec![(0, 0.5)]));
    // One round alone gives 0.5 of the 2.2 nats.
    assert!(f64::from(trees[0].leaf(&[1.0])[1]) > 1.9 * POINTS_PER_NAT);
}

#[test]
fn a_rare_class_in_two_features_at_once_is_found() {
    let random = &mut Rng::with_seed(4);
    let mut rows = Rows::new(2, 2);
    for _ in 0..4_000 {
        let [x, y] = [random.f64(), random.f64()];
        rows.push([x, y], Label(u8::from(x > 0.9 && y < 0.1)));
    }
    let model = Boost::within(100).fit(&rows);

    assert_eq!(model.predict(&[0.95, 0.05]), Label(1));
    assert_eq!(model.predict(&[0.95, 0.5]), Label(0));
    assert_eq!(model.predict(&[0.5, 0.05]), Label(0));
}

#[test]
fn of_two_perfect_features_the_one_with_more_room_to_drift_is_split_in_the_middle() {
    let rows = rows_of(2, |class, random| {
        let noise = f64::from(random.u8(..=10));
        [12.0 * class + noise, 100.0 * class + noise]
    });
    let splits = splits(&trees_of(Boost::default(), &rows));

    assert_eq!(splits[0], (1, 55.0));
    assert!(splits.iter().all(|&split| split == splits[0]));
}

#[test]
fn among_many_features_the_model_does_not_lean_on_the_best_alone() {
    let rows = rows_of::<8>(2, |class, random| {
        std::array::from_fn(|feature| match feature {
            0 => class,
            _ => class + 0.4 * normal(random),
        })
    });
    let features_read = |hands| {
        let trainer = Boost {
            hands,
            ..Boost::default()
        };
        let splits = splits(&trees_of(trainer, &rows));
        BTreeSet::from_iter(splits.into_iter().map(|(feature, _)| feature)).len()
    };

    assert_eq!(features_read(1), 1);
    assert!(features_read(Boost::default().hands) > 3);
}

#[test]
fn constant_features_change_nothing() {
    let varying = |class: f64, random: &mut Rng| [(); 8].map(|()| class + 2.0 * normal(random));
    let plain = rows_of(3, varying);
    let padded = rows_of::<16>(3, |class, random| {
        let values = varying(class, random);
        std::array::from_fn(|feature| {
            if feature % 2 == 1 {
                values[feature / 2]
            } else {
                0.0
            }
        })
    });

    let mut expected = splits(&trees_of(Boost::default(), &plain));
    for (feature, _) in &mut expected {
        *feature = 2 * *feature + 1;
    }
    assert!(expected.len() > 10);
    assert_eq!(splits(&trees_of(Boost::default(), &padded)), expected);
}

#[test]
fn no_rows_give_a_model_that_a_node_accepts() {
    let program = program_of(&trees_of(Boost::default(), &Rows::new(2, 3)), 2);
    assert_eq!(parse(&program).unwrap().judge(&[5, 5]).winner(), 0);
}
