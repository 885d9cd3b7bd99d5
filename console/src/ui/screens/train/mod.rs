//! Train: every model side by side for each node, and the one to upload.

mod draw;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use color_eyre::eyre::Result;
pub use draw::draw;
use ratatui::text::Line;
use tacit_lab::{Lab, NodeNumber};
use tacit_learn::Scheme;
use tacit_study::{Candidate, NodeTraining};

use super::Screen;
use super::results::Figures;
use crate::collector::{ModelChoice, Request};
use crate::ui::app::{App, Tone};
use crate::ui::dialog::Dialog;
use crate::ui::jobs::{Gauge, Task};
use crate::ui::node_list::stepped;
use crate::ui::widgets::text;
use crate::workflow::source::Selection;
use crate::workflow::{self, Experiment};

#[derive(Default)]
pub struct Train {
    pub task: Option<Task>,
    pub uploads_when_done: bool,
    /// By the nodes' numbers, which outlast their names.
    pub results: HashMap<NodeNumber, NodeResults>,
    /// Why the last training gave nothing.
    failure: Option<String>,
    /// The paper's rule, in place of `settled`.
    is_on_change: bool,
    provenance: Option<Arc<workflow::train::Trained>>,
}

#[derive(Default)]
pub struct NodeResults {
    pub classes: Vec<String>,
    pub rows: usize,
    pub figures: Vec<Figures>,
    pub selected: usize,
    pub sentence: String,
    pub notes: Vec<String>,
    pub candidates: Vec<Candidate>,
    /// The id of the recommended model, which is stored already.
    pub stored: Option<String>,
}

impl NodeResults {
    fn new(node: NodeTraining, stored: Option<String>) -> Self {
        let most = node
            .candidates
            .iter()
            .map(|candidate| candidate.channels.len())
            .max();
        let figures = node
            .candidates
            .iter()
            .enumerate()
            .map(|(position, candidate)| Figures {
                title: candidate.model.to_string(),
                scheme: candidate.scheme,
                reads: match candidate.channels.len() {
                    count @ 2.. if Some(count) == most => format!("all {count}"),
                    _ => candidate.channels.join(", "),
                },
                behaviour: candidate.behaviour.clone(),
                score: candidate.score.clone(),
                cost: candidate.cost.clone(),
                is_recommended: node.recommended == Some(position),
                is_best_trade_off: false,
            });
        let figures = figures.collect();
        let NodeTraining {
            classes,
            rows,
            sentence,
            notes,
            candidates,
            recommended,
            ..
        } = node;
        Self {
            classes,
            rows,
            figures,
            selected: recommended.unwrap_or(0),
            sentence,
            notes,
            candidates,
            stored,
        }
    }
}

type Trained = (
    HashMap<NodeNumber, NodeResults>,
    Arc<workflow::train::Trained>,
);

fn train(folder: &Path, scheme: Scheme, gauge: &Gauge) -> Result<Trained> {
    let lab = Lab::open(folder)?;
    let (mut experiment, _) = Experiment::of_lab(lab.clone(), &Selection::default())?;
    experiment.options.schemes = vec![scheme];
    let trained = workflow::train::run(&experiment, &|progress| gauge.watch(progress))?;
    let mut results = HashMap::new();
    for node in &trained.training.nodes {
        let stored = trained
            .stored
            .iter()
            .find(|choice| choice.node == node.name);
        results.insert(
            lab.roster.node(&node.name)?.number,
            NodeResults::new(node.clone(), stored.map(|choice| choice.model.clone())),
        );
    }
    Ok((results, Arc::new(trained)))
}

impl App {
    pub fn start_training(&mut self) {
        self.screen = Screen::Train;
        if self.train.task.is_some() {
            return;
        }
        let folder = self.lab.folder().to_owned();
        let scheme = if self.train.is_on_change {
            Scheme::OnChange
        } else {
            Scheme::Settled
        };
        let task = self.jobs.start(
            move |gauge| train(&folder, scheme, gauge),
            Self::take_training,
        );
        (self.train.task, self.train.uploads_when_done) = (Some(task), false);
    }

    pub fn train_other_scheme(&mut self) {
        (self.train.task, self.train.is_on_change) = (None, !self.train.is_on_change);
        self.start_training();
    }

    fn take_training(&mut self, trained: Result<Trained>) {
        self.train.task = None;
        self.train.failure = trained.as_ref().err().map(text::failure);
        (self.train.results, self.train.provenance) =
            trained.map(|it| (it.0, Some(it.1))).unwrap_or_default();
        let Some(models) = self.recommended_models() else {
            if self.screen != Screen::Train {
                self.say(Tone::Refused, "Training gave no model. `F3` says why.");
            }
            return;
        };
        if self.train.uploads_when_done {
            return self.upload_each(models);
        }
        self.ask_then(Request::SetTrained(models), |app, is_done| {
            if is_done && app.screen == Screen::Train {
                app.notice = None;
            } else if is_done {
                app.say(
                    Tone::Confirmed,
                    "Training is done. `F3` shows the models, and `u` uploads them.",
                );
            }
        });
    }

    /// Of the last training: each node's name and model, unless no node has one.
    pub fn recommended_models(&self) -> Option<Vec<ModelChoice>> {
        let models = self.snapshot.nodes.iter().filter_map(|node| {
            Some(ModelChoice {
                node: node.entry.name.clone(),
                model: self.train.results.get(&node.entry.number)?.stored.clone()?,
            })
        });
        Some(models.collect::<Vec<_>>()).filter(|models| !models.is_empty())
    }

    fn node_results(&self) -> Option<&NodeResults> {
        self.train
            .results
            .get(&self.node()?.entry.number)
            .filter(|_| self.train.task.is_none())
    }

    pub fn step_candidate(&mut self, steps: isize) {
        let number = self.node().map(|node| node.entry.number);
        if let Some(results) = number.and_then(|number| self.train.results.get_mut(&number)) {
            results.selected = stepped(results.selected, steps, results.figures.len());
        }
    }

    pub fn upload_candidate(&mut self) {
        let candidate = self
            .node_results()
            .and_then(|results| results.candidates.get(results.selected).cloned());
        let (Some(candidate), Some(node), Some(provenance)) =
            (candidate, self.node(), self.train.provenance.clone())
        else {
            return self.say(Tone::Refused, "No model is selected. `t` trains.");
        };
        let name = node.entry.name.clone();
        let store = move || Ok(provenance.store(&name, &candidate)?.model);
        self.store_and_upload(node.entry.name.clone(), store);
    }

    pub fn open_training_notes(&mut self) {
        let Some(results) = self.node_results() else {
            return;
        };
        let mut paragraphs = vec![Line::raw(results.sentence.clone())];
        paragraphs.extend(results.notes.iter().cloned().map(Line::raw));
        if let Some(figures) = results.figures.get(results.selected) {
            paragraphs.push(figures.summary());
        }
        self.dialog = Some(Dialog::page("Recommendation", paragraphs));
    }
}
