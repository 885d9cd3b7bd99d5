//! The constants and the C code that each kind of program needs.

use tacit_node::model::{Kernel, Model};
use tacit_node::settle::Rule;
use tacit_node::{Inference, SHORT_PAUSE_MS};
use tacit_protocol::GAP_PERIODS;
use tacit_recording::time::Length;

use super::ExportError;
use crate::SavedModel;
use crate::cluster::LargestClusterer;
use crate::quantise::{has_lasting_trace, parse, traces_from_bytes};
use crate::run::ModelRunner;

/// A node heeds only these bits of a rule's cooling.
const COOLING_MASK: u8 = 0x0F;

/// Names are without the export's prefix.
pub struct Parts {
    pub channels: usize,
    pub labels: usize,
    pub constants: Vec<(&'static str, usize)>,
    pub arrays: Vec<(&'static str, Vec<u8>)>,
    /// It defines `model_past` and `model_label`.
    pub code: Vec<&'static str>,
}

impl Parts {
    /// Also of a model of a number, which differs only in its rule.
    pub fn of_classifier(saved: &SavedModel) -> Result<Self, ExportError> {
        let SavedModel {
            program,
            period,
            number,
            ..
        } = saved;
        let model = parse(program).map_err(|_| ExportError::Damaged)?;
        let channels = model.channels().len();
        let classes = usize::from(model.classes());
        let by_pairs = classes == 2 || model.kernel() == Kernel::Pairs;
        let pairs = classes * (classes - 1) / 2;
        let rule = model.rule();
        let settles = rule != Rule::ON_CHANGE || number.is_some();
        let lasts = has_lasting_trace(program);

        let mut constants = vec![
            ("FEATURES", model.features()),
            ("TRACES", model.features() - channels),
            ("BY_PAIRS", by_pairs.into()),
            ("SCORES", if by_pairs { pairs } else { classes }),
            ("SETTLES", settles.into()),
            ("LASTS", lasts.into()),
            ("GAP_PERIODS", GAP_PERIODS as usize),
        ];
        let mut arrays = vec![("parameters", model.parameters().to_vec())];
        if !model.traces().is_empty() {
            arrays.push(("traces", model.traces().to_vec()));
            constants.push(("HAS_CALENDAR", has_calendar(&model).into()));
        }
        if lasts {
            let periods = SHORT_PAUSE_MS / period.as_node_ms().max(1);
            constants.push(("SHORT_PAUSE_PERIODS", periods as usize));
        }
        if settles {
            constants.push(("PATIENCE", rule.patience.into()));
            constants.push(("THRESHOLD", rule.threshold.into()));
        }
        let mut code = kernel_code(&model);
        if let Some(scale) = number {
            constants.push(("CLASSES", classes));
            constants.push(("UNITS", scale.steps.into()));
            constants.push(("REACH", scale.reach.into()));
            code.push(include_str!("c/dead_band.h"));
        } else if settles {
            constants.push(("COOLING", (rule.cooling & COOLING_MASK).into()));
            arrays.push(("vote_weights", rule.weights[..classes].to_vec()));
            code.push(include_str!("c/evidence.h"));
        }
        code.push(include_str!("c/classifier.h"));

        Ok(Self {
            channels,
            labels: classes,
            constants,
            arrays,
            code,
        })
    }

    pub fn of_clusters(program: &[u8]) -> Result<Self, ExportError> {
        let runner = ModelRunner::<LargestClusterer>::load(program, Length::ZERO)
            .map_err(|_| ExportError::Damaged)?;
        let node = runner.inference();
        let plan = node.plan();
        // Notes start with the zoom.
        let zoom = node.notes()[0];

        let mut parameters = Vec::new();
        for channel in 0..plan.channels {
            let axis = node.axis(channel.into());
            parameters.extend(axis.origin.to_le_bytes());
            parameters.extend(axis.gain.to_le_bytes());
        }
        let mut centres = 0;
        for cluster in 0..plan.clusters {
            let Some(centre) = node.exact_centre(cluster) else {
                continue;
            };
            centres += 1;
            parameters.push(cluster);
            for place in centre.places {
                parameters.extend(((place >> zoom) as i16).to_le_bytes());
            }
        }
        if centres == 0 {
            return Err(ExportError::NoCentres);
        }

        Ok(Self {
            channels: plan.channels.into(),
            labels: plan.clusters.into(),
            constants: vec![
                ("CENTRES", centres),
                ("ZOOM", zoom.into()),
                ("REACH", plan.reach().into()),
                ("LASTS", 0),
                ("GAP_PERIODS", GAP_PERIODS as usize),
            ],
            arrays: vec![("parameters", parameters)],
            code: vec![include_str!("c/centres.h")],
        })
    }
}

/// Whether it turns the clock into a time of day or a day.
fn has_calendar(model: &Model) -> bool {
    traces_from_bytes(model.traces()).any(|trace| trace.form.reads_clock())
}

/// Only the pieces that this model uses, each after those that it calls.
fn kernel_code(model: &Model) -> Vec<&'static str> {
    let weights = include_str!("c/weights.h");
    let mut code = vec![include_str!("c/verdict.h")];
    match model.kernel() {
        Kernel::Planes | Kernel::Pairs => code.extend([weights, include_str!("c/planes.h")]),
        Kernel::Squares => code.extend([weights, include_str!("c/squares.h")]),
        Kernel::Trees => code.push(include_str!("c/trees.h")),
    }
    if has_calendar(model) {
        code.push(include_str!("c/calendar.h"));
    }
    if !model.traces().is_empty() {
        code.push(include_str!("c/memory.h"));
    }
    code
}
