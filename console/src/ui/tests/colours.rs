//! Whatever is drawn can be seen on a black terminal and on a white one.

use ratatui::style::{Color, Modifier};

use super::rig::{LARGE, Rig};
use crate::ui::screen::Screen;

/// What WCAG asks of graphics and bold text.
const LEAST_CONTRAST: f64 = 3.0;

/// The colours from 16 to 231 are a cube with these levels of red, green and blue.
const CUBE_LEVELS: [f64; 6] = [0.0, 95.0, 135.0, 175.0, 215.0, 255.0];

/// From 0 for black to 1 for white. `None` for a colour that each terminal chooses for itself.
fn luminance(colour: Color) -> Option<f64> {
    let Color::Indexed(index @ 16..=231) = colour else {
        return None;
    };
    let place = usize::from(index - 16);
    let light = |level: usize| (CUBE_LEVELS[level % 6] / 255.0).powf(2.2);
    Some(0.2126 * light(place / 36) + 0.7152 * light(place / 6) + 0.0722 * light(place))
}

fn shows_on_black_and_white(colour: Color) -> bool {
    let contrasts = |own: f64| [(own + 0.05) / 0.05, 1.05 / (own + 0.05)];
    luminance(colour).is_some_and(|own| contrasts(own).iter().all(|&one| one >= LEAST_CONTRAST))
}

#[test]
fn no_screen_has_a_colour_that_is_lost_on_black_or_white() {
    for mut rig in [Rig::office(), Rig::hall()] {
        rig.size = LARGE;
        rig.add_results(1);
        for screen in Screen::ALL {
            rig.app.shared.screen = screen;
            rig.settled();
            let cells = rig.draw().content;
            for cell in cells.iter().filter(|cell| cell.fg != Color::Reset) {
                let is_dim = cell.modifier.contains(Modifier::DIM);
                assert!(
                    shows_on_black_and_white(cell.fg) && (!is_dim || cell.symbol() == " "),
                    "{}: {cell:?}",
                    screen.name()
                );
            }
        }
    }
}
