//! Assembly is written here with `/` between its lines.

mod chip;
mod random;
mod sharing;
mod tidying;

use crate::piece::Spared;

/// Lays lines out as LLVM does.
fn listing(lines: &str) -> String {
    let lay_out = |line: &str| {
        if line.ends_with(':') {
            format!("{line}\n")
        } else {
            format!("\t{}\n", line.replacen(' ', "\t", 1))
        }
    };
    lines.split('/').map(lay_out).collect()
}

fn function(name: &str, body: &str) -> String {
    listing(&format!(
        ".section .text.{name}/{name}:/{body}/.Lfunc_end_{name}:"
    ))
}

fn sparing(names: &[&str], exceptions: &[&str]) -> Spared {
    Spared {
        names: names.iter().map(ToString::to_string).collect(),
        exceptions: exceptions.iter().map(ToString::to_string).collect(),
    }
}
