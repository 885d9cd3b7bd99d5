//! What was chosen for a program, in words.

use tacit_node::settle::{FULL_VOTE, Form, Rule, Trace};
use tacit_recording::time::Length;

use crate::SavedModel;
use crate::quantise::{parse, traces_from_bytes};

/// What a `settled` model remembers, and how long it waits. `None` for any other program.
pub fn describe(saved_model: &SavedModel) -> Option<String> {
    let model = parse(&saved_model.program).ok()?;
    let mut sentences = Vec::new();

    let traces: Vec<_> = traces_from_bytes(model.traces())
        .filter_map(|trace| describe_trace(trace, saved_model))
        .collect();
    if !traces.is_empty() {
        sentences.push(format!("Remembers {}.", traces.join(", ")));
    }

    let rule = model.rule();
    if rule.patience > 0 {
        sentences.push(describe_rule(&rule, saved_model.period));
    }

    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn describe_trace(trace: Trace, saved_model: &SavedModel) -> Option<String> {
    let input = saved_model.inputs.get(usize::from(trace.source))?;
    let name = &input.name;
    let span = (1_i64 << trace.rate) * saved_model.period;
    Some(match trace.form {
        Form::Level => format!("the average of {name} over {span}"),
        Form::Trend => format!("the trend of {name} over {span}"),
        Form::Share => {
            let pivot = input.encoding.value(trace.pivot);
            format!("how often {name} was above {pivot} in {span}")
        }
        Form::Jitter => format!("how much {name} varied over {span}"),
    })
}

fn describe_rule(rule: &Rule, period: Length) -> String {
    let full_votes_needed = rule.threshold.div_ceil(FULL_VOTE as u16);
    // The first vote comes with the change itself.
    let samples_waited = full_votes_needed.saturating_sub(1).min(rule.patience);
    let clear = match samples_waited {
        0 => "at once".into(),
        _ => format!("after {}", i64::from(samples_waited) * period),
    };
    let doubtful = i64::from(rule.patience) * period;
    format!("Reports a clear change {clear}, and a doubtful one within {doubtful}.")
}
