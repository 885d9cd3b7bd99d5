//! Study: every scheme with every model, as packets against F1.

mod draw;
mod trade_offs;

use std::sync::Arc;

use color_eyre::eyre::Result;
use ratatui::text::Line;
use tacit_study::report::captions;

use super::advice_panel;
use crate::collector::ModelChoice;
use crate::ui::action::StudyAction;
use crate::ui::command::Command;
use crate::ui::dialogs::Page;
use crate::ui::format;
use crate::ui::jobs::{Job, Task};
use crate::ui::movement::stepped;
use crate::ui::notice::Tone;
use crate::ui::prompts::uploads;
use crate::ui::results::{StudyResults, StudyRow};
use crate::ui::shared::Shared;
use crate::workflow::study::Studied;

pub enum StudyEvent {
    Asked(StudyAction),
    Studied(Result<Arc<Studied>>),
    /// The models of the result that is to be uploaded.
    Stored(Result<Vec<ModelChoice>>),
}

#[derive(Default)]
pub struct Study {
    /// The study, or the training of a result on all rows.
    task: Option<Task>,
    pub results: Option<StudyResults>,
    /// What the results were made from, to store any of them.
    studied: Option<Arc<Studied>>,
    /// Why the last study gave nothing.
    failure: Option<String>,
}

impl Study {
    pub fn handle(&mut self, event: StudyEvent, shared: &Shared) -> Vec<Command> {
        match event {
            StudyEvent::Asked(action) => self.perform(action),
            StudyEvent::Studied(studied) => {
                *self = Self::finished(studied);
                Vec::new()
            }
            StudyEvent::Stored(models) => {
                self.task = None;
                match models {
                    Ok(models) => vec![uploads::upload_each(models, shared)],
                    Err(error) => vec![Command::report(&error)],
                }
            }
        }
    }

    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    /// While it is working.
    pub fn share_done(&self) -> Option<f64> {
        self.task.as_ref().map(Task::share_done)
    }

    pub fn cancel(&mut self) {
        self.task = None;
    }

    fn finished(studied: Result<Arc<Studied>>) -> Self {
        match studied {
            Ok(studied) => Self {
                results: Some(StudyResults::new(&studied)),
                studied: Some(studied),
                ..Self::default()
            },
            Err(error) => Self {
                failure: Some(format::error(&error)),
                ..Self::default()
            },
        }
    }

    fn perform(&mut self, action: StudyAction) -> Vec<Command> {
        let is_working = self.is_working();
        match (action, &mut self.results) {
            (StudyAction::Start | StudyAction::UploadSelected, _) if is_working => Vec::new(),
            (StudyAction::Start, _) => vec![self.start(Job::Study)],
            (StudyAction::UploadSelected, _) => self.upload_selected(),
            (_, None) => Vec::new(),
            (StudyAction::SelectResult(rows), Some(results)) => {
                results.selected = stepped(results.selected, rows, results.rows.len());
                Vec::new()
            }
            (StudyAction::SelectTradeOff(direction), Some(results)) => {
                let count = results.best_trade_offs().count();
                results.selected = stepped(results.selected, direction.step(), count);
                Vec::new()
            }
            (StudyAction::OpenNotes, Some(results)) => vec![notes_page(results)],
        }
    }

    fn start(&mut self, job: Job) -> Command {
        let task = self.task.insert(Task::default());
        Command::RunTask(job, task.progress())
    }

    /// Without a result, it runs the study.
    fn upload_selected(&mut self) -> Vec<Command> {
        let (Some(results), Some(studied)) = (&self.results, &self.studied) else {
            return vec![self.start(Job::Study)];
        };
        let StudyRow { index, model } = results.selected_row();
        let notice = format!("Training {} on all rows", model.title);
        let job = Job::StoreStudyResult {
            studied: Arc::clone(studied),
            index: *index,
        };
        vec![Command::Notify(Tone::Waiting, notice), self.start(job)]
    }
}

fn notes_page(results: &StudyResults) -> Command {
    let selected = &results.selected_row().model;
    let mut paragraphs = vec![Line::raw(results.summary.clone())];
    paragraphs.extend(advice_panel::paragraphs(&results.advice, Some(selected)));
    paragraphs.push(Line::raw(captions::PAPER));
    Command::open(Page::new("Study", paragraphs))
}
