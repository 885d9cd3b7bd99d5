//! A finished report, and writing it to a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::latex::PaperTable;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(
        "cannot write {}: {cause}. Choose another place, or check its permissions",
        .path.display()
    )]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot draw a figure: {0}")]
    Draw(#[from] plotters::drawing::DrawingAreaErrorKind<io::Error>),
}

/// A page or a table, and the figures and tables that go beside it.
pub struct Report {
    pub(super) page: ReportFile,
    pub(super) attachments: Vec<ReportFile>,
}

pub(super) struct ReportFile {
    /// It starts as the page's does, and holds no text of a user's.
    pub name: String,
    pub content: String,
}

impl Report {
    /// Returns the page's path. Files of an earlier report of the same kind are replaced.
    pub fn write(&self, folder: &Path) -> Result<PathBuf, ReportError> {
        fs::create_dir_all(folder).map_err(|cause| ReportError::Write {
            path: folder.to_owned(),
            cause,
        })?;
        for attachment in &self.attachments {
            attachment.write(folder)?;
        }
        self.page.write(folder)
    }
}

impl ReportFile {
    /// `STEM.csv` and `STEM.tex`.
    pub fn of_table(stem: &str, csv: String, table: &PaperTable) -> [Self; 2] {
        [("csv", csv), ("tex", table.latex(stem))].map(|(extension, content)| Self {
            name: format!("{stem}.{extension}"),
            content,
        })
    }

    fn write(&self, folder: &Path) -> Result<PathBuf, ReportError> {
        let path = folder.join(&self.name);
        // It may be a link, and what that leads to is not ours to replace.
        let _ = fs::remove_file(&path);
        match fs::write(&path, &self.content) {
            Ok(()) => Ok(path),
            Err(cause) => Err(ReportError::Write { path, cause }),
        }
    }
}
