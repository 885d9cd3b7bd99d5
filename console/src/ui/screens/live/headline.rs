//! The figures of the whole room.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_sink::{RoomView, Score, ZoneView};

use super::packets::Saving;
use super::scores;
use crate::health;
use crate::ui::shared::Shared;
use crate::ui::widgets::big_figures;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{format, theme};

/// As cards with large figures, or as lines of text.
pub const CARD_ROWS: u16 = 7;
pub const BRIEF_ROWS: u16 = 2;

const ZONE_NAME: usize = 14;

/// In line with the text in the panels below.
const BRIEF_MARGIN: Margin = Margin::new(2, 0);

/// Errors in different units have no mean, so with a node in a zone of numbers selected, the scores
/// are that zone's.
pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let snapshot = &shared.snapshot;
    let selected = shared.selected_node().and_then(|node| shared.zone_of(node));
    let number_zone = selected.filter(|zone| zone.number.is_some());
    let saving = Saving::of(&snapshot.nodes);
    let zones_score = scores::mean(&snapshot.zones);
    let room = &snapshot.room;
    if area.height < CARD_ROWS {
        let scores = number_zone.map_or_else(|| scores_line(zones_score, room), errors_line);
        let lines = vec![saving_line(&saving), scores];
        frame.render_widget(Text::from(lines), area.inner(BRIEF_MARGIN));
        return;
    }

    let cards = match number_zone {
        Some(zone) => [
            saving_card(&saving),
            number_card(zone),
            within_one_card(zone, room),
            error_card(zone),
        ],
        None => [
            saving_card(&saving),
            head_count_card(room, &snapshot.zones),
            accuracy_card(zones_score, room),
            f1_card(zones_score, room),
        ],
    };
    let widths = Constraint::from_fills([3, 2, 2, 2]);
    let places = area.layout_vec(&Layout::horizontal(widths));
    for (card, place) in cards.into_iter().zip(places) {
        card.draw(frame, place);
    }
}

fn saving_line(saving: &Saving) -> Line<'static> {
    let share = format::percent(saving.share_saved());
    let sentence = format!("{share} of packets {}", verb(saving, "saved"));
    Line::from_iter([
        Span::styled(sentence, saving_style(saving).bold()),
        faint(format!("  {}", packet_counts(saving))),
    ])
}

fn scores_line(zones_score: Option<Score>, room: &RoomView) -> Line<'static> {
    let room_accuracy = scores::accuracy(room.score);
    let room_f1 = scores::macro_f1(room.score);
    Line::from_iter([
        faint("Zones "),
        bold(scores::accuracy(zones_score)),
        faint(" right, F1 "),
        bold(scores::macro_f1(zones_score)),
        faint("   Room of "),
        bold(head_count(room.truth)),
        faint(", believed "),
        bold(head_count(room.belief)),
        Span::raw(" "),
        head_count_agreement(room),
        faint(format!(" {room_accuracy} right, F1 {room_f1}")),
    ])
}

fn errors_line(zone: &ZoneView) -> Line<'static> {
    Line::from_iter([
        faint(format!("{} ", text::clip(&zone.name, ZONE_NAME))),
        bold(scores::within_one(zone.number_score)),
        faint(" within 1, mean error "),
        bold(scores::error(zone.number_score)),
        Span::raw("   "),
        scores::constant(zone.number_score),
    ])
}

struct Card {
    heading: String,
    figure: String,
    style: Style,
    caption: Line<'static>,
}

impl Card {
    fn draw(self, frame: &mut Frame, area: Rect) {
        let mut lines = vec![Line::default()];
        lines.extend(big_figures::lines(&self.figure, self.style));
        lines.push(self.caption);
        let inside = Panel::titled(self.heading).draw(frame, area);
        frame.render_widget(Text::from(lines).centered(), inside);
    }
}

fn saving_card(saving: &Saving) -> Card {
    Card {
        heading: format!("Packets {}", verb(saving, "saved")),
        figure: format::percent(saving.share_saved()),
        style: saving_style(saving),
        caption: faint(packet_counts(saving)).into(),
    }
}

fn head_count_card(room: &RoomView, zones: &[ZoneView]) -> Card {
    let (heading, style) = if zones.iter().any(|zone| zone.degraded.is_some()) {
        ("In the room, degraded", theme::WARNING)
    } else {
        ("In the room, by the sink", faint_if_unknown(room.belief))
    };
    Card {
        heading: heading.to_owned(),
        figure: head_count(room.belief),
        style,
        caption: truth_caption(head_count(room.truth), head_count_agreement(room)),
    }
}

fn accuracy_card(zones_score: Option<Score>, room: &RoomView) -> Card {
    let heading = match zones_score {
        Some(score) => format!("Zones' accuracy over {}", score.judged.roughly()),
        None => "Zones' accuracy".to_owned(),
    };
    Card {
        heading,
        figure: scores::accuracy(zones_score),
        style: score_style(zones_score),
        caption: room_caption(&scores::accuracy(room.score)),
    }
}

fn f1_card(zones_score: Option<Score>, room: &RoomView) -> Card {
    Card {
        heading: "Zones' macro F1".to_owned(),
        figure: scores::macro_f1(zones_score),
        style: score_style(zones_score),
        caption: room_caption(&scores::macro_f1(room.score)),
    }
}

fn number_card(zone: &ZoneView) -> Card {
    let or_dash = |label: &Option<String>| label.as_deref().unwrap_or("-").to_owned();
    Card {
        heading: format!("{}, by the sink", text::clip(&zone.name, ZONE_NAME)),
        figure: or_dash(&zone.belief),
        style: faint_if_unknown(zone.belief.as_ref()),
        caption: truth_caption(
            or_dash(&zone.truth),
            scores::agreement_mark(scores::agrees(zone)),
        ),
    }
}

fn within_one_card(zone: &ZoneView, room: &RoomView) -> Card {
    let heading = match zone.number_score {
        Some(score) => format!("Within 1 over {}", score.judged.roughly()),
        None => "Within 1".to_owned(),
    };
    Card {
        heading,
        figure: scores::within_one(zone.number_score),
        style: faint_if_unknown(zone.number_score),
        caption: room_caption(&scores::within_one(room.number_score)),
    }
}

fn error_card(zone: &ZoneView) -> Card {
    Card {
        heading: "Mean absolute error".to_owned(),
        figure: scores::error(zone.number_score),
        style: faint_if_unknown(zone.number_score),
        caption: scores::constant(zone.number_score).into(),
    }
}

fn truth_caption(truth: String, agreement: Span<'static>) -> Line<'static> {
    Line::from_iter([
        faint("the truth is "),
        bold(truth),
        Span::raw(" "),
        agreement,
    ])
}

fn room_caption(figure: &str) -> Line<'static> {
    faint(format!("of the room's count: {figure}")).into()
}

/// As in `saved`, or `would be saved`.
fn verb(saving: &Saving, participle: &str) -> String {
    if saving.is_supposed {
        format!("would be {participle}")
    } else {
        participle.to_owned()
    }
}

fn packet_counts(saving: &Saving) -> String {
    let sent = format::count(saving.sent);
    let sampled = format::count(saving.sampled);
    format!(
        "{sent} {} where streaming sends {sampled}",
        verb(saving, "sent")
    )
}

fn saving_style(saving: &Saving) -> Style {
    if saving.share_saved() > 0.0 {
        theme::GOOD
    } else {
        theme::FAINT
    }
}

fn score_style(score: Option<Score>) -> Style {
    match score {
        Some(score) if health::is_poor(score) => theme::WARNING,
        _ => faint_if_unknown(score),
    }
}

fn faint_if_unknown<T>(figure: Option<T>) -> Style {
    match figure {
        Some(_) => theme::ACCENT,
        None => theme::FAINT,
    }
}

fn head_count(count: Option<u32>) -> String {
    count.map_or("-".to_owned(), |count| count.to_string())
}

fn head_count_agreement(room: &RoomView) -> Span<'static> {
    let both = room.truth.zip(room.belief);
    scores::agreement_mark(both.map(|(truth, belief)| truth == belief))
}
