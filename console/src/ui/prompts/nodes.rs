//! Changing what a node runs, replacing its board, and retiring or removing it.

use tacit_lab::names::counted;
use tacit_lab::{FULL, NodeEntry, NodeNumber};
use tacit_sink::{NodeView, Role};

use super::uploads;
use crate::collector::{ModelChoice, NodeEdit, Request, UploadOrder};
use crate::ui::action::NodeAction;
use crate::ui::command::Command;
use crate::ui::dialogs::Menu;
use crate::ui::format;
use crate::ui::message::Purpose;
use crate::ui::shared::Shared;

pub fn no_node_selected() -> Command {
    Command::refuse("No node is selected. `p` in Collect adds a port, and `esc` ends a search.")
}

/// Changes what the selected node runs.
pub fn change_program(action: NodeAction, shared: &Shared) -> Command {
    let Some(node @ NodeView { entry, .. }) = shared.selected_node() else {
        return no_node_selected();
    };
    match action {
        NodeAction::ToggleAudit => toggle_audit(entry),
        NodeAction::RollBack => Command::ask(Request::Upload(UploadOrder::Previous {
            nodes: rolled_back_with(node, &shared.snapshot.nodes),
        })),
        NodeAction::StreamAgain => uploads::upload_one(ModelChoice {
            node: entry.name.clone(),
            model: FULL.to_owned(),
        }),
    }
}

/// A zone's model goes back as a whole, since one node alone would leave it degraded.
fn rolled_back_with(selected: &NodeView, nodes: &[NodeView]) -> Vec<String> {
    let is_member = matches!(selected.role, Some(Role::Part | Role::Readings));
    let is_partner = |node: &NodeView| {
        let can_return = node.entry.previous.is_some() && node.entry.is_in_use();
        node.role.is_some() && node.entry.zone == selected.entry.zone && can_return
    };
    let is_meant = |node: &&NodeView| {
        node.entry.number == selected.entry.number || is_member && is_partner(node)
    };
    let meant = nodes.iter().filter(is_meant);
    meant.map(|node| node.entry.name.clone()).collect()
}

fn toggle_audit(node: &NodeEntry) -> Command {
    let name = &node.name;
    let is_auditing = node.settings().is_some_and(|settings| settings.audit);
    let confirmation = if is_auditing {
        format!("{name} will stop auditing.")
    } else {
        format!("{name} will send every sample beside its label, and each is checked here.")
    };
    let request = Request::EditNodes {
        nodes: vec![name.clone()],
        edit: NodeEdit {
            audit: Some(!is_auditing),
            ..NodeEdit::default()
        },
    };
    Command::ask_for(Purpose::ConfirmWith(confirmation), request)
}

pub fn replace_menu(old: &NodeEntry, shared: &Shared) -> Command {
    let newest_first = shared.snapshot.nodes.iter().rev();
    let others: Vec<_> = newest_first
        .filter(|node| node.entry.is_connected() && node.entry.number != old.number)
        .collect();
    if others.is_empty() {
        return Command::refuse(
            "There is no other board or device. Plug the new one in first; `p` adds its port.",
        );
    }

    let name = &old.name;
    let mut menu = Menu::new(format!("Replace {name}")).question(format!(
        "Which board or device takes over the name, zone, settings, samples and model of {name}?"
    ));
    for new in others {
        let heard = format::ago(new.last_heard, shared.snapshot.now);
        let line = format!("{:<20} heard {heard}", new.entry.name);
        let request = Request::Replace {
            old: name.clone(),
            new: new.entry.name.clone(),
            channels: Vec::new(),
        };
        menu.add_numbered(line, Command::ask(request));
    }
    Command::open(menu)
}

pub fn retire_menu(node: &NodeEntry, shared: &Shared) -> Command {
    let name = node.name.clone();
    let mut menu = Menu::new(format!("Retire or remove {name}")).question(
        "Samples stay either way. A retired node is hidden until it speaks, or `/` finds it. A \
         removed one is ignored until `tacit node restore`. After a search with `/`, all that it \
         finds can be removed.",
    );
    menu.add('k', "Keep it", Command::CloseDialog);
    menu.add('r', "Retire it", Command::ask(Request::Retire(name)));
    menu.add('d', "Remove it", removal(vec![node.number]));

    let search = shared.node_list.search();
    let count = shared.listed_count();
    if !search.is_empty() && count > 1 {
        let found = shared.listed_nodes().map(|node| node.entry.number);
        let line = format!("Remove all {} matching {search}", counted(count, "node"));
        menu.add('A', line, removal(found.collect()));
    }
    Command::open(menu)
}

fn removal(nodes: Vec<NodeNumber>) -> Command {
    Command::ask(Request::RemoveNodes(nodes))
}
