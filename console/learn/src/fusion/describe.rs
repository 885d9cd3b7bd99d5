//! What was chosen for a fused model, in words.

use tacit_recording::time::Length;

use super::ZoneModel;
use crate::quantise::parse;

/// When its nodes speak, and when its label follows. `None` for a model at the sink.
pub fn describe(model: &ZoneModel) -> Option<String> {
    let part = parse(&model.members.first()?.program.program).ok()?;
    let patience = i64::from(part.rule().patience) * model.period;
    let speaks = match patience {
        Length::ZERO => "as soon as its part has moved enough to matter".to_owned(),
        _ => format!("once its part has stayed moved for {patience}"),
    };
    if let Some(scale) = model.number {
        let [lowest, highest] = scale.ends();
        return Some(format!(
            "A node speaks {speaks}, and the parts add up to a number from {lowest} to {highest}."
        ));
    }
    let follows = match model.hold {
        Length::ZERO => "at once".to_owned(),
        hold => format!("after {hold}"),
    };
    Some(format!(
        "A node speaks {speaks}, and the zone's label follows the sum {follows}."
    ))
}
