//! The figures of the whole room.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use tacit_sink::{RoomView, Score};

use super::packets::Saving;
use super::scores;
use crate::collector::Snapshot;
use crate::ui::widgets::big_figures;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::{bold, faint};
use crate::ui::{format, theme};

/// As cards with large figures, or as lines of text.
pub const CARD_ROWS: u16 = 7;
pub const BRIEF_ROWS: u16 = 2;

/// In line with the text in the panels below.
const BRIEF_MARGIN: Margin = Margin::new(2, 0);

pub fn draw(frame: &mut Frame, area: Rect, snapshot: &Snapshot) {
    let saving = Saving::of(&snapshot.nodes);
    let zones_score = scores::mean(&snapshot.zones);
    let room = &snapshot.room;
    if area.height < CARD_ROWS {
        let lines = vec![saving_line(&saving), scores_line(zones_score, room)];
        frame.render_widget(Text::from(lines), area.inner(BRIEF_MARGIN));
        return;
    }

    let cards = [
        saving_card(&saving),
        head_count_card(room),
        accuracy_card(zones_score, room),
        f1_card(zones_score, room),
    ];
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

fn head_count_card(room: &RoomView) -> Card {
    Card {
        heading: "In the room, by the sink".to_owned(),
        figure: head_count(room.belief),
        style: faint_if_unknown(room.belief),
        caption: Line::from_iter([
            faint("the truth is "),
            bold(head_count(room.truth)),
            Span::raw(" "),
            head_count_agreement(room),
        ]),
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
        style: faint_if_unknown(zones_score),
        caption: room_caption(&scores::accuracy(room.score)),
    }
}

fn f1_card(zones_score: Option<Score>, room: &RoomView) -> Card {
    Card {
        heading: "Zones' macro F1".to_owned(),
        figure: scores::macro_f1(zones_score),
        style: faint_if_unknown(zones_score),
        caption: room_caption(&scores::macro_f1(room.score)),
    }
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
