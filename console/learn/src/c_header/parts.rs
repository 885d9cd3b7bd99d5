//! The constants and the C code that each kind of program needs.

use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::{Kernel, Model};
use tacit_node::settle::Rule;
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

use super::ExportError;
use crate::run::ModelRunner;

/// As much memory as any clustering may take.
type AnyClusterer = Clusterer<{ memory_bytes(BoardSpec::LARGEST) }>;

pub struct Parts {
    pub channels: usize,
    pub labels: usize,
    pub constants: Vec<(&'static str, usize)>,
    pub arrays: Vec<(&'static str, Vec<u8>)>,
    /// It defines `model_past` and `model_label`.
    pub code: Vec<&'static str>,
}

pub fn of_classifier(body: &[u8]) -> Result<Parts, ExportError> {
    let model = Model::parse(body).ok_or(ExportError::Damaged)?;
    let (rule, channels, classes) = (
        model.rule(),
        model.channels().len(),
        usize::from(model.classes()),
    );
    let settles = rule != Rule::ON_CHANGE;
    let by_pairs = classes == 2 || model.kernel() == Kernel::Pairs;
    let mut constants = vec![
        ("FEATURES", model.features()),
        ("TRACES", model.features() - channels),
        ("BY_PAIRS", by_pairs.into()),
        (
            "SCORES",
            if by_pairs {
                classes * (classes - 1) / 2
            } else {
                classes
            },
        ),
        ("SETTLES", settles.into()),
    ];
    let mut arrays = vec![
        ("parameters", model.parameters().to_vec()),
        ("traces", model.traces().to_vec()),
    ];
    arrays.retain(|(_, bytes)| !bytes.is_empty());
    if settles {
        let Rule {
            patience,
            threshold,
            cooling,
            weights,
        } = rule;
        constants.extend([
            ("PATIENCE", patience.into()),
            ("THRESHOLD", threshold.into()),
            ("COOLING", usize::from(cooling & 0x0F)),
        ]);
        arrays.push(("vote_weights", weights[..classes].to_vec()));
    }
    let weights = include_str!("c/weights.h");
    let kernel: &[&str] = match model.kernel() {
        Kernel::Planes | Kernel::Pairs => &[weights, include_str!("c/planes.h")],
        Kernel::Squares => &[weights, include_str!("c/squares.h")],
        Kernel::Trees => &[include_str!("c/trees.h")],
    };
    let code = [
        &[include_str!("c/verdict.h")],
        kernel,
        &[include_str!("c/settle.h")],
    ]
    .concat();
    Ok(Parts {
        channels,
        labels: classes,
        constants,
        arrays,
        code,
    })
}

pub fn of_clusters(program: &[u8]) -> Result<Parts, ExportError> {
    let runner = ModelRunner::<AnyClusterer>::load(program, Length::ZERO)
        .map_err(|_| ExportError::Damaged)?;
    let node = runner.inference();
    // Notes start with the zoom.
    let (plan, zoom) = (*node.plan(), node.notes()[0]);
    let axes = (0..plan.channels.into()).map(|position| node.axis(position));
    let mut parameters: Vec<u8> = axes
        .flat_map(|axis| [axis.origin, axis.gain])
        .flat_map(i16::to_le_bytes)
        .collect();
    let mut centres = 0;
    for (label, centre) in
        (0..plan.clusters).filter_map(|label| Some((label, node.exact_centre(label)?)))
    {
        parameters.push(label);
        parameters.extend(
            centre
                .places
                .flat_map(|place| ((place >> zoom) as i16).to_le_bytes()),
        );
        centres += 1;
    }
    if centres == 0 {
        return Err(ExportError::NoCentres);
    }
    Ok(Parts {
        channels: plan.channels.into(),
        labels: plan.clusters.into(),
        constants: vec![
            ("CENTRES", centres),
            ("ZOOM", zoom.into()),
            ("REACH", plan.reach().into()),
        ],
        arrays: vec![("parameters", parameters)],
        code: vec![include_str!("c/centres.h")],
    })
}
