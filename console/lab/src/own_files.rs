//! Keeping what commands write away from the files that a lab is made of.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::log::{Part, UNTIMED_FOLDER};
use crate::{
    CONFIG_FILE, Lab, PRIVATE_FOLDER, ROSTER_FILE, files, import, labels, models, notes, questions,
    reports, runs, samples,
};

/// Linux gives up on a path at this many too.
const MOST_LINKS: usize = 40;

const OWN_NAMES: [&str; 9] = [
    CONFIG_FILE,
    ROSTER_FILE,
    import::SPELLINGS_FILE,
    samples::FOLDER,
    reports::FOLDER,
    models::FOLDER,
    runs::FOLDER,
    UNTIMED_FOLDER,
    PRIVATE_FOLDER,
];

#[derive(Debug, thiserror::Error)]
pub enum DestinationError {
    #[error("{path} would be among the own files of the lab {lab}. Choose another name or folder")]
    InLab { path: PathBuf, lab: PathBuf },
    #[error("cannot find where {path} leads: {cause}")]
    Unresolved { path: PathBuf, cause: io::Error },
}

/// Refuses a file or folder that is, or would become, part of any lab. The lab in `used_lab`, if
/// there is one, is also known by what it keeps elsewhere behind links.
pub fn check_destination(path: &Path, used_lab: &Path) -> Result<(), DestinationError> {
    let mut route = Route::to(path).map_err(|cause| DestinationError::Unresolved {
        path: path.to_owned(),
        cause,
    })?;
    let is_linked = || linked_places(used_lab).any(|place| route.end.starts_with(place));
    let linking_lab = (Lab::exists(used_lab) && is_linked()).then_some(used_lab);

    route.links.push(route.end);
    let holding_lab = route.links.iter().find_map(|place| lab_that_owns(place));
    match holding_lab.or(linking_lab) {
        Some(lab) => Err(DestinationError::InLab {
            path: path.to_owned(),
            lab: lab.to_owned(),
        }),
        None => Ok(()),
    }
}

fn lab_that_owns(place: &Path) -> Option<&Path> {
    place.ancestors().find_map(|entry| {
        let folder = entry.parent()?;
        (is_own_name(entry.file_name()?) && Lab::exists(folder)).then_some(folder)
    })
}

/// Whether an entry in a lab's folder is Tacit's. Some file systems ignore letter case, and dots at
/// the end.
fn is_own_name(name: &OsStr) -> bool {
    let lower = name.to_string_lossy().to_lowercase();
    let name = lower.trim_end_matches(['.', ' ']);
    let name = name.strip_suffix(".new").unwrap_or(name);
    let is_own_log =
        |part: Part| [labels::STEM, notes::STEM, questions::STEM].contains(&&*part.stem);
    OWN_NAMES.contains(&name) || Part::at(name.into()).is_some_and(is_own_log)
}

/// Where the lab's own files and folders, and each node's, lead if they are links.
fn linked_places(lab: &Path) -> impl Iterator<Item = PathBuf> {
    files::entries(lab)
        .filter(|entry| is_own_name(&entry.file_name()))
        .chain(files::entries(&lab.join(samples::FOLDER)))
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .filter_map(|entry| Some(Route::to(&entry.path()).ok()?.end))
}

/// Where a path leads, though its last parts may not exist yet.
#[derive(Default)]
struct Route {
    /// The links that it passes on the way.
    links: Vec<PathBuf>,
    end: PathBuf,
}

impl Route {
    fn to(path: &Path) -> io::Result<Self> {
        let mut route = Self::default();
        route.follow(&std::path::absolute(path)?)?;
        Ok(route)
    }

    fn follow(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                // `C:` by itself would be the current folder of that drive, which may be a link.
                Component::Prefix(drive) => {
                    self.end = drive.as_os_str().into();
                    continue;
                }
                Component::CurDir => {}
                Component::ParentDir => _ = self.end.pop(),
                _ => self.end.push(component),
            }
            if let Ok(target) = self.end.read_link() {
                if self.links.len() == MOST_LINKS {
                    return Err(io::Error::other("its links go round in a circle"));
                }
                self.links.push(self.end.clone());
                self.end.pop();
                self.follow(&target)?;
            }
        }
        Ok(())
    }
}
