//! Keys. Dispatch, the footer, the help and `docs/keys.md` all come from one table.

mod binding;
mod table;

pub use binding::{Binding, Group, Scope};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
pub use table::GROUPS;

use super::action::Action;
use super::screen::Screen;

/// What decides which keys work.
#[derive(Clone, Copy)]
pub struct KeyContext {
    pub screen: Screen,
    /// Review holds proposed labels for the selected node.
    pub has_proposals: bool,
    /// The selected node's zone holds numbers.
    pub has_numbers: bool,
}

impl KeyContext {
    /// An earlier group's key hides a later one's.
    pub fn groups(self) -> impl Iterator<Item = &'static Group> {
        GROUPS.iter().filter(move |group| match group.scope {
            Scope::Proposals => self.screen == Screen::Review && self.has_proposals,
            Scope::Numbers => {
                self.has_numbers && matches!(self.screen, Screen::Collect | Screen::Live)
            }
            Scope::Screens(screens) => screens.contains(&self.screen),
        })
    }

    pub fn bindings(self) -> impl Iterator<Item = &'static Binding> {
        self.groups().flat_map(|group| &group.bindings)
    }

    pub fn action(self, key: KeyEvent) -> Option<Action> {
        if is_chord(key) {
            return None;
        }
        let action = self.bindings().find_map(|binding| binding.action(key.code));
        action.cloned()
    }
}

/// Whether Ctrl or Alt makes it another key. Windows reports AltGr, which types letters, as both at
/// once.
pub fn is_chord(key: KeyEvent) -> bool {
    key.modifiers.contains(KeyModifiers::CONTROL) != key.modifiers.contains(KeyModifiers::ALT)
}

pub fn is_ctrl(key: KeyEvent, letter: char) -> bool {
    key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char(letter)
}

/// The key of a class that is a single digit.
pub fn as_digit(class: &str) -> Option<char> {
    class.parse().ok().filter(char::is_ascii_digit)
}
