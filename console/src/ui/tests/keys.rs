//! The table of keys as a whole.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crossterm::event::KeyCode::{Char, Enter, Esc};
use ratatui::layout::Size;

use super::rig::{LARGE, Rig, assert_shows};
use crate::ui::keys::{Binding, GROUPS, Group, KeyContext};
use crate::ui::notice::Tone;
use crate::ui::screen::Screen;

#[test]
fn no_key_at_any_size_breaks_a_screen() {
    let mut random = fastrand::Rng::with_seed(1);
    press_at_random(Rig::office(), 600, &mut random);
    press_at_random(Rig::hall(), 200, &mut random);
    press_at_random(Rig::empty(), 150, &mut random);
}

/// Training and studying take long, and ports belong to the machine, so their keys are left out.
fn press_at_random(mut rig: Rig, presses: usize, random: &mut fastrand::Rng) {
    let keys: Vec<_> = GROUPS
        .iter()
        .flat_map(|group| &group.bindings)
        .flat_map(Binding::keys)
        .filter(|key| !matches!(key, Char('t' | 's' | 'o' | 'p')))
        .collect();
    rig.add_results(1);
    for _ in 0..presses {
        let key = match keys[random.usize(..keys.len())] {
            Enter if rig.app.shared.screen == Screen::Study => Esc,
            Char('c') if rig.app.shared.screen == Screen::Train => Esc,
            key => key,
        };
        rig.size.width = random.u16(50..=LARGE.width);
        rig.size.height = random.u16(12..=LARGE.height);
        rig.tap(key);
        let screen = rig.settled();
        assert!(
            screen.contains("? help") || screen.contains("too small"),
            "{screen}"
        );

        // Most keys do not close a dialog, and the screens would hardly be reached.
        if rig.app.dialog.is_some() && random.u8(..4) == 0 {
            rig.app.dialog = None;
        }
    }
}

#[test]
fn every_screen_survives_the_smallest_window_with_the_most_around_it() {
    let mut rig = Rig::office();
    rig.add_results(4);
    rig.size = Size::new(60, 16);
    let snapshot = rig.snapshot();
    snapshot.alerts = vec!["a link is down".to_owned(); 3];
    snapshot.zones = vec![snapshot.zones[0].clone(); 9];
    rig.app
        .notices
        .show(Tone::Refused, &"a long refusal ".repeat(20));
    for screen in Screen::ALL {
        rig.app.shared.screen = screen;
        assert_shows(&rig.settled(), "? help");
    }
}

#[test]
fn no_key_has_two_meanings_on_one_screen() {
    for screen in Screen::ALL {
        let context = KeyContext {
            screen,
            has_proposals: false,
            has_numbers: false,
        };
        let mut seen = HashSet::new();
        for key in context.bindings().flat_map(Binding::keys) {
            assert!(seen.insert(key), "{key} on {screen:?}");
        }
    }
}

#[test]
fn the_manual_lists_every_key() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/keys.md");
    let manual = fs::read_to_string(path).unwrap();
    for group in GROUPS.iter() {
        let heading = format!("# {}\n", group.title);
        let (_, below) = manual.split_once(&heading).expect(&heading);
        let section = below.split_inclusive("\n#").next().unwrap();
        let table = markdown_table(group);
        assert!(section.contains(&table), "{heading}needs this:\n{table}");
    }
}

fn markdown_table(group: &Group) -> String {
    let mut table = "| Key | Action |\n|---|---|\n".to_owned();
    for binding in &group.bindings {
        let keys = binding.name.replace(' ', "` `");
        table += &format!("| `{keys}` | {} |\n", binding.help);
    }
    table
}
