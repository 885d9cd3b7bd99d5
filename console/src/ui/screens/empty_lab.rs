//! What stands in for every screen until the lab has a node.

use ratatui::Frame;
use ratatui::layout::Rect;
use tacit_lab::names;

use crate::ui::shared::Shared;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text;

const FIRMWARE_ADVICE: &str = "`tacit flash` writes Tacit's firmware to a board. A sketch that \
                               prints numbers works as it is.";
const NO_HARDWARE_ADVICE: &str = "No hardware? `tacit demo` simulates a room, and `tacit import` \
                                  takes a log that you have.";

pub fn draw(frame: &mut Frame, area: Rect, shared: &Shared) {
    let links = &shared.snapshot.links;
    let (heading, next_step) = if links.is_empty() {
        let step = "Plug in a board and press `p` in Collect. It appears by itself.";
        ("This lab has no node yet", step.to_owned())
    } else {
        let links = names::listed(links.iter().map(|link| link.name.as_str()));
        let step = format!("Listening on {links}. A board takes a few seconds to start.");
        ("Waiting for a node to speak", step)
    };
    let paragraphs = [&next_step, FIRMWARE_ADVICE, NO_HARDWARE_ADVICE];
    let inside = Panel::untitled().draw(frame, area);
    text::draw_placeholder(frame, inside, heading, &paragraphs);
}
