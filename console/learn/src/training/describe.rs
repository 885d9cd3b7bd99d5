//! What was chosen for a program, in words.

use itertools::Itertools;
use tacit_node::settle::{FULL_VOTE, Form, Rule, Trace};
use tacit_recording::text::list;
use tacit_recording::time::Length;

use crate::quantise::{parse, traces_from_bytes};
use crate::{NumberScale, SavedModel};

/// What a model remembers, and how long it waits. `None` if it does neither.
pub fn describe(saved_model: &SavedModel) -> Option<String> {
    let model = parse(&saved_model.program).ok()?;
    let mut sentences = Vec::new();

    let traces: Vec<_> = traces_from_bytes(model.traces()).collect();
    let recent = traces
        .iter()
        .filter_map(|&trace| describe_recent_trace(trace, saved_model));
    let remembered: Vec<_> = recent
        .chain(describe_lasting_traces(&traces, saved_model))
        .collect();
    if !remembered.is_empty() {
        sentences.push(format!("Remembers {}.", remembered.join(", ")));
    }
    sentences.extend(describe_clock(&traces).map(str::to_owned));

    let rule = model.rule();
    if let Some(scale) = saved_model.number {
        sentences.push(describe_number(scale, &rule, saved_model.period));
    } else if rule.patience > 0 {
        sentences.push(describe_rule(&rule, saved_model.period));
    }

    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn describe_recent_trace(trace: Trace, saved_model: &SavedModel) -> Option<String> {
    let input = saved_model.inputs.get(usize::from(trace.source))?;
    let name = &input.name;
    let span = span(trace, saved_model);
    Some(match trace.form {
        Form::Level => format!("the average of {name} over {span}"),
        Form::Trend => format!("the trend of {name} over {span}"),
        Form::Share => {
            let pivot = input.encoding.value(trace.pivot);
            format!("how often {name} was above {pivot} in {span}")
        }
        Form::Jitter => format!("how much {name} varied over {span}"),
        _ => return None,
    })
}

/// All in one phrase, since there may be dozens.
fn describe_lasting_traces(traces: &[Trace], saved_model: &SavedModel) -> Option<String> {
    let lasting = traces.iter().filter(|trace| trace.form.is_lasting());
    let sources = lasting
        .clone()
        .map(|trace| usize::from(trace.source))
        .sorted()
        .dedup();
    let inputs = sources.filter_map(|source| saved_model.inputs.get(source));
    let names: Vec<_> = inputs.map(|input| input.name.clone()).collect();

    let spans = match lasting
        .map(|&trace| span(trace, saved_model))
        .minmax()
        .into_option()?
    {
        (shortest, longest) if shortest == longest => shortest.to_string(),
        (shortest, longest) => format!("{shortest} to {longest}"),
    };
    Some(format!("the trends of {} over {spans}", list(&names)))
}

fn describe_clock(traces: &[Trace]) -> Option<&'static str> {
    if traces.iter().any(|trace| trace.form == Form::DayOfWeek) {
        return Some("Reads the time of day and the day of the week.");
    }
    let reads_clock = traces.iter().any(|trace| trace.form.reads_clock());
    reads_clock.then_some("Reads the time of day.")
}

fn span(trace: Trace, saved_model: &SavedModel) -> Length {
    (1_i64 << trace.rate) * saved_model.period
}

fn describe_number(scale: NumberScale, rule: &Rule, period: Length) -> String {
    let [lowest, highest] = scale.ends();
    let decimals = (1 - scale.exponent).max(0) as usize;
    let band = scale.distance(rule.threshold).max(scale.step() / 10.0);
    let wait = match rule.patience {
        0 => String::new(),
        patience => format!(" for {}", i64::from(patience) * period),
    };
    format!(
        "Gives {lowest} to {highest}, and reports once that has been more than {band:.decimals$} \
         from its last report{wait}."
    )
}

fn describe_rule(rule: &Rule, period: Length) -> String {
    let longest_wait = i64::from(rule.patience) * period;
    if rule.weights == Rule::ON_CHANGE.weights {
        return format!("Reports a change once it has lasted {longest_wait}.");
    }

    let full_votes_needed = rule.threshold.div_ceil(FULL_VOTE as u16);
    // The first vote comes with the change itself.
    let samples_waited = full_votes_needed.saturating_sub(1).min(rule.patience);
    let clear = match samples_waited {
        0 => "at once".into(),
        _ => format!("after {}", i64::from(samples_waited) * period),
    };

    format!("Reports a clear change {clear}, and a doubtful one within {longest_wait}.")
}
