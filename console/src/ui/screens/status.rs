//! What several screens say of a node.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_lab::names;
use tacit_sink::{NodeView, Upload};

use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::{self, faint, text};

/// What most needs saying: an upload under way, trouble, or how an audit goes.
pub fn note(node: &NodeView, app: &App) -> Line<'static> {
    let traffic = &node.traffic;
    let (style, note) = match (&node.upload, &node.trouble) {
        (Upload::Failed { .. }, _) => (theme::BAD, "upload failed".to_owned()),
        (
            Upload::Waiting {
                expected: Some(time),
            },
            _,
        ) => (
            theme::WARNING,
            format!(
                "upload within {}, when it wakes",
                (time - app.snapshot.now).roughly()
            ),
        ),
        (Upload::Waiting { expected: None }, _) => {
            (theme::WARNING, "upload waits until it is heard".to_owned())
        }
        (Upload::Done, Some(trouble)) => (theme::BAD, trouble.clone()),
        (Upload::Done, None) if traffic.disagreements > 0 => {
            let [differ, all] = [traffic.disagreements, traffic.audited].map(text::count);
            (
                theme::BAD,
                format!("audit: {differ} of {all} labels differ"),
            )
        }
        (Upload::Done, None) if traffic.audited > 0 => (
            theme::GOOD,
            format!("audit: all {} labels agree", text::count(traffic.audited)),
        ),
        (Upload::Done, None) if node.entry.source.is_some() && traffic.changes > 0 => {
            let [sent, all] = [traffic.changes, traffic.sampled].map(text::count);
            (theme::PLAIN, format!("would have sent {sent} of {all}"))
        }
        (Upload::Done, None) if traffic.lost > 0 => (
            theme::WARNING,
            format!("{} lost", text::count(traffic.lost)),
        ),
        (Upload::Done, None) => return Line::default(),
        (upload, _) => (theme::ACCENT, upload.describe(app.snapshot.now)),
    };
    Span::styled(names::printable(&note), style).into()
}

/// The model that the node runs, ticked once it has scored the test samples as the console does.
pub fn model(node: &NodeView) -> Line<'static> {
    match &node.running_title {
        Some(title) if node.running.as_deref() != Some(tacit_lab::FULL) => {
            let is_verified = node.entry.verified
                && node.running == node.entry.model
                && node.entry.board.is_some();
            Line::from_iter(
                [Span::raw(title.clone())]
                    .into_iter()
                    .chain(is_verified.then(|| Span::styled(" ✓", theme::GOOD))),
            )
        }
        _ => faint("no model").into(),
    }
}

/// As in `2 of 4`, with the search if there is one.
pub fn place_in_list(app: &App) -> Line<'static> {
    let (nodes, count) = (&app.nodes, text::count(app.nodes.listed.len() as u64));
    let mut line = Line::from(faint(format!(
        "{} of {count}",
        (nodes.selected + 1).min(nodes.listed.len())
    )));
    line.extend(
        (!nodes.search.is_empty())
            .then(|| Span::styled(format!(" matching {}", nodes.search), theme::WARNING)),
    );
    line
}

pub fn draw_no_match(frame: &mut Frame, area: Rect) {
    widgets::placard(
        frame,
        area,
        "No node matches the search",
        &["`/` changes it, and `esc` ends it."],
    );
}
