//! Cuts a model whose scores are sums into one for each node.

use itertools::Itertools;

use super::share::Share;
use crate::fitted::ABSENT_CLASS_SCORE;
use crate::{Fitted, Plane, Rows, Tree, TreeNode};

/// In nats. A part saturates at 128, so this leaves room for four times what training saw.
const LARGEST_LEAD: f64 = 32.0;

/// In nats, in every part: how far a class that had no rows stays behind one that had.
const ABSENT_CLASS_LAG: f64 = 1.0;

pub struct Cut {
    /// One for each share, over its program's features.
    pub parts: Vec<Fitted>,
    /// The parts' scores add up to the whole model's times this, which is at most 1.
    pub factor: f64,
}

/// `rows` are what `fitted` learned from.
pub fn cut(fitted: &Fitted, rows: &Rows, shares: &[Share]) -> Cut {
    match fitted {
        Fitted::Linear(planes) => cut_planes(planes, rows, shares),
        Fitted::Pairwise { planes, .. } => {
            let flat = Plane::flat(rows.width(), 0.0);
            cut_planes(&[flat, planes[0].clone()], rows, shares)
        }
        Fitted::Boosted(trees) => {
            let own = |share| Fitted::Boosted(own_trees(trees, share));
            Cut {
                parts: shares.iter().map(own).collect(),
                factor: 1.0,
            }
        }
        _ => unreachable!("only kinds that can be fused get here"),
    }
}

/// The columns that have a say in the scores, in rising order.
pub fn columns_read(fitted: &Fitted, shares: &[Share]) -> Vec<usize> {
    let Fitted::Boosted(trees) = fitted else {
        return shares
            .iter()
            .flat_map(|share| share.columns.clone())
            .collect();
    };
    let column = |feature| {
        let mut shares = shares.iter();
        shares
            .find(|share| share.features.contains(&feature))?
            .column(feature)
    };
    let features = trees
        .iter()
        .flat_map(|tree| &tree.nodes)
        .filter_map(split_feature);
    features.filter_map(column).sorted().dedup().collect()
}

fn cut_planes(planes: &[Plane], rows: &Rows, shares: &[Share]) -> Cut {
    let present = with_stand_ins(planes);
    let centre = mean_row(rows);
    let pieces_of = |share: &Share| {
        let piece_of = |plane: &&Plane| piece(plane, share, &centre, shares.len());
        present.iter().map(piece_of).collect_vec()
    };
    let pieces = shares.iter().map(pieces_of).collect_vec();

    let leads = pieces.iter().map(|own| largest_lead(own, rows));
    let factor = (LARGEST_LEAD / leads.fold(0.0, f64::max)).min(1.0);
    let mut parts = Vec::new();
    for (share, own) in shares.iter().zip(&pieces) {
        let mut part = Vec::new();
        for (piece, plane) in own.iter().zip(planes) {
            let mut piece = on_node(piece, share, factor);
            if is_absent(plane) {
                piece.bias -= ABSENT_CLASS_LAG;
            }
            part.push(piece);
        }
        parts.push(Fitted::Linear(part));
    }
    Cut { parts, factor }
}

fn is_absent(plane: &Plane) -> bool {
    plane.bias <= ABSENT_CLASS_SCORE
}

/// A class that had no rows takes the plane of the first that had some.
fn with_stand_ins(planes: &[Plane]) -> Vec<&Plane> {
    let first_present = planes.iter().find(|plane| !is_absent(plane));
    let stand_in = first_present.unwrap_or(&planes[0]);
    planes
        .iter()
        .map(|plane| if is_absent(plane) { stand_in } else { plane })
        .collect()
}

/// The terms of `plane` that one of so many `nodes` works out. At the `centre`, each node's piece
/// gives an equal share of the score.
fn piece(plane: &Plane, share: &Share, centre: &[f64], nodes: usize) -> Plane {
    let mut piece = Plane::flat(centre.len(), plane.score(centre) / nodes as f64);
    for feature in share.features.clone() {
        piece.weights[feature] = plane.weights[feature];
        piece.bias -= plane.weights[feature] * centre[feature];
    }
    piece
}

fn mean_row(rows: &Rows) -> Vec<f64> {
    let mean = |feature: usize| {
        let values = rows.labelled().map(|(row, _)| row[feature]);
        values.sum::<f64>() / rows.len() as f64
    };
    (0..rows.width()).map(mean).collect()
}

/// Of any class over the first, either way.
fn largest_lead(planes: &[Plane], rows: &Rows) -> f64 {
    let leads = rows.labelled().flat_map(|(row, _)| {
        let first = planes[0].score(row);
        planes[1..]
            .iter()
            .map(move |plane| (plane.score(row) - first).abs())
    });
    leads.fold(0.0, f64::max)
}

fn on_node(piece: &Plane, share: &Share, factor: f64) -> Plane {
    let mut weights = vec![0.0; share.width()];
    for feature in share.features.clone() {
        weights[share.place(feature)] = piece.weights[feature] * factor;
    }
    let bias = piece.bias * factor;
    Plane { weights, bias }
}

/// A tree of one leaf goes to the first node.
fn own_trees(trees: &[Tree], share: &Share) -> Vec<Tree> {
    let is_own = |tree: &&Tree| {
        share
            .features
            .contains(&split_feature(&tree.nodes[0]).unwrap_or(0))
    };
    let mut own: Vec<_> = trees.iter().filter(is_own).cloned().collect();
    for node in own.iter_mut().flat_map(|tree| &mut tree.nodes) {
        if let TreeNode::Split { feature, .. } = node {
            *feature = share.place(*feature);
        }
    }
    own
}

fn split_feature(node: &TreeNode) -> Option<usize> {
    match node {
        TreeNode::Split { feature, .. } => Some(*feature),
        TreeNode::Leaf { .. } => None,
    }
}
