//! What the sink believed of a zone during a deployment, above the truth.

use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_protocol::Label;

use super::canvas::{GREEN, INK, ORANGE};
use super::strips::{Strip, StripFigure};
use crate::deployment::{Deployment, ZoneOutcome};
use crate::report::files::ReportError;

pub(crate) fn zone_history_svg(
    deployment: &Deployment,
    zone: &ZoneOutcome,
) -> Result<String, ReportError> {
    let label_of = |class| class_label(&zone.classes, class);
    let beliefs = zone
        .belief
        .stretches(deployment.span.clone())
        .filter_map(|(stretch, belief)| Some((stretch, label_of(belief.class()?)?)));
    let truth = zone
        .truth
        .stretches(deployment.span.clone())
        .filter_map(|(stretch, mark)| Some((stretch, label_of(mark.truth()?)?)));

    let mut strips = vec![
        Strip::of_classes("the sink's belief", GREEN, &zone.classes, beliefs),
        Strip::of_classes("truth", INK, &zone.classes, truth),
    ];
    if zone.record.stale_s > 0.0 {
        strips.push(staleness_strip(deployment, zone));
    }

    let figure = StripFigure {
        strips,
        span: deployment.span.clone(),
        time_zone: &deployment.time_zone,
        is_simulated: deployment.simulated,
    };
    figure.svg()
}

fn staleness_strip(deployment: &Deployment, zone: &ZoneOutcome) -> Strip {
    const NO: Label = Label(0);
    const YES: Label = Label(1);
    let classes = ["no".to_owned(), "yes".to_owned()];

    let stretches = zone.belief.pieces(deployment.span.clone()).map(|piece| {
        match zone.belief.at(piece.start) {
            Belief::Stale => (piece, YES),
            _ => (piece, NO),
        }
    });
    Strip::of_classes("stale", ORANGE, &classes, stretches)
}
