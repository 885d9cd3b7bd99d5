//! The next step, for whoever does not know it yet.

use tacit_sink::{NodeState, NodeView, Upload};

use super::app::App;
use super::screens::Screen;

/// Keys stand in backticks.
pub fn next_step(app: &App) -> Option<String> {
    let (nodes, zones) = (&app.snapshot.nodes, &app.snapshot.zones);
    let any = |test: fn(&NodeView) -> bool| nodes.iter().any(test);
    let runs_model = any(|node| {
        node.entry
            .model
            .as_ref()
            .is_some_and(|model| model != tacit_lab::FULL)
    });
    let is_watched = zones.iter().any(|zone| zone.truth.is_some());
    let has_board = any(|node| !matches!(node.state, NodeState::Imported | NodeState::Retired));
    let hint = match app.screen {
        _ if app.lost.is_some() => {
            "This is what was last known. No label can be given without a collector."
        }
        _ if app.train.task.is_some() || app.study.task.is_some() => {
            "Working in the background. Collection and every key go on meanwhile."
        }
        Screen::Review if app.is_judging_proposals() => return Some(app.review.proposals_hint()),
        Screen::Review => {
            "Mend a label: `space` starts a selection, `← →` stretch it, `enter` relabels it."
        }
        Screen::Study if app.study.outcome.is_some() => {
            "Walk the best trade-offs with `← →`, and upload one with `enter`."
        }
        Screen::Study => "Press `s` to compare every scheme and model on this lab's log.",
        Screen::Clusters => {
            "No labels needed: `enter` uploads this. `n` names a cluster, to label by it."
        }
        Screen::Collect if nodes.is_empty() => "Plug in a board, and press `p` to choose its port.",
        _ if nodes.is_empty() => {
            "There is no node yet. `F1` goes to Collect, where `p` adds a port."
        }
        _ if any(|node| node.entry.trained.is_some() && node.entry.trained != node.entry.model)
            && has_board
            && (app.screen == Screen::Train || !runs_model) =>
        {
            "Press `u` to upload the recommended models, and watch the nodes fall quiet."
        }
        _ if any(|node| matches!(node.upload, Upload::Sending { .. } | Upload::Verifying)) => {
            "Uploading. Each node must then score test samples exactly as the console does."
        }
        Screen::Live if runs_model && app.is_demo => {
            "The nodes now speak only when their answer changes. `tab` shows the Study."
        }
        Screen::Train if !app.train.results.is_empty() && !has_board => {
            "These nodes have no board. In Collect, `p` adds a port and `r` gives a node its board."
        }
        _ if runs_model && app.screen != Screen::Live => {
            "The nodes run their models. `F4` shows what that saves."
        }
        _ if runs_model => return None,
        _ if app.is_demo => {
            "Two days are labelled already. Press `t` to train a model for each node."
        }
        Screen::Collect if any(is_unnamed) && nodes.len() > 1 => {
            "Which board is which? `b` blinks the selected one, and `enter` names and places it."
        }
        _ if has_board && !is_watched => {
            "Nothing is being labelled. Press a zone's number to say who is there."
        }
        _ => "Label each change as it happens. With a day or two of every class, `t` trains.",
    };
    Some(hint.to_owned())
}

fn is_unnamed(node: &NodeView) -> bool {
    !node.entry.retired && node.entry.name == tacit_lab::NodeEntry::default_name(node.entry.number)
}
