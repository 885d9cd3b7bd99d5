//! Keeping the machine's other users out of a file or a folder.

use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// Makes a folder, and any that lead to it.
pub(crate) fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    #[cfg(windows)]
    replace_access_list(folder)?;
    Ok(())
}

/// Keeps other users out of a folder that exists.
pub fn restrict_folder(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    #[cfg(windows)]
    return replace_access_list(folder);
}

/// An empty file that stays closed to others wherever it is moved.
pub(crate) fn create_draft(folder: &Path) -> io::Result<NamedTempFile> {
    // On Unix, tempfile creates its files for the owner alone.
    let draft = NamedTempFile::new_in(folder)?;
    #[cfg(windows)]
    replace_access_list(draft.path())?;
    Ok(draft)
}

/// Windows gives a new file the access list of its folder, which outside a user's profile lets
/// everyone in.
#[cfg(windows)]
fn replace_access_list(path: &Path) -> io::Result<()> {
    use windows_permissions::constants::{SeObjectType, SecurityInformation};
    use windows_permissions::{LocalBox, SecurityDescriptor, utilities, wrappers};
    use windows_sys::Win32::Foundation::{ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED};

    // Not the file's owner, which in an elevated terminal is the group of administrators.
    let user = utilities::current_process_sid()?;
    // Allow (A) full access (FA) to the user and the system (SY), here and within (OICI).
    let descriptor: LocalBox<SecurityDescriptor> =
        format!("D:(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)").parse()?;
    let outcome = wrappers::SetNamedSecurityInfo(
        path,
        SeObjectType::SE_FILE_OBJECT,
        // A protected list inherits nothing.
        SecurityInformation::Dacl | SecurityInformation::ProtectedDacl,
        None,
        None,
        descriptor.dacl(),
        None,
    );
    let code = outcome.as_ref().err().and_then(io::Error::raw_os_error);
    match code.map(i32::cast_unsigned) {
        // A memory stick's file system has no access lists.
        Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED) => Ok(()),
        _ => outcome,
    }
}
