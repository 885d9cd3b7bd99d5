//! `tacit stop`

use std::path::Path;

use color_eyre::eyre::Result;

use crate::collector::Client;

pub fn run(folder: &Path) -> Result<()> {
    match Client::attach(folder)? {
        Some(client) => {
            client.stop(folder)?;
            print_line!("Stopped.");
        }
        None => print_line!("Nothing was collecting."),
    }
    Ok(())
}
