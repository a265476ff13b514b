//! An output file that takes its name only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::files::is_standard_stream;

pub enum Draft {
    /// It is in no folder, so nothing is left of it however the process ends.
    #[cfg(target_os = "linux")]
    Nameless(File),
    Named(NamedTempFile),
}

impl Draft {
    /// A new file that can take the place of `path`. There is none for a stream, a link, a pipe or a
    /// device such as /dev/null, which renaming would destroy.
    pub fn for_path(path: &Path) -> io::Result<Option<Self>> {
        let old = fs::symlink_metadata(path).ok();
        if is_standard_stream(path) || old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(None);
        }
        let mut draft = Self::new(folder_of(path))?;
        if let Some(old) = old {
            draft.file().set_permissions(old.permissions())?;
        }
        Ok(Some(draft))
    }

    fn new(folder: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if let Some(file) = linux::nameless_in(folder) {
            return Ok(Self::Nameless(file));
        }
        tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft)).map(Self::Named)
    }

    pub fn file(&mut self) -> &mut File {
        match self {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => file,
            Self::Named(named) => named.as_file_mut(),
        }
    }

    pub fn publish(self, path: &Path) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => linux::publish(&file, path),
            Self::Named(named) => named.persist(path).map(drop).map_err(|failure| failure.error),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags, linkat, open, renameat_with};

    /// Where an open file can be named from.
    const OPEN_FILES: &str = "/proc/self/fd";

    /// Not every file system has such files.
    pub fn nameless_in(folder: &Path) -> Option<File> {
        let file =
            open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from_raw_mode(0o666));
        file.ok().filter(|_| Path::new(OPEN_FILES).is_dir()).map(File::from)
    }

    pub fn publish(file: &File, path: &Path) -> io::Result<()> {
        let open = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        let name = |name: &Path| Ok(linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        match name(path) {
            Err::<_, io::Error>(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome,
        }
        let named = tempfile::Builder::new().make_in(super::folder_of(path), name)?;
        // Swapping is as atomic as renaming, but does not make ext4 wait to write the new file out.
        // The old contents then go with the draft's name.
        if renameat_with(CWD, named.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
        named.persist(path).map_err(|failure| failure.error)
    }
}
