//! Opening the lab in a folder that need not hold one.

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Config, Lab};

pub fn open_if_present(folder: &Path) -> Result<Option<Lab>> {
    if !Lab::exists(folder) {
        return Ok(None);
    }
    Ok(Some(Lab::open(folder)?))
}

pub fn open_or_create(folder: &Path) -> Result<Lab> {
    if let Some(lab) = open_if_present(folder)? {
        return Ok(lab);
    }
    let lab = Lab::create(folder, Config::for_folder(folder))?;
    eprint_line!("Made a lab in {}.", lab.folder().display());
    Ok(lab)
}
