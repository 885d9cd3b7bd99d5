//! As many keys as fit, the screen's own first. The help has the rest.

use ratatui::text::{Line, Span};

use crate::ui::keys::KeyContext;
use crate::ui::theme;
use crate::ui::widgets::text::faint;

pub fn line(keys: KeyContext, width: u16) -> Line<'static> {
    let mut always = entry("tab", "screen");
    always.extend(entry("?", "help"));
    always.extend(entry("q", "quit"));
    let room = usize::from(width).saturating_sub(always.width());

    let mut line = Line::default();
    let mut taken_keys = Vec::new();
    for binding in keys.bindings() {
        let is_hidden = binding.keys().any(|key| taken_keys.contains(&key));
        taken_keys.extend(binding.keys());
        if let Some(word) = binding.footer_word
            && !is_hidden
        {
            let entry = entry(&binding.name.replace(' ', ""), word);
            if line.width() + entry.width() > room {
                break;
            }
            line.extend(entry);
        }
    }
    line.push_span(" ".repeat(room - line.width()));
    line.extend(always);
    line
}

fn entry(keys: &str, word: &str) -> Line<'static> {
    Line::from_iter([
        Span::styled(keys.to_owned(), theme::KEY),
        faint(format!(" {word}  ")),
    ])
}
