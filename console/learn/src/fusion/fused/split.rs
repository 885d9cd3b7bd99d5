//! Cuts a model whose scores are sums into one for each node.

use itertools::Itertools;

use super::share::Share;
use crate::fitted::ABSENT_CLASS_SCORE;
use crate::{Fitted, Plane, Rows, Tree, TreeNode};

/// In nats. A part saturates at 128, so this leaves room for four times what training saw.
const LARGEST_LEAD: f64 = 32.0;

/// In nats, in every part: how far a class that had no rows stays behind one that had.
const ABSENT_CLASS_LAG: f64 = 1.0;

/// One for each of `shares`, over its program's features. Their scores add up to those of `fitted`,
/// or to the fixed share of them that it gives too. `rows` are what it learned from.
pub fn parts(fitted: &Fitted, rows: &Rows, shares: &[Share]) -> (Vec<Fitted>, f64) {
    match fitted {
        Fitted::Linear(planes) => linear_parts(planes, rows, shares),
        Fitted::Pairwise { planes, .. } => {
            let flat = Plane::flat(rows.width(), 0.0);
            linear_parts(&[flat, planes[0].clone()], rows, shares)
        }
        Fitted::Boosted(trees) => {
            let own = |share| Fitted::Boosted(own_trees(trees, share));
            (shares.iter().map(own).collect(), 1.0)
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

fn linear_parts(planes: &[Plane], rows: &Rows, shares: &[Share]) -> (Vec<Fitted>, f64) {
    let is_absent = |plane: &Plane| plane.bias <= ABSENT_CLASS_SCORE;
    let stand_in = planes
        .iter()
        .find(|plane| !is_absent(plane))
        .unwrap_or(&planes[0]);
    let present: Vec<_> = planes
        .iter()
        .map(|plane| if is_absent(plane) { stand_in } else { plane })
        .collect();

    let centre = mean_row(rows);
    let piece = |share: &Share, plane: &Plane| {
        // Each part is 0 on the mean row, but for an equal share of the score there.
        let mut piece = Plane::flat(rows.width(), plane.score(&centre) / shares.len() as f64);
        for feature in share.features.clone() {
            piece.weights[feature] = plane.weights[feature];
            piece.bias -= plane.weights[feature] * centre[feature];
        }
        piece
    };
    let pieces: Vec<Vec<_>> = shares
        .iter()
        .map(|share| present.iter().map(|plane| piece(share, plane)).collect())
        .collect();

    let largest = pieces
        .iter()
        .map(|own| largest_lead(own, rows))
        .fold(0.0, f64::max);
    let scale = (LARGEST_LEAD / largest).min(1.0);
    let part = |(share, own): (&Share, &Vec<Plane>)| {
        let mut own: Vec<_> = own
            .iter()
            .map(|piece| on_node(piece, share, scale))
            .collect();
        for (piece, _) in own
            .iter_mut()
            .zip(planes)
            .filter(|(_, plane)| is_absent(plane))
        {
            piece.bias -= ABSENT_CLASS_LAG;
        }
        Fitted::Linear(own)
    };
    (shares.iter().zip(&pieces).map(part).collect(), scale)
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

fn on_node(piece: &Plane, share: &Share, scale: f64) -> Plane {
    let mut weights = vec![0.0; share.width()];
    for feature in share.features.clone() {
        weights[share.place(feature)] = piece.weights[feature] * scale;
    }
    let bias = piece.bias * scale;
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
