//! Saying what nodes should run. The rest of an upload is the collector's.

use std::collections::HashSet;

use crate::collector::{ModelChoice, Request, UploadOrder};
use crate::ui::action::{Action, StudyAction, TrainAction};
use crate::ui::command::Command;
use crate::ui::dialogs::Menu;
use crate::ui::jobs::{Job, ModelToStore};
use crate::ui::message::Purpose;
use crate::ui::notice::Tone;
use crate::ui::screen::Screen;
use crate::ui::shared::Shared;

/// Live opens once the collector has taken it on.
pub fn upload_and_watch(order: UploadOrder, shared: &Shared) -> Command {
    let from = shared.screen;
    Command::ask_for(Purpose::Upload { from }, Request::Upload(order))
}

/// Gives each of these nodes its stored model, and passes over those that have no board.
pub fn upload_each(mut models: Vec<ModelChoice>, shared: &Shared) -> Command {
    let entries = shared.snapshot.nodes.iter().map(|node| &node.entry);
    let in_use: HashSet<_> = entries
        .filter(|entry| entry.is_in_use())
        .map(|entry| &entry.name)
        .collect();
    models.retain(|choice| in_use.contains(&choice.node));
    if models.is_empty() {
        return Command::refuse(
            "No node with a model has a board. In Collect, `p` adds a port and `r` gives a node \
             its board.",
        );
    }
    upload_and_watch(UploadOrder::Chosen(models), shared)
}

/// What to do about an upload that the collector held back, as `why` says.
pub fn outdated_menu(order: UploadOrder, why: String, shared: &Shared) -> Command {
    let from = shared.screen;
    let mut menu = Menu::new("Outdated models").question(why);
    if from == Screen::Study {
        let study = Action::Study(StudyAction::Start);
        menu.add('s', "Run the study again", Command::Do(study));
    } else {
        let train = Action::Train(TrainAction::Start);
        menu.add('t', "Train again", Command::Do(train));
    }
    let force = Command::ask_for(Purpose::Upload { from }, Request::ForceUpload(order));
    menu.add('U', "Upload them as they are", force);
    Command::open(menu)
}

/// Once it is stored, [`upload_one`] follows.
pub fn store_and_upload(node: String, model: ModelToStore) -> Vec<Command> {
    store(Job::StoreModel { node, model })
}

/// Runs a job that stores models, and says so meanwhile.
pub fn store(job: Job) -> Vec<Command> {
    vec![
        Command::Notify(Tone::Waiting, "Storing the model".to_owned()),
        Command::Run(job),
    ]
}

pub fn upload_one(choice: ModelChoice) -> Command {
    Command::ask(Request::Upload(UploadOrder::Model {
        nodes: vec![choice.node],
        model: choice.model,
    }))
}
