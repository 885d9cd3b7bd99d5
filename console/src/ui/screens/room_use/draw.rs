//! The heat map over the days and the visits.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_study::room_use::{Basis, PlaceUse, RoomUse, hours};
use tacit_study::text::{count, counted};

use super::{UseScreen, days, heat_map};
use crate::ui::theme;
use crate::ui::widgets::layout::{is_wide, split_right, split_top};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::{self, bold, faint};

const INTRODUCTION: &str = "Once a zone that counts people has labels or a running model, this \
                            shows its busy hours, its visits, and when each day began and ended.";

/// The longest name of a length, and a space.
const BIN_NAME_WIDTH: usize = 12;

impl UseScreen {
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let Some((room_use, place)) = self.room_use().zip(self.place()) else {
            return self.draw_placeholder(frame, area);
        };
        let [top, below] = split_top(area, heat_map::height(area));
        let inside = Panel::new(self.heading(room_use, place))
            .remark(faint(source(room_use, place)))
            .draw(frame, top);
        heat_map::draw(frame, inside, place);

        let [left, right] = split_right(below, if is_wide(area) { 46 } else { 23 });
        days::draw(frame, left, room_use, place, self.day_row);
        draw_visits(frame, right, room_use, place);
    }

    fn draw_placeholder(&self, frame: &mut Frame, area: Rect) {
        let inside = Panel::titled("Use").draw(frame, area);
        let (heading, paragraph) = match &self.found {
            None => ("Reading the lab", None),
            Some(Err(why)) => ("The lab cannot be read", Some(why.as_str())),
            Some(Ok(_)) => ("Nothing is known of the room yet", Some(INTRODUCTION)),
        };
        text::draw_placeholder(frame, inside, heading, paragraph.as_slice());
    }

    fn heading(&self, room_use: &RoomUse, place: &PlaceUse) -> Line<'static> {
        let figure = match place.total.share() {
            Some(_) => format!("  in use {} of known time", place.total.share_text()),
            None => "  unknown".to_owned(),
        };
        let mut heading = Line::from_iter([bold(text::clip(&place.name, 20)), Span::raw(figure)]);
        let places = room_use.places().count();
        if places > 1 {
            heading.push_span(faint(format!(
                "  {}/{places}",
                self.place.min(places - 1) + 1
            )));
        }
        heading
    }
}

fn source(room_use: &RoomUse, place: &PlaceUse) -> String {
    match room_use.scope.basis {
        Basis::Both if place.total.share().is_none() => "no label or belief".to_owned(),
        Basis::Both => format!("by {}", place.total.source()),
        only => format!("by {} only", only.name()),
    }
}

fn draw_visits(frame: &mut Frame, area: Rect, room_use: &RoomUse, place: &PlaceUse) {
    let visits = &place.visits;
    let title = match place.total.share() {
        Some(_) => counted(visits.all.len(), "visit"),
        None => "Visits".to_owned(),
    };
    let inside = Panel::titled(title).draw(frame, area);

    let bins = visits.bins();
    let most = bins.iter().map(|bin| bin.visits).max().unwrap_or(0).max(1);
    let digits = count(most).len();
    let bar_width = usize::from(inside.width).saturating_sub(BIN_NAME_WIDTH + digits + 1);
    let mut lines = Vec::from_iter(bins.iter().map(|bin| {
        let mut line = Line::from(faint(format!("{:<BIN_NAME_WIDTH$}", bin.name)));
        line.push_span(format!("{:>digits$} ", count(bin.visits)));
        line.extend(text::bar(
            bin.visits as f64 / most as f64,
            bar_width,
            theme::GOOD,
        ));
        line
    }));

    if is_wide(frame.area()) {
        let sentences = [
            Some(place.visit_sentence()),
            place.people_sentence(),
            place.class_sentence(),
        ];
        let about = [room_use.summary()]
            .into_iter()
            .chain(room_use.remarks.clone());
        for sentence in sentences.into_iter().flatten().chain(about) {
            lines.push(Line::default());
            lines.extend(text::paragraph(&sentence, theme::PLAIN, inside.width));
        }
    } else if let Some(median) = visits.median() {
        let name = faint(format!("{:<8}", "median"));
        lines.push(Line::from_iter([name, Span::raw(hours(median))]));
    }
    frame.render_widget(Text::from(lines), inside);
}
