//! Replacing many of a lab's files so that a crash leaves all the old ones or all the new ones.
//!
//! Drafts are made in a copy of the lab's folders. Once a plan lists them, the change has happened,
//! and whoever next holds the lab's lock finishes moving them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::error::{LabError, Result};
use crate::log::{self, Durability};
use crate::unsynced::{Unsynced, sync_name};
use crate::{PRIVATE_FOLDER, files};

const DRAFTS_FOLDER: &str = "corrected";
const PLAN_FILE: &str = "plan.json";

pub struct Rewrite {
    lab: PathBuf,
    drafts: PathBuf,
    plan: Plan,
    /// By folder and stem.
    drafted_logs: HashSet<(PathBuf, String)>,
    unwritten: Vec<Rows>,
    unsynced: Unsynced,
}

/// Its paths are within the lab.
#[derive(Default, Serialize, Deserialize)]
struct Plan {
    drafted: BTreeSet<PathBuf>,
    removed: BTreeSet<PathBuf>,
}

struct Rows {
    folder: PathBuf,
    stem: String,
    header: Vec<u8>,
    lines: Vec<u8>,
}

impl Rewrite {
    pub fn begin(lab: &Path) -> Result<Self> {
        finish_correction(lab)?;
        Ok(Self {
            lab: lab.to_owned(),
            drafts: drafts_folder(lab),
            plan: Plan::default(),
            drafted_logs: HashSet::new(),
            unwritten: Vec::new(),
            unsynced: Unsynced::default(),
        })
    }

    /// These files go, so all of their rows must be pushed again.
    pub fn replace(&mut self, paths: &[PathBuf]) {
        let paths = paths.iter().map(|path| files::relative(&self.lab, path));
        self.plan.removed.extend(paths);
    }

    /// Where to write what the lab's file `path` will hold.
    pub fn draft_of(&mut self, path: &Path) -> Result<PathBuf> {
        let relative = files::relative(&self.lab, path);
        let draft = self.drafts.join(&relative);
        let folder = files::folder_within(&self.lab, &draft);
        files::make_folder_in(&self.lab, &folder, &mut self.unsynced)
            .map_err(LabError::writing(&draft))?;
        Ok(draft)
    }

    /// The row waits in memory until [`Self::write_rows`].
    pub fn push_row(&mut self, folder: &Path, stem: String, header: &[u8], line: &[u8]) {
        let is_its_log = |rows: &&mut Rows| rows.stem == stem && rows.folder == folder;
        match self.unwritten.iter_mut().find(is_its_log) {
            Some(rows) => rows.lines.extend(line),
            None => self.unwritten.push(Rows {
                folder: folder.to_owned(),
                stem,
                header: header.to_vec(),
                lines: line.to_vec(),
            }),
        }
    }

    pub fn write_rows(&mut self) -> Result<()> {
        for rows in std::mem::take(&mut self.unwritten) {
            let folder = self.draft_log(&rows.folder, &rows.stem)?;
            let durability = Durability::Written(&mut self.unsynced);
            log::append(&folder, &rows.stem, &rows.header, &rows.lines, durability)?;
        }
        Ok(())
    }

    /// Gives the folder of a log's drafts, which start as copies of its files that stay.
    fn draft_log(&mut self, folder: &Path, stem: &str) -> Result<PathBuf> {
        let mut drafts = self.draft_of(&folder.join(stem))?;
        drafts.pop();
        let log = (folder.to_owned(), stem.to_owned());
        if self.drafted_logs.insert(log) {
            for path in log::paths_of(folder, stem)? {
                let relative = files::relative(&self.lab, &path);
                if !self.plan.removed.contains(&relative) {
                    files::replace_file(&self.draft_of(&path)?, &fs::read(&path)?)?;
                }
            }
        }
        Ok(drafts)
    }

    pub fn commit(mut self) -> Result<()> {
        self.list_drafts(&self.drafts.clone());
        let Plan { drafted, removed } = &mut self.plan;
        removed.retain(|path| !drafted.contains(path));

        std::mem::take(&mut self.unsynced).sync()?;
        let plan = serde_json::to_vec(&self.plan)?;
        files::replace_file(&self.drafts.join(PLAN_FILE), &plan)?;
        finish_correction(&self.lab)
    }

    fn list_drafts(&mut self, folder: &Path) {
        for path in files::entries(folder).map(|entry| entry.path()) {
            if path.is_dir() {
                self.list_drafts(&path);
            } else {
                let relative = files::relative(&self.drafts, &path);
                self.plan.drafted.insert(relative);
            }
        }
    }
}

impl Drop for Rewrite {
    /// Drafts that filled the disk would keep the collector from writing.
    fn drop(&mut self) {
        // On Windows, a draft that is still open may keep its folder from being removed.
        self.unsynced = Unsynced::default();
        let _ = finish_correction(&self.lab);
    }
}

fn drafts_folder(lab: &Path) -> PathBuf {
    lab.join(PRIVATE_FOLDER).join(DRAFTS_FOLDER)
}

pub fn has_unfinished_correction(lab: &Path) -> bool {
    drafts_folder(lab).join(PLAN_FILE).exists()
}

/// Finishes a correction that was cut short, or drops it if it had no plan yet. Only the holder of
/// the lab's lock may.
pub fn finish_correction(lab: &Path) -> Result<()> {
    let drafts = drafts_folder(lab);
    if !drafts.exists() {
        return Ok(());
    }
    let plan_path = drafts.join(PLAN_FILE);
    if plan_path.exists() {
        let plan = serde_json::from_slice(&fs::read(&plan_path)?)?;
        carry_out(&plan, lab).map_err(LabError::writing(lab))?;
        fs::remove_file(&plan_path)?;
        sync_name(&plan_path)?;
    }
    Ok(fs::remove_dir_all(drafts)?)
}

/// Any of its steps may have been done before.
fn carry_out(plan: &Plan, lab: &Path) -> io::Result<()> {
    let mut unsynced = Unsynced::default();
    for path in &plan.drafted {
        let draft = drafts_folder(lab).join(path);
        if draft.exists() {
            files::make_folder_in(lab, path.parent().unwrap_or(path), &mut unsynced)?;
            files::rename(&draft, &lab.join(path))?;
        }
        unsynced.add_name(&lab.join(path))?;
    }
    for path in plan.removed.iter().map(|path| lab.join(path)) {
        if path.exists() {
            fs::remove_file(&path)?;
        }
        unsynced.add_name(&path)?;
    }
    unsynced.sync()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &[u8] = b"value\n";

    /// It is to move the row of `a.csv` to the end of `b.csv`.
    fn half_done(lab: &Path) -> Rewrite {
        fs::write(lab.join("a.csv"), "value\n1\n").unwrap();
        fs::write(lab.join("b.csv"), "value\n2\n").unwrap();
        let mut rewrite = Rewrite::begin(lab).unwrap();
        rewrite.replace(&[lab.join("a.csv")]);
        rewrite.push_row(lab, "b".to_owned(), HEADER, b"1\n");
        rewrite.write_rows().unwrap();
        rewrite
    }

    fn contents(lab: &Path) -> [Option<String>; 2] {
        ["a.csv", "b.csv"].map(|name| fs::read_to_string(lab.join(name)).ok())
    }

    #[test]
    fn a_crash_before_the_plan_changes_nothing() {
        let lab = tempfile::tempdir().unwrap();
        let mut crashed = half_done(lab.path());
        // A crash closes files, and does nothing else.
        crashed.unsynced = Unsynced::default();
        std::mem::forget(crashed);
        let before = contents(lab.path());

        finish_correction(lab.path()).unwrap();
        assert_eq!(contents(lab.path()), before);
        assert!(!drafts_folder(lab.path()).exists());
    }

    #[test]
    fn a_change_that_was_cut_short_after_the_plan_is_finished() {
        let lab = tempfile::tempdir().unwrap();
        let rewrite = half_done(lab.path());
        // A folder is not removed as a file is, so the plan's last step fails.
        let obstacle = lab.path().join("a.csv");
        fs::remove_file(&obstacle).unwrap();
        fs::create_dir(&obstacle).unwrap();
        assert!(rewrite.commit().is_err());

        fs::remove_dir(&obstacle).unwrap();
        fs::write(&obstacle, "value\n1\n").unwrap();
        finish_correction(lab.path()).unwrap();
        assert_eq!(
            contents(lab.path()),
            [None, Some("value\n2\n1\n".to_owned())]
        );
    }
}
