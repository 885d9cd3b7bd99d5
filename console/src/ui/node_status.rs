//! What several screens say of a node.

use ratatui::text::{Line, Span};
use tacit_lab::{FULL, names};
use tacit_recording::time::LabTime;
use tacit_sink::{NodeState, NodeView, Role, Upload};

use super::format::count;
use super::theme;
use super::widgets::text::faint;
use crate::{health, vitals};

/// Whether more samples may come from it.
pub fn has_board(node: &NodeView) -> bool {
    !matches!(node.state, NodeState::Imported | NodeState::Retired)
}

/// Whether it runs a model, and does not just stream.
pub fn runs_model(node: &NodeView) -> bool {
    node.runs_own_model || node.running.as_deref().is_some_and(|id| id != FULL)
}

/// Whether the console runs its model, and counts the packets that it would have sent.
fn is_traffic_supposed(node: &NodeView) -> bool {
    node.cannot_be_quiet() && node.role != Some(Role::Readings)
}

/// A sample was lost, so its labels cannot be checked until its model restarts. A quiet node is not
/// audited at all, however its last audit ended.
pub fn is_audit_suspended(node: &NodeView) -> bool {
    node.traffic.is_audit_suspended && node.state != NodeState::Quiet
}

pub fn state(node: &NodeView) -> Span<'static> {
    let has_alert = !node.entry.alerts.is_empty();
    let (mark, style) = match node.state {
        NodeState::Auditing if is_audit_suspended(node) => ("»", theme::WARNING),
        NodeState::Streaming => ("»", theme::ACCENT),
        NodeState::Auditing if has_alert => ("»", theme::WARNING),
        NodeState::Quiet if has_alert => ("!", theme::WARNING),
        NodeState::Auditing => ("»", theme::GOOD),
        NodeState::Quiet => ("●", theme::GOOD),
        NodeState::Idle => ("·", theme::PLAIN),
        NodeState::Joining | NodeState::Unheard => ("○", theme::WARNING),
        NodeState::Fault | NodeState::Stale | NodeState::Offline => ("!", theme::BAD),
        NodeState::Imported | NodeState::Retired => ("·", theme::FAINT),
    };
    Span::styled(format!("{mark} {}", state_name(node)), style)
}

pub fn state_name(node: &NodeView) -> String {
    match node.state {
        NodeState::Auditing if is_audit_suspended(node) => "suspended".to_owned(),
        state => state.name(),
    }
}

/// What most needs saying: an upload under way, trouble, or how an audit goes.
pub fn note(node: &NodeView, now: LabTime) -> Option<Span<'static>> {
    upload_note(&node.upload, now)
        .or_else(|| trouble_note(node))
        .or_else(|| health_note(node))
        .or_else(|| score_note(node))
        .or_else(|| audit_note(node))
        .or_else(|| idle_note(node))
        .or_else(|| traffic_note(node))
}

fn health_note(node: &NodeView) -> Option<Span<'static>> {
    let concerns = Vec::from_iter(health::concerns(node));
    (!concerns.is_empty()).then(|| Span::styled(concerns.join(", "), theme::WARNING))
}

fn score_note(node: &NodeView) -> Option<Span<'static>> {
    let note = format!("often wrong: {}", health::poor_figure(node.score?)?);
    (node.traffic.disagreements == 0).then(|| Span::styled(note, theme::WARNING))
}

/// Its supply and its signal, each after a gap.
pub fn supply_and_signal(node: &NodeView) -> impl Iterator<Item = Span<'static>> {
    let entry = &node.entry;
    let figures = [
        (vitals::supply(entry), vitals::is_battery_low(entry)),
        (vitals::signal(entry), vitals::is_signal_weak(entry)),
    ];
    figures.into_iter().filter_map(|(figure, is_concern)| {
        let style = if is_concern {
            theme::WARNING
        } else {
            theme::FAINT
        };
        Some(Span::styled(format!("  {}", figure?), style))
    })
}

fn idle_note(node: &NodeView) -> Option<Span<'static>> {
    (node.role == Some(Role::Idle)).then(|| faint(Role::Idle.describe()))
}

fn upload_note(upload: &Upload, now: LabTime) -> Option<Span<'static>> {
    Some(match upload {
        Upload::Done => return None,
        Upload::Failed { .. } => Span::styled("upload failed", theme::BAD),
        Upload::Waiting {
            expected: Some(time),
        } => {
            let wait = (time - now).roughly();
            let note = format!("upload within {wait}, when it wakes");
            Span::styled(note, theme::WARNING)
        }
        Upload::Waiting { expected: None } => {
            Span::styled("upload waits until it is heard", theme::WARNING)
        }
        Upload::Configuring | Upload::Sending { .. } | Upload::Verifying => {
            Span::styled(upload.describe(now), theme::ACCENT)
        }
    })
}

fn trouble_note(node: &NodeView) -> Option<Span<'static>> {
    let trouble = node.trouble.as_ref()?;
    Some(Span::styled(names::printable(trouble), theme::BAD))
}

fn audit_note(node: &NodeView) -> Option<Span<'static>> {
    const SUSPENDED: &str = "suspended: sample lost";
    let traffic = &node.traffic;
    let checked = match node.role {
        Some(Role::Part) => "parts",
        _ => "labels",
    };
    if traffic.disagreements > 0 {
        let differing = count(traffic.disagreements);
        let audited = count(traffic.audited);
        let mut note = format!("audit: {differing} of {audited} {checked} differ");
        if is_audit_suspended(node) {
            note += &format!("; {SUSPENDED}");
        }
        Some(Span::styled(note, theme::BAD))
    } else if is_audit_suspended(node) {
        Some(Span::styled(format!("audit {SUSPENDED}"), theme::WARNING))
    } else if traffic.audited > 0 {
        // It says that the node computes as the console does, and not that either is right.
        Some(faint(format!(
            "audit: {} {checked} as computed",
            count(traffic.audited)
        )))
    } else {
        None
    }
}

fn traffic_note(node: &NodeView) -> Option<Span<'static>> {
    let traffic = &node.traffic;
    if is_traffic_supposed(node) && traffic.changes > 0 {
        let changes = count(traffic.changes);
        let sampled = count(traffic.sampled);
        Some(faint(format!(
            "if quiet, would have sent {changes} of {sampled}"
        )))
    } else if traffic.lost > 0 {
        let note = format!("{} lost", count(traffic.lost));
        Some(Span::styled(note, theme::WARNING))
    } else {
        None
    }
}

/// The model that the node runs, ticked once it has scored the test samples as the console does.
pub fn model(node: &NodeView) -> Line<'static> {
    let Some(title) = node.running_title.as_ref().filter(|_| runs_model(node)) else {
        return faint("no model").into();
    };
    let entry = &node.entry;
    let mut line = Line::from(title.clone());
    if entry.verified && entry.model == node.running && entry.board.is_some() {
        line.push_span(Span::styled(" ✓", theme::GOOD));
    }
    line
}
