//! Results for people: tables for a terminal, and a folder with one page, its figures and its tables.

mod clusters;
mod deployment;
mod figures;
mod grid;
mod page;
mod predictions;
mod strips;
mod study;
mod tables;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use clusters::clusters_svg;
pub use deployment::{of_deployment, packet_grid, record_grid};
pub use grid::Grid;
pub use predictions::{holds_predictions, write_predictions};
pub use study::of_study;
pub use tables::{
    candidate_grid, choice_grid, confusion_grid, cost_grids, highlights, score_grid, threshold_grid,
};

/// What the marks of [`cost_grids`] mean.
pub const MARKS: &str = "> is recommended, and * marks the best trade-offs between packets and F1.";

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("cannot write {}: {cause}. Choose another place, or check its permissions", .path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot draw a figure: {0}")]
    Draw(#[from] plotters::drawing::DrawingAreaErrorKind<io::Error>),
}

/// File names and their contents. Every name starts with that of the page, and none holds a user's text.
pub struct Report {
    page: String,
    files: Vec<(String, String)>,
}

impl Report {
    /// Returns the page's path. Files of an earlier report of the same kind are replaced.
    pub fn write(&self, folder: &Path) -> Result<PathBuf, ReportError> {
        fs::create_dir_all(folder).map_err(|cause| ReportError::Write {
            path: folder.to_owned(),
            cause,
        })?;
        for (name, content) in &self.files {
            let path = folder.join(name);
            fs::write(&path, content).map_err(|cause| ReportError::Write { path, cause })?;
        }
        Ok(folder.join(&self.page))
    }
}
