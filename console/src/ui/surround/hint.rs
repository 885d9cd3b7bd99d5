//! The next step, for whoever does not know it yet. Keys stand in backticks.

use std::borrow::Cow;

use tacit_lab::NodeEntry;
use tacit_sink::{NodeView, Upload};

use super::Activity;
use crate::demo::CHANGED_DESK;
use crate::joining;
use crate::ui::node_status::has_board;
use crate::ui::screen::Screen;
use crate::ui::shared::{Mode, Shared};

pub fn next_step<'a>(shared: &Shared, activity: &'a Activity) -> Option<Cow<'a, str>> {
    let is_in_loop = matches!(
        shared.screen,
        Screen::Collect | Screen::Train | Screen::Live
    );
    let nodes = shared.snapshot.nodes.iter().map(|node| &node.entry);
    let is_idle = shared.is_connected() && activity.training.is_none();
    if is_in_loop
        && is_idle
        && let Some(suggestion) = joining::suggestions(nodes).first()
    {
        return Some(format!("{suggestion} So does `r` on the import in Collect.").into());
    }
    usual_step(shared, activity).map(Cow::Borrowed)
}

fn usual_step<'a>(shared: &Shared, activity: &'a Activity) -> Option<&'a str> {
    if !shared.is_connected() {
        return Some("This is what was last known. No label can be given without a collector.");
    }
    if activity.training.is_some() || activity.study.is_some() {
        return Some("Working in the background. Collection and every key go on meanwhile.");
    }
    Some(match shared.screen {
        Screen::Review => activity.proposal_question.as_deref().unwrap_or(
            "Mend a label: `space` starts a selection, `← →` stretch it, `enter` relabels it.",
        ),
        Screen::Study if activity.has_study_results => {
            "Walk the best trade-offs with `← →`, and upload one with `enter`."
        }
        Screen::Study => "Press `s` to compare every scheme and model on this lab's log.",
        Screen::Use => {
            "With ≤ or ≥, unknown time may hide more. `tacit report --out` saves all this."
        }
        Screen::Clusters => {
            "No labels needed: `enter` uploads this. `n` names a cluster, to label by it."
        }
        Screen::Collect | Screen::Train | Screen::Live => return next_in_loop(shared, activity),
    })
}

/// On the way from plugging a board in, through labels and training, to quiet nodes.
fn next_in_loop(shared: &Shared, activity: &Activity) -> Option<&'static str> {
    let nodes = Vec::from_iter(shared.snapshot.unretired_nodes());
    let any = |is_so: fn(&NodeView) -> bool| nodes.iter().any(|node| is_so(node));
    let is_demo = shared.mode == Mode::Demo;
    let any_board = any(has_board);
    let any_model = any(is_assigned_model);
    let can_upload = any_board && any(has_model_to_upload);
    let can_fall_quiet = any(|node| has_board(node) && !node.cannot_be_quiet());
    let is_watched = shared
        .snapshot
        .zones
        .iter()
        .any(|zone| zone.truth.is_some());

    let mut alerts = shared.snapshot.health.iter();
    let is_model_in_doubt = alerts.any(|alert| alert.kind.puts_model_in_doubt());

    Some(match shared.screen {
        Screen::Collect if nodes.is_empty() => "Plug in a board, and press `p` to choose its port.",
        _ if nodes.is_empty() => {
            "There is no node yet. `F1` goes to Collect, where `p` adds a port."
        }
        screen if can_upload && (screen == Screen::Train || !any_model) => {
            if can_fall_quiet {
                "Press `u` to upload the recommended models, and watch the nodes fall quiet."
            } else {
                "Press `u` to run the recommended models here, on what your devices send."
            }
        }
        _ if any(is_uploading) => {
            "Uploading. Each node must then score test samples exactly as the console does."
        }
        Screen::Live if is_model_in_doubt => {
            "Is the model still right? `Q` asks you, `m` there asks more, and `R` retrains."
        }
        Screen::Live if is_demo && any_model && !is_labelled(CHANGED_DESK, shared) => {
            "The door desk has a new lamp, and no more labels. Will Tacit notice?"
        }
        Screen::Live if any_model && shared.upkeep.has_questions() => {
            "A few questions wait. `Q` asks them, and `R` then retrains."
        }
        Screen::Live if any_model && is_demo => {
            "The nodes now speak only when their answer changes. `tab` shows the Study."
        }
        Screen::Train if activity.has_training_results && !any_board => {
            "These nodes have no board. In Collect, `p` adds a port and `r` gives a node its board."
        }
        Screen::Live if any_model => return None,
        _ if any_model => {
            "The models are running. `F4` shows what they believe, and how right that is."
        }
        _ if is_demo => "Two days are labelled already. Press `t` to train a model for each node.",
        _ if !any_board && has_labels(shared) => {
            "Press `t` to train on this log, or `F2` to look through it."
        }
        _ if !any_board => "This log has no labels. Give some in Review, or name its Clusters.",
        Screen::Collect if nodes.len() > 1 && any(is_unnamed) => {
            "Which board is which? `b` blinks the selected one, and `enter` names and places it."
        }
        _ if !is_watched => "Nothing is being labelled. Press a zone's number to say who is there.",
        _ if activity.keys.has_numbers => {
            "Label each change as it happens, with `+` and `-`. After a few days, `t` trains."
        }
        _ => "Label each change as it happens. With a day or two of every class, `t` trains.",
    })
}

fn has_labels(shared: &Shared) -> bool {
    let mut zones = shared.snapshot.zones.iter();
    zones.any(|zone| shared.labels.of_zone(&zone.name).last_change().is_some())
}

fn is_labelled(zone: &str, shared: &Shared) -> bool {
    let mut zones = shared.snapshot.zones.iter();
    zones.any(|own| own.name == zone && own.truth.is_some())
}

fn is_assigned_model(node: &NodeView) -> bool {
    node.entry.assigned_model().is_some()
}

fn has_model_to_upload(node: &NodeView) -> bool {
    node.entry.trained.is_some() && node.entry.trained != node.entry.model
}

fn is_uploading(node: &NodeView) -> bool {
    matches!(node.upload, Upload::Sending { .. } | Upload::Verifying)
}

fn is_unnamed(node: &NodeView) -> bool {
    node.entry.name == NodeEntry::default_name(node.entry.number)
}
