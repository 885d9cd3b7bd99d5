//! What the sink believed of a zone during a deployment, above the truth.

use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_protocol::Label;
use tacit_recording::{LabelNumber, Timeline};

use super::canvas::{GREEN, INK, ORANGE};
use super::strips::{Strip, StripFigure};
use crate::deployment::{Deployment, ZoneOutcome};
use crate::report::files::ReportError;

pub(crate) fn zone_history_svg(
    deployment: &Deployment,
    zone: &ZoneOutcome,
) -> Result<String, ReportError> {
    let mut strips = belief_and_truth(deployment, zone);
    if zone.record.stale_s > 0.0 {
        let is_stale =
            (zone.belief).map(deployment.span.clone(), |belief| *belief == Belief::Stale);
        strips.push(warning_strip("stale", deployment, &is_stale));
    }
    if zone.degraded_s > 0.0 {
        strips.push(warning_strip("degraded", deployment, &zone.is_degraded));
    }

    let figure = StripFigure {
        strips,
        span: deployment.span.clone(),
        time_zone: &deployment.time_zone,
        is_simulated: deployment.simulated,
    };
    figure.svg()
}

fn belief_and_truth(deployment: &Deployment, zone: &ZoneOutcome) -> Vec<Strip> {
    let beliefs = zone.belief.stretches(deployment.span.clone());
    let beliefs = beliefs.filter_map(|(stretch, belief)| Some((stretch, belief.class()?)));
    let truth = zone.truth.stretches(deployment.span.clone());
    let truth = truth.filter_map(|(stretch, mark)| Some((stretch, mark.truth()?)));

    if zone.record.is_of_numbers {
        let number = |(stretch, text)| Some((stretch, LabelNumber::value_of(text)?));
        let name = "the sink's belief, over the truth in grey";
        return vec![Strip::of_numbers(
            name,
            GREEN,
            beliefs.filter_map(number),
            truth.filter_map(number),
        )];
    }
    let label = |(stretch, class)| Some((stretch, class_label(&zone.classes, class)?));
    vec![
        Strip::of_classes(
            "the sink's belief",
            GREEN,
            &zone.classes,
            beliefs.filter_map(label),
        ),
        Strip::of_classes("truth", INK, &zone.classes, truth.filter_map(label)),
    ]
}

fn warning_strip(name: &str, deployment: &Deployment, holds: &Timeline<bool>) -> Strip {
    let classes = ["no".to_owned(), "yes".to_owned()];
    let stretches = holds.pieces(deployment.span.clone()).map(|piece| {
        let label = Label(u8::from(*holds.at(piece.start)));
        (piece, label)
    });
    Strip::of_classes(name, ORANGE, &classes, stretches)
}
