//! `--board`: a chip, by the name that its [`BoardSpec`] gives it.

use color_eyre::eyre::{Result, bail};
use tacit_protocol::BoardSpec;

pub fn help() -> String {
    let names = all_names();
    format!("Fail unless this board can hold it [possible values: {names}]")
}

/// The start of a name is enough, as in `atmega` or `esp32`.
pub fn parse(text: &str) -> Result<BoardSpec> {
    let start = text.to_lowercase();
    let mut chips = BoardSpec::CHIPS.into_iter();
    match chips.find(|&chip| name(chip).starts_with(&start)) {
        Some(chip) if !start.is_empty() => Ok(chip),
        _ => bail!("choose one of {}", all_names()),
    }
}

fn name(chip: BoardSpec) -> String {
    chip.name.to_lowercase()
}

fn all_names() -> String {
    BoardSpec::CHIPS.map(name).join(", ")
}
