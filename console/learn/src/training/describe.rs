//! What was chosen for a program, in words.

use tacit_node::settle::{FULL_VOTE, Form, Trace};

use super::samples::from_bytes;
use crate::SavedModel;
use crate::quantise::parse;

/// What a `settled` model remembers, and how long it waits. `None` for any other program.
pub fn describe(saved_model: &SavedModel) -> Option<String> {
    let model = parse(&saved_model.program).ok()?;
    let time = |samples: i64| (samples * saved_model.period).to_string();
    let remembered = |trace: Trace| {
        let input = saved_model.inputs.get(usize::from(trace.source))?;
        let (name, span) = (&input.name, time(1 << trace.rate));
        Some(match trace.form {
            Form::Level => format!("the average of {name} over {span}"),
            Form::Trend => format!("the trend of {name} over {span}"),
            Form::Share => {
                format!(
                    "how often {name} was above {} in {span}",
                    input.encoding.value(trace.pivot)
                )
            }
            Form::Jitter => format!("how much {name} varied over {span}"),
        })
    };
    let traces: Vec<_> = from_bytes(model.traces()).filter_map(remembered).collect();
    let (rule, mut sentences) = (model.rule(), Vec::new());
    if !traces.is_empty() {
        sentences.push(format!("Remembers {}.", traces.join(", ")));
    }
    if rule.patience > 0 {
        let clear = match rule
            .threshold
            .div_ceil(FULL_VOTE as u16)
            .min(rule.patience.saturating_add(1))
        {
            ..=1 => "at once".into(),
            samples => format!("after {}", time(i64::from(samples) - 1)),
        };
        sentences.push(format!(
            "Reports a clear change {clear}, and a doubtful one within {}.",
            time(rule.patience.into())
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
