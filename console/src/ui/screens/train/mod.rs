//! Train: every model side by side for each node or zone, and the one to upload.

mod draw;
mod errors;

use std::collections::HashMap;
use std::sync::Arc;

use color_eyre::eyre::Result;
use tacit_lab::NodeNumber;
use tacit_learn::Scheme;

use super::{advice_panel, run_panels};
use crate::collector::{ModelChoice, Request, UploadOrder};
use crate::ui::action::{Action, TrainAction};
use crate::ui::command::Command;
use crate::ui::dialogs::Page;
use crate::ui::format;
use crate::ui::jobs::{FinishedTraining, Job, ModelToStore, Task};
use crate::ui::message::Purpose;
use crate::ui::movement::stepped;
use crate::ui::prompts::{run_settings, uploads};
use crate::ui::results::NodeResults;
use crate::ui::screen::Screen;
use crate::ui::shared::Shared;
use crate::workflow::runs::Kept;
use crate::workflow::settings::RunSettings;
use crate::workflow::train::Trained;

pub enum TrainEvent {
    Asked(TrainAction),
    Trained(Result<FinishedTraining>),
    /// The collector knows what a plain upload should now send.
    Noted,
}

#[derive(Default)]
pub struct Train {
    /// What every node runs by itself. `None` lets a zone of several choose.
    scheme: Option<Scheme>,
    settings: RunSettings,
    task: Option<Task>,
    uploads_when_done: bool,
    /// By the nodes' numbers, which outlast their names.
    pub results: HashMap<NodeNumber, NodeResults>,
    /// What the results were made from, to store any of them.
    trained: Option<Arc<Trained>>,
    kept: Kept,
    /// Why the last training gave nothing.
    failure: Option<String>,
}

impl Train {
    pub fn handle(&mut self, event: TrainEvent, shared: &Shared) -> Vec<Command> {
        match event {
            TrainEvent::Asked(action) => self.perform(action, shared),
            TrainEvent::Trained(training) => {
                self.keep(training);
                Vec::from_iter(self.follow_training(shared))
            }
            TrainEvent::Noted if shared.screen == Screen::Train => {
                vec![run_panels::kept_notice(&self.kept)]
            }
            TrainEvent::Noted => vec![Command::confirm(
                "Training is done. `F3` shows the models, and `u` uploads them.",
            )],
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

    fn perform(&mut self, action: TrainAction, shared: &Shared) -> Vec<Command> {
        match action {
            TrainAction::Start => self.start(),
            TrainAction::StartOtherScheme => {
                self.cancel();
                self.scheme = self.other_scheme();
                self.start()
            }
            TrainAction::OpenSettings => {
                let start = |settings| Action::Train(TrainAction::StartWith(settings));
                vec![run_settings::open(
                    "Train's settings",
                    &self.settings,
                    start,
                    shared,
                )]
            }
            TrainAction::StartWith(settings) => {
                // The old results would stand under the new settings if this were cancelled.
                *self = Self {
                    scheme: self.scheme,
                    settings: *settings,
                    ..Self::default()
                };
                self.start()
            }
            TrainAction::SelectModel(rows) => {
                self.select_model(rows, shared);
                Vec::new()
            }
            TrainAction::UploadSelected => self.upload_selected(shared),
            TrainAction::UploadRecommended => vec![self.upload_recommended(shared)],
            TrainAction::OpenNotes => Vec::from_iter(self.selected_results(shared).map(notes_page)),
        }
    }

    /// Each node's own models if a zone has chosen for it, then the paper's rule, and then back.
    fn other_scheme(&self) -> Option<Scheme> {
        let has_zone_chosen = self.results.values().any(|results| results.zone.is_some());
        match self.scheme {
            None if has_zone_chosen => Some(Scheme::Settled),
            None | Some(Scheme::Settled) => Some(Scheme::OnChange),
            Some(_) => None,
        }
    }

    fn start(&mut self) -> Vec<Command> {
        let mut commands = vec![Command::show(Screen::Train)];
        if !self.is_working() {
            let job = Job::Train {
                scheme: self.scheme,
                settings: Box::new(self.settings.clone()),
            };
            commands.push(Command::start_task(job, &mut self.task));
            self.uploads_when_done = false;
        }
        commands
    }

    fn keep(&mut self, training: Result<FinishedTraining>) {
        self.task = None;
        match training {
            Ok(FinishedTraining {
                trained,
                results,
                kept,
            }) => {
                self.kept = kept;
                self.results = results;
                self.trained = Some(trained);
                self.failure = None;
            }
            Err(error) => {
                self.results.clear();
                self.trained = None;
                self.kept = None;
                self.failure = Some(format::error(&error));
            }
        }
    }

    fn follow_training(&self, shared: &Shared) -> Option<Command> {
        let models = self.recommended_models(shared);
        if models.is_empty() {
            match shared.screen {
                Screen::Train => self
                    .kept
                    .is_some()
                    .then(|| run_panels::kept_notice(&self.kept)),
                _ => Some(Command::refuse("Training gave no model. `F3` says why.")),
            }
        } else if self.uploads_when_done {
            Some(uploads::upload_each(models, shared))
        } else {
            let request = Request::SetTrained(models);
            Some(Command::ask_for(Purpose::NoteTrained, request))
        }
    }

    /// Of the last training, under the names that the nodes have now.
    fn recommended_models(&self, shared: &Shared) -> Vec<ModelChoice> {
        let models = shared.snapshot.nodes.iter().filter_map(|node| {
            let results = self.results.get(&node.entry.number)?;
            Some(ModelChoice {
                node: node.entry.name.clone(),
                model: results.stored.clone()?,
            })
        });
        models.collect()
    }

    /// The selected node's, unless they are about to be replaced.
    fn selected_results(&self, shared: &Shared) -> Option<&NodeResults> {
        if self.is_working() {
            return None;
        }
        self.results.get(&shared.selected_node()?.entry.number)
    }

    fn select_model(&mut self, rows: isize, shared: &Shared) {
        if let Some(node) = shared.selected_node()
            && let Some(results) = self.results.get_mut(&node.entry.number)
        {
            results.selected = stepped(results.selected, rows, results.models.len());
        }
    }

    /// During training, it waits for the new models.
    fn upload_recommended(&mut self, shared: &Shared) -> Command {
        if self.is_working() {
            self.uploads_when_done = true;
            return Command::say(
                "The recommended models will be uploaded as soon as they are trained.",
            );
        }
        let models = self.recommended_models(shared);
        let mut nodes = shared.snapshot.nodes.iter();
        if !models.is_empty() {
            uploads::upload_each(models, shared)
        } else if nodes.any(|node| node.entry.trained.is_some()) {
            // They were trained by a command, or before this screen opened.
            uploads::upload_and_watch(UploadOrder::Trained { nodes: Vec::new() }, shared)
        } else {
            Command::refuse("There is no trained model yet. `t` trains.")
        }
    }

    fn upload_selected(&self, shared: &Shared) -> Vec<Command> {
        if let Some(node) = shared.selected_node()
            && let Some(results) = self.selected_results(shared)
            && results.selected_model().is_some()
            && let Some(trained) = &self.trained
        {
            if results.zone.is_some() {
                return uploads::store(Job::StoreZoneCandidate {
                    trained: Arc::clone(trained),
                    zone_index: results.index,
                    candidate_index: results.selected,
                });
            }
            let model = ModelToStore::Candidate {
                trained: Arc::clone(trained),
                node_index: results.index,
                candidate_index: results.selected,
            };
            uploads::store_and_upload(node.entry.name.clone(), model)
        } else {
            vec![Command::refuse("No model is selected. `t` trains.")]
        }
    }
}

fn notes_page(results: &NodeResults) -> Command {
    let paragraphs = advice_panel::paragraphs(&results.advice, results.selected_model());
    Command::open(Page::new("Recommendation", paragraphs))
}
