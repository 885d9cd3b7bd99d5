//! The figures of the whole room.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_sink::{NodeView, Score, ZoneView};

use super::{agreement, figures};
use crate::ui::app::App;
use crate::ui::theme;
use crate::ui::widgets::{self, big, faint, text, title};

/// Packets since each node took on its present program.
#[derive(Default)]
pub struct Saving {
    pub sent: u64,
    /// What streaming would have sent.
    pub sampled: u64,
    /// Part of it is what boards without our firmware would have done.
    is_supposed: bool,
}

impl Saving {
    /// A node with a model is counted without its audit traffic.
    pub fn of<'a>(nodes: impl IntoIterator<Item = &'a NodeView>) -> Self {
        let mut saving = Self::default();
        for NodeView {
            traffic,
            running,
            entry,
            ..
        } in nodes
        {
            let has_model = running.as_deref().is_some_and(|id| id != tacit_lab::FULL);
            saving.sent += if has_model {
                traffic.scheme_packets()
            } else {
                traffic.sampled
            };
            saving.sampled += traffic.sampled;
            saving.is_supposed |= has_model && entry.source.is_some();
        }
        saving
    }

    fn share(&self) -> f64 {
        self.sampled.saturating_sub(self.sent) as f64 / self.sampled.max(1) as f64
    }
}

/// The mean of the zones that have a score.
fn mean_score(zones: &[ZoneView]) -> Option<Score> {
    let scores: Vec<_> = zones.iter().filter_map(|zone| zone.score).collect();
    let mean =
        |figure: fn(&Score) -> f64| scores.iter().map(figure).sum::<f64>() / scores.len() as f64;
    let judged = scores.iter().map(|score| score.judged).max()?;
    Some(Score {
        accuracy: mean(|score| score.accuracy),
        macro_f1: mean(|score| score.macro_f1),
        judged,
    })
}

pub fn draw(frame: &mut Frame, area: Rect, app: &App) {
    let (saving, room) = (Saving::of(&app.snapshot.nodes), &app.snapshot.room);
    let saved = text::percent(saving.share());
    let (verb, sent) = if saving.is_supposed {
        ("would be saved", "would be sent")
    } else {
        ("saved", "sent")
    };
    let counts = format!(
        "{} {sent} where streaming sends {}",
        text::count(saving.sent),
        text::count(saving.sampled)
    );
    let [truth, belief] =
        [room.truth, room.belief].map(|count| count.map_or("-".to_owned(), |it| it.to_string()));
    let agrees = agreement(
        room.truth
            .zip(room.belief)
            .map(|(truth, belief)| truth == belief),
    );
    let score = mean_score(&app.snapshot.zones);
    let ([accuracy, f1], [room_accuracy, room_f1]) = (figures(score), figures(room.score));
    let lively = if saving.share() > 0.0 {
        theme::GOOD
    } else {
        theme::FAINT
    };

    if area.height < 7 {
        let packets = [
            Span::styled(
                format!("{saved} of packets {verb}"),
                theme::STRONG.patch(lively),
            ),
            faint(format!("  {counts}")),
        ];
        let room = [
            faint("Zones "),
            title(accuracy),
            faint(" right, F1 "),
            title(f1),
            faint("   Room of "),
            title(truth),
            faint(", believed "),
            title(belief),
            " ".into(),
            agrees,
            faint(format!(" {room_accuracy} right, F1 {room_f1}")),
        ];
        let lines = vec![Line::from_iter(packets), Line::from_iter(room)];
        return frame.render_widget(Text::from(lines), area.inner(Margin::new(2, 0)));
    }
    let [first, second, third, fourth] =
        area.layout(&Layout::horizontal([3, 2, 2, 2].map(Constraint::Fill)));
    let remark = score
        .map(|score| format!("over {}", score.judged.roughly()))
        .unwrap_or_default();
    let scored = if score.is_some() {
        theme::ACCENT
    } else {
        theme::FAINT
    };
    let truth = Line::from_iter([faint("the truth is "), title(truth), " ".into(), agrees]);
    card(
        frame,
        first,
        &format!("Packets {verb}"),
        (&saved, lively),
        faint(counts).into(),
    );
    card(
        frame,
        second,
        "In the room, by the sink",
        (
            &belief,
            if room.belief.is_some() {
                theme::ACCENT
            } else {
                theme::FAINT
            },
        ),
        truth,
    );
    let of_room = |figure| Line::from(faint(format!("of the room's count: {figure}")));
    card(
        frame,
        third,
        &format!("Zones' accuracy {remark}"),
        (&accuracy, scored),
        of_room(room_accuracy),
    );
    card(
        frame,
        fourth,
        "Zones' macro F1",
        (&f1, scored),
        of_room(room_f1),
    );
}

fn card(
    frame: &mut Frame,
    area: Rect,
    heading: &str,
    (figure, style): (&str, Style),
    caption: Line,
) {
    let inside = widgets::panel(frame, area, title(heading.trim_end()), "");
    let lines = [Line::default()]
        .into_iter()
        .chain(big::figure(figure, style))
        .chain([caption]);
    frame.render_widget(Text::from_iter(lines).centered(), inside);
}
