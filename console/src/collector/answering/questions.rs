//! Keeping questions, and making labels of their answers.

use color_eyre::eyre::{OptionExt, Result, ensure};
use tacit_lab::{Action, LabelEvent, Question, Zone};
use tacit_recording::Origin;
use tacit_recording::time::{LabTime, Length};

use crate::collector::{Collector, Done, LabelEdit};

impl Collector {
    /// Of a screen and a command that drew at the same time, the first wins.
    pub(super) fn add_questions(&mut self, drawn: &[Question]) -> Result<Done> {
        let last = self.lab.questions()?.last().map(|known| known.number);
        if drawn.first().map(|first| first.number) <= last {
            return Ok(Done::AddedQuestions(0));
        }
        self.lab.add_questions(drawn)?;
        Ok(Done::AddedQuestions(drawn.len()))
    }

    pub(super) fn take_answer(
        &mut self,
        number: u32,
        answer: Option<&str>,
        by: String,
        now: LabTime,
    ) -> Result<Done> {
        let mut questions = self.lab.questions()?.into_iter();
        let question = questions
            .find(|question| question.number == number)
            .ok_or_eyre(format!(
                "there is no question {number}. `tacit questions` lists them"
            ))?;
        let zone = self.lab.config.zone(&question.zone)?;
        let (action, class) = match answer {
            Some(answer) => (Action::Label, label_meant(zone, answer)?),
            None => (Action::Skip, String::new()),
        };
        let events = vec![LabelEvent {
            end: Some(question.end),
            class,
            origin: Origin::Answer,
            by,
            ..LabelEvent::new(action, &zone.name, question.start)
        }];
        self.labeller.record(&self.lab, now, events.clone())?;
        Ok(Done::Labelled(LabelEdit {
            events,
            backdated: Length::ZERO,
            time_zone: self.lab.config.time_zone.clone(),
        }))
    }

    pub(super) fn undo_answer(&mut self, now: LabTime) -> Result<Done> {
        let last = self.labeller.labels().undoable();
        ensure!(
            last.is_some_and(|event| event.origin == Origin::Answer),
            "your last edit of the labels was no answer. A question can be answered again"
        );
        self.labeller.undo(&self.lab, now)
    }
}

/// A zone of two classes is asked whether it had the second.
fn label_meant(zone: &Zone, answer: &str) -> Result<String> {
    let label = zone.label(answer);
    match (&zone.classes[..], answer.to_lowercase().as_str()) {
        ([_, second], "yes" | "y") if label.is_err() => Ok(second.clone()),
        ([first, _], "no" | "n") if label.is_err() => Ok(first.clone()),
        _ => Ok(label?),
    }
}
