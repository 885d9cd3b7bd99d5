//! A lab's questions and what their answers show, as text and as JSON.

use color_eyre::eyre::Result;
use serde_json::{Value, json};
use tacit_lab::{Lab, Question, Response, Zone, names};
use tacit_recording::time::LabTime;

use crate::cli::output::table::{Table, left, right};
use crate::cli::output::{self, Format};
use crate::workflow::questions::{self, Standing};

/// The open questions, or with `wants_all` every one.
pub fn print(lab: &Lab, now: LabTime, wants_all: bool, format: Format) -> Result<()> {
    let listed = read(lab, now, wants_all)?;
    let standings = questions::standings(lab, now)?;
    if format.json {
        let listed = Value::from_iter(listed.iter().map(|listed| listed.to_json(lab)));
        let zones = Value::from_iter(standings.iter().map(|zone| standing_json(zone, lab)));
        return output::print_json(&json!({ "questions": listed, "zones": zones }));
    }

    if !listed.is_empty() {
        print_table(&listed);
        print_line!();
    }
    let is_open = |listed: &&Listed| listed.response == Response::Open;
    match listed.iter().find(is_open).map(|open| open.question.number) {
        Some(number) => print_line!(
            "Use `tacit questions answer {number} ANSWER`, or `tacit questions skip {number}`."
        ),
        None => print_line!("{}", questions::why_none_is_open(lab, now)?),
    }
    for standing in &standings {
        if let Some(estimate) = standing.outcome.estimate_sentence() {
            print_line!("{estimate}");
        }
        if let Some(warning) = standing.warning(now, &lab.config.time_zone) {
            print_line!(
                "{warning} Run `tacit questions more`, answer them, and then `tacit retrain`."
            );
        }
    }
    Ok(())
}

fn read(lab: &Lab, now: LabTime, wants_all: bool) -> Result<Vec<Listed<'_>>> {
    let mut listed = Vec::new();
    for (question, response) in questions::list(lab, now)? {
        if wants_all || response == Response::Open {
            let zone = lab.config.zone(&question.zone)?;
            listed.push(Listed {
                text: questions::sentence(&question, zone, now, &lab.config.time_zone),
                question,
                response,
                zone,
            });
        }
    }
    Ok(listed)
}

fn print_table(questions: &[Listed]) {
    let mut table = Table::new([right("number"), left("question"), left("answer")]);
    for listed in questions {
        table.add_row([
            listed.question.number.to_string(),
            listed.text.clone(),
            listed.answer_cell(),
        ]);
    }
    table.print();
}

struct Listed<'a> {
    question: Question,
    response: Response,
    zone: &'a Zone,
    text: String,
}

impl Listed<'_> {
    /// What may be answered, or else what was.
    fn answer_cell(&self) -> String {
        match (&self.response, &self.zone.number) {
            (Response::Answered(answer), _) => {
                let believed = &self.question.believed;
                let drawn = names::of_variant(self.question.drawn);
                format!("{answer}; the sink said {believed} ({drawn})")
            }
            (Response::Open, Some(scale)) => scale.to_string(),
            (Response::Open, None) if questions::meaning_of_yes(self.zone).is_some() => {
                "yes or no".to_owned()
            }
            (Response::Open, None) => self.zone.classes.join(", "),
            _ => self.state().to_owned(),
        }
    }

    fn state(&self) -> &'static str {
        match self.response {
            Response::Open => "open",
            Response::Answered(_) => "answered",
            Response::Skipped => "skipped",
            Response::Lapsed => "lapsed",
        }
    }

    fn to_json(&self, lab: &Lab) -> Value {
        let question = &self.question;
        let mut fields = json!({
            "number": question.number,
            "zone": self.zone.name,
            "time": question.start.rfc3339(&lab.config.time_zone).to_string(),
            "text": self.text,
            "classes": self.zone.classes,
            "state": self.state(),
        });
        if let Response::Answered(answer) = &self.response {
            fields["answer"] = json!(answer);
            fields["believed"] = json!(question.believed);
            fields["drawn"] = json!(question.drawn);
        }
        fields
    }
}

fn standing_json(standing: &Standing, lab: &Lab) -> Value {
    let failing_since = standing
        .failing_since
        .map(|time| time.rfc3339(&lab.config.time_zone).to_string());
    json!({
        "name": standing.outcome.name,
        "estimate": standing.outcome.estimate,
        "failing_since": failing_since,
    })
}
