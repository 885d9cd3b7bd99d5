//! Asking which class of a zone means that nobody is there.

use std::io::{self, IsTerminal};

use color_eyre::eyre::Result;
use tacit_lab::Zone;

use crate::collector::{Request, Session};

/// Asks about each of `zones` that is in doubt. With nobody to ask, it says how to answer later.
pub fn settle<'a>(zones: impl Iterator<Item = &'a Zone>, session: &mut Session) -> Result<()> {
    let mut can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    for zone in zones.filter(|zone| zone.empty.is_in_doubt_among(&zone.classes)) {
        let answered = if can_ask { ask(zone)? } else { None };
        let Some(answered) = answered else {
            eprint_line!("Note: {}.", zone.no_empty_class());
            can_ask = false;
            continue;
        };
        eprint_line!("{}", session.request(Request::SetZone(answered))?);
    }
    Ok(())
}

/// `None` if the user passes.
fn ask(zone: &Zone) -> io::Result<Option<Zone>> {
    let mut answered = zone.clone();
    loop {
        eprint_line!(
            "Which class of {} means that nobody is there? Type one of {}, or only Enter for none.",
            zone.name,
            zone.classes.join(", ")
        );
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        if line.trim().is_empty() {
            return Ok(None);
        }
        if answered.set_empty(line.trim()).is_ok() {
            return Ok(Some(answered));
        }
    }
}
