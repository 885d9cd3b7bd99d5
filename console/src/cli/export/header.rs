//! `export --c`: a model as a C header, with a sketch that uses it.

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_learn::c_header::{self, Export};

use super::destination::Destination;
use super::model::ChosenModel;

const DEFAULT_NAME: &str = "tacit_model";

const SIMULATED_NOTE: &str = "/* This model was made from simulated data. */\n";

#[derive(Clone, Copy)]
pub enum Sketch {
    /// For any Arduino, on its serial port.
    Printing,
    Esp32,
}

/// `None` for a `.h` file or standard output, which take the header alone.
pub fn sketch_folder(destination: &Destination) -> Option<&Path> {
    let path = destination.path.as_deref();
    path.filter(|path| path.extension() != Some("h".as_ref()))
}

pub fn export(chosen: &ChosenModel, sketch: Sketch, destination: &Destination) -> Result<()> {
    let name = match destination.path.as_deref().and_then(Path::file_stem) {
        Some(stem) => stem.to_string_lossy(),
        None => DEFAULT_NAME.into(),
    };
    let mut export = c_header::export(&chosen.model, &name)?;
    if chosen.is_simulated {
        export.header.insert_str(0, SIMULATED_NOTE);
    }

    if let Some(folder) = sketch_folder(destination) {
        return write_sketch_folder(&export, sketch, folder, destination);
    }
    destination.write(|out| out.write_all(export.header.as_bytes()))?;
    eprint_line!("That is the header alone. Name a folder with -o to get an example sketch too.");
    Ok(())
}

/// Writes neither file unless both may be written.
fn write_sketch_folder(
    export: &Export,
    sketch: Sketch,
    folder: &Path,
    destination: &Destination,
) -> Result<()> {
    let (code, next_step) = match sketch {
        Sketch::Printing => (
            &export.sketch,
            "With --esp32, the sketch reports to the console over MQTT.",
        ),
        Sketch::Esp32 => (
            &export.esp32_sketch,
            "Fill in the settings and the sensors at the top of the sketch.",
        ),
    };
    let stem = folder.join(&export.name);
    let files = [
        (stem.with_extension("ino"), code),
        (stem.with_extension("h"), &export.header),
    ];
    for (path, _) in &files {
        destination.check_writable(path)?;
    }
    for (path, text) in &files {
        destination.write_file(path, |out| out.write_all(text.as_bytes()))?;
        print_line!("Wrote {}.", path.display());
    }
    eprint_line!("{next_step}");
    Ok(())
}
