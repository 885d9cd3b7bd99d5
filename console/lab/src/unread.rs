//! Files that lie among a lab's own and are never read, such as backups and exports.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::log::{Part, UNTIMED_FOLDER};
use crate::{Lab, files, labels, models, reports, samples};

impl Lab {
    /// The files that Tacit passes over, in order, and relative to the lab's folder.
    pub fn unread_files(&self) -> Vec<PathBuf> {
        let mut unread = self.copies_of_labels();
        unread.extend(outside_daily_log(&self.folder.join(reports::FOLDER)));

        let nodes = self.roster.all_nodes();
        let own_folders: HashSet<_> = nodes.map(|node| self.sample_folder(node)).collect();
        for path in paths_in(&self.folder.join(samples::FOLDER)) {
            if own_folders.contains(&path) {
                let folders = samples::log_folders(&path);
                let inside = folders.iter().flat_map(|folder| outside_daily_log(folder));
                unread.extend(inside.filter(|path| !folders.contains(path)));
            } else {
                unread.push(path);
            }
        }

        let stored = paths_in(&self.folder.join(models::FOLDER));
        unread.extend(stored.filter(|path| path.is_file() && models::id_in(&name(path)).is_none()));

        unread.sort();
        let relative = unread
            .iter()
            .map(|path| files::relative(&self.folder, path));
        relative.collect()
    }

    /// People keep files of their own in the lab's folder, so only these may be mistaken there.
    fn copies_of_labels(&self) -> Vec<PathBuf> {
        let is_read =
            |path: &Path| Part::at(path.into()).is_some_and(|part| part.stem == labels::STEM);
        paths_in(&self.folder)
            .filter(|path| name(path).to_lowercase().starts_with(labels::STEM) && !is_read(path))
            .collect()
    }
}

fn outside_daily_log(folder: &Path) -> impl Iterator<Item = PathBuf> {
    paths_in(folder)
        .filter(|path| !path.ends_with(UNTIMED_FOLDER))
        .filter(|path| Part::at(path.clone()).is_none_or(|part| part.date().is_none()))
}

/// Without the hidden files that file managers and editors leave.
fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files::entries(folder)
        .filter(|entry| !files::name_starts_with(entry, "."))
        .map(|entry| entry.path())
}

fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
