//! `export --edge-impulse`: a folder of samples, or one table for the CSV Wizard.

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::names;
use tacit_recording::{Dataset, LabelColumn, Recording, ZoneLog};

use super::destination::Destination;
use crate::cli::options::files::has_extension;

pub fn export(recording: &Recording, features: &[String], destination: &Destination) -> Result<()> {
    let dataset = complete_rows(recording, features)?;
    match &destination.path {
        Some(folder) if !has_extension(folder, "csv") => {
            write_samples(&dataset, folder, destination)
        }
        _ => write_table(&dataset, destination),
    }
}

/// All nodes side by side, with the room's labels if it has any.
fn complete_rows(recording: &Recording, features: &[String]) -> Result<Dataset> {
    let nodes: Vec<_> = recording.nodes.iter().collect();
    let (mut dataset, alignment) = Dataset::unlabelled(recording, &nodes)?;
    if let Some(room) = ZoneLog::room(recording, &nodes)? {
        dataset.label(&room)?;
    }
    dataset.drop_incomplete_rows();
    dataset.select(features)?;
    for note in alignment.notes() {
        eprint_line!("{note}");
    }
    Ok(dataset)
}

fn write_table(dataset: &Dataset, destination: &Destination) -> Result<()> {
    let all_rows = 0..dataset.times.len();
    let label_column = if dataset.target.classes.is_empty() {
        LabelColumn::Omitted
    } else {
        LabelColumn::Included
    };
    destination.write(|out| dataset.write_edge_impulse(all_rows, label_column, out))
}

fn write_samples(dataset: &Dataset, folder: &Path, destination: &Destination) -> Result<()> {
    // Samples left from another export would be uploaded with these, so --force does not help.
    let has_files = folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some());
    ensure!(
        !has_files,
        "{} is not empty. Name a new folder, or empty this one",
        folder.display()
    );

    let samples = dataset.edge_impulse_samples();
    // A sample's label is in its file's name.
    for sample in &samples {
        destination.write_file(&folder.join(&sample.file_name), |out| {
            dataset.write_edge_impulse(sample.rows.clone(), LabelColumn::Omitted, out)
        })?;
    }
    let classes = dataset.target.classes.iter();
    for (class, label) in classes.zip(dataset.edge_impulse_labels()) {
        if *class != label {
            eprint_line!(
                "The class `{}` is called `{label}` in the names of files.",
                names::printable(class)
            );
        }
    }
    print_line!(
        "Wrote {} samples to {}. Upload them with the label taken from the file name.",
        samples.len(),
        folder.display()
    );
    Ok(())
}
