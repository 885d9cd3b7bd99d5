//! Saying what nodes should run.

use color_eyre::eyre::Result;
use tacit_lab::FULL;

use crate::collector::{ModelChoice, Request, UploadOrder};
use crate::ui::app::{App, Tone};
use crate::ui::screens::Screen;

impl App {
    /// During training, it waits for the new models.
    pub fn upload_trained(&mut self) {
        if self.train.task.is_some() {
            self.train.uploads_when_done = true;
            self.say(
                Tone::Plain,
                "The recommended models will be uploaded as soon as they are trained.",
            );
        } else if let Some(models) = self.recommended_models() {
            self.upload_each(models);
        } else if self
            .snapshot
            .nodes
            .iter()
            .any(|node| node.entry.trained.is_some())
        {
            self.upload(UploadOrder::Trained { nodes: Vec::new() });
        } else {
            self.say(Tone::Refused, "There is no trained model yet. `t` trains.");
        }
    }

    /// Goes to Live once the collector has taken it on, unless the user has moved on.
    fn upload(&mut self, order: UploadOrder) {
        let screen = self.screen;
        self.ask_then(Request::Upload(order), move |app, is_done| {
            if is_done && app.screen == screen {
                app.screen = Screen::Live;
            }
        });
    }

    /// Gives each of these nodes its stored model, and passes over those that have no board.
    pub fn upload_each(&mut self, mut models: Vec<ModelChoice>) {
        let nodes = self.snapshot.nodes.iter().map(|node| &node.entry);
        let in_use = nodes.filter(|node| node.is_in_use());
        let in_use: std::collections::HashSet<_> = in_use.map(|node| &node.name).collect();
        models.retain(|choice| in_use.contains(&choice.node));
        if models.is_empty() {
            let why = "No node with a model has a board. In Collect, `p` adds a port and `r` gives a node its board.";
            return self.say(Tone::Refused, why);
        }
        self.upload(UploadOrder::Chosen(models));
    }

    /// Uploads to `node` the model that `store` puts in the lab, off this thread.
    pub fn store_and_upload(
        &mut self,
        node: String,
        store: impl FnOnce() -> Result<String> + Send + 'static,
    ) {
        self.say(Tone::Waiting, "Storing the model");
        self.jobs.spawn(store, |app, model| {
            if let Some(model) = app.or_complain(model) {
                app.ask(Request::Upload(UploadOrder::Model {
                    nodes: vec![node],
                    model,
                }));
            }
        });
    }

    pub fn roll_back(&mut self) {
        let Some(node) = self.need_node() else { return };
        self.ask(Request::Upload(UploadOrder::Previous {
            nodes: vec![node.entry.name],
        }));
    }

    pub fn stream_again(&mut self) {
        let Some(node) = self.need_node() else { return };
        self.ask(Request::Upload(UploadOrder::Model {
            nodes: vec![node.entry.name],
            model: FULL.to_owned(),
        }));
    }
}
