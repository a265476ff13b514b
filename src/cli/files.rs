//! Reading inputs and writing outputs. The path `-` is standard input or output.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use spiracle_support::limits;

use crate::report::fail;
use crate::{Outcome, Stop};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// An input's name in messages.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    try_read(path).map_err(|error| fail(Stop::BadInput, format_args!("cannot read {}: {error}", name(path))))
}

pub fn try_read(path: &Path) -> io::Result<Vec<u8>> {
    let limit = limits::FILE_BYTES as u64;
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20));
    let (source, size): (Box<dyn Read>, _) = if is_standard_stream(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1)?;
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub fn write_binary(path: &Path, bytes: &[u8]) -> Outcome {
    if is_standard_stream(path) && io::stdout().is_terminal() {
        return Err(fail(Stop::BadUsage, "will not write a binary to a terminal; name a file with -o"));
    }
    write(path, &[bytes])
}

/// Writes `pieces` one after another. A file ends up with all of them, or stays as it was.
pub fn write(path: &Path, pieces: &[impl AsRef<[u8]>]) -> Outcome {
    let fill = |sink: &mut dyn Write| {
        pieces.iter().try_for_each(|piece| sink.write_all(piece.as_ref()))?;
        sink.flush()
    };
    let written = if is_standard_stream(path) { fill(&mut io::stdout().lock()) } else { replace(path, fill) };
    written.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::ClosedPipe,
        _ => fail(Stop::BadInput, format_args!("cannot write {}: {error}", path.display())),
    })
}

fn replace(path: &Path, fill: impl Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::symlink_metadata(path).ok();
    // Renaming onto a link, a pipe or a device such as /dev/null would destroy it.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&mut File::create(path)?);
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    fill(&mut draft)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
