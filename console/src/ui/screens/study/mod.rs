//! Study: every scheme with every model, as packets against F1.

mod draw;
mod trade_offs;

use std::sync::Arc;

use color_eyre::eyre::Result;
use ratatui::text::Line;
use tacit_study::report::captions;

use super::{advice_panel, run_panels};
use crate::collector::ModelChoice;
use crate::ui::action::{Action, StudyAction};
use crate::ui::command::Command;
use crate::ui::dialogs::Page;
use crate::ui::format;
use crate::ui::jobs::{FinishedStudy, Job, Task};
use crate::ui::movement::stepped;
use crate::ui::notice::Tone;
use crate::ui::prompts::{run_settings, uploads};
use crate::ui::results::{StudyResults, StudyRow};
use crate::ui::screen::Screen;
use crate::ui::shared::Shared;
use crate::workflow::settings::RunSettings;
use crate::workflow::study::Studied;

pub enum StudyEvent {
    Asked(StudyAction),
    Studied(Result<FinishedStudy>),
    /// The models of the result that is to be uploaded.
    Stored(Result<Vec<ModelChoice>>),
}

#[derive(Default)]
pub struct Study {
    settings: RunSettings,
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
            StudyEvent::Asked(action) => self.perform(action, shared),
            StudyEvent::Studied(study) => {
                let notice = self.keep(study);
                Vec::from_iter(notice.filter(|_| shared.screen == Screen::Study))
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

    /// `None` unless it is working.
    pub fn share_done(&self) -> Option<f64> {
        self.task.as_ref().map(Task::share_done)
    }

    pub fn cancel(&mut self) {
        self.task = None;
    }

    /// Takes the place of the last results, and gives the notice to show.
    fn keep(&mut self, study: Result<FinishedStudy>) -> Option<Command> {
        *self = Self::without_results(self.settings.clone());
        match study {
            Ok(FinishedStudy { studied, kept }) => {
                self.results = Some(StudyResults::new(&studied));
                self.studied = Some(studied);
                Some(run_panels::kept_notice(&kept))
            }
            Err(error) => {
                self.failure = Some(format::error(&error));
                None
            }
        }
    }

    fn without_results(settings: RunSettings) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    fn perform(&mut self, action: StudyAction, shared: &Shared) -> Vec<Command> {
        let is_working = self.is_working();
        match (action, &mut self.results) {
            (StudyAction::Start | StudyAction::UploadSelected, _) if is_working => Vec::new(),
            (StudyAction::Start, _) => vec![self.start_study()],
            (StudyAction::OpenSettings, _) => {
                let start = |settings| Action::Study(StudyAction::StartWith(settings));
                vec![run_settings::open(
                    "Study's settings",
                    &self.settings,
                    start,
                    shared,
                )]
            }
            (StudyAction::StartWith(settings), _) => {
                *self = Self::without_results(*settings);
                vec![self.start_study()]
            }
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

    fn start_study(&mut self) -> Command {
        let job = Job::Study(Box::new(self.settings.clone()));
        Command::start_task(job, &mut self.task)
    }

    /// Without a result, it runs the study.
    fn upload_selected(&mut self) -> Vec<Command> {
        let (Some(results), Some(studied)) = (&self.results, &self.studied) else {
            return vec![self.start_study()];
        };
        let StudyRow { index, model, .. } = results.selected_row();
        let notice = format!("Training {} on all rows", model.title);
        let job = Job::StoreStudyResult {
            studied: Arc::clone(studied),
            index: *index,
        };
        vec![
            Command::Notify(Tone::Waiting, notice),
            Command::start_task(job, &mut self.task),
        ]
    }
}

fn notes_page(results: &StudyResults) -> Command {
    let selected = &results.selected_row().model;
    let mut paragraphs = vec![Line::raw(results.summary.clone())];
    paragraphs.extend(advice_panel::paragraphs(&results.advice, Some(selected)));
    paragraphs.push(Line::raw(captions::PAPER));
    Command::open(Page::new("Study", paragraphs))
}
