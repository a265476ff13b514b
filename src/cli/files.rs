//! Reading inputs and writing outputs. The path `-` is standard input or output.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::ops::Deref;
use std::path::Path;

use filebuffer::FileBuffer;
use spiracle::Input;
use spiracle_support::limits;

use crate::draft::Draft;
use crate::report::fail;
use crate::{Outcome, Stop, threads};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// An input's name in messages.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// From this size on, a file is mapped. Copying it into new memory would take a fifth of a whole run.
const WORTH_MAPPING: usize = 128 << 10;

/// A file's bytes.
pub enum Contents {
    Copied(Vec<u8>),
    Mapped(FileBuffer),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Copied(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Contents {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

pub fn read(path: &Path) -> Outcome<Contents> {
    read_and(path, |_| {})
}

/// [`read`] for an input that is about to become an IR, which the allocator is told of.
pub fn read_for_ir(path: &Path) -> Outcome<Contents> {
    read_and(path, |_size| {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::heap::prepare_for(_size);
    })
}

fn read_and(path: &Path, before_threads: impl FnOnce(usize)) -> Outcome<Contents> {
    let cannot_read = |error| fail(Stop::BadInput, format_args!("cannot read {}: {error}", name(path)));
    let bytes = try_read(path).map_err(cannot_read)?;
    before_threads(bytes.len());
    threads::start_for(bytes.len());
    Ok(bytes)
}

/// The arguments in a file, which are quoted as for a shell. `#` starts a comment.
pub fn read_arguments(path: &Path) -> Outcome<Vec<OsString>> {
    let bytes = read(path)?;
    match shlex::split(&Input::new(&bytes).text().replace("\r\n", "\n").replace('\r', "\n")) {
        Some(words) => Ok(words.into_iter().map(OsString::from).collect()),
        None => Err(fail(Stop::BadUsage, format_args!("{} has a quote that is not closed", name(path)))),
    }
}

pub fn try_read(path: &Path) -> io::Result<Contents> {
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
    let size = size as usize;
    if size >= WORTH_MAPPING
        && let Ok(mapped) = FileBuffer::open(path)
    {
        return Ok(Contents::Mapped(mapped));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size + 1)?;
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        Err(too_large())
    } else {
        Ok(Contents::Copied(bytes))
    }
}

/// Makes a folder for outputs, and those above it.
pub fn make_folder(folder: &Path) -> Outcome {
    std::fs::create_dir_all(folder)
        .map_err(|error| fail(Stop::BadInput, format_args!("cannot make {}: {error}", folder.display())))
}

/// Writes a module.
pub fn write_words(path: &Path, words: &[u32]) -> Outcome {
    refuse_terminal(path)?;
    write(path, &[bytemuck::cast_slice(&little_endian(words))])
}

/// Words in the byte order that files get.
pub fn little_endian(words: &[u32]) -> Cow<'_, [u32]> {
    if cfg!(target_endian = "big") { words.iter().map(|word| word.to_le()).collect() } else { words.into() }
}

/// For an output that will be a binary.
pub fn refuse_terminal(path: &Path) -> Outcome {
    if is_standard_stream(path) && io::stdout().is_terminal() {
        return Err(fail(Stop::BadUsage, "will not write a binary to a terminal; name a file with -o"));
    }
    Ok(())
}

/// Writes `pieces` one after another. A file ends up with all of them, or stays as it was.
pub fn write(path: &Path, pieces: &[impl AsRef<[u8]>]) -> Outcome {
    let fill = |sink: &mut dyn Write| {
        pieces.iter().try_for_each(|piece| sink.write_all(piece.as_ref()))?;
        sink.flush()
    };
    let written = Draft::for_path(path).and_then(|draft| match draft {
        Some(mut draft) => fill(draft.file()).and_then(|()| draft.publish(path)),
        None if is_standard_stream(path) => fill(&mut io::stdout().lock()),
        None => fill(&mut File::create(path)?),
    });
    written.map_err(|error| write_failure(path, &error))
}

/// Less than this waits for more.
const WORTH_A_WRITE: usize = 32 << 10;

/// Writes each piece as `produce` hands it to its sink. If it fails, a file stays as it was, but a stream
/// keeps what it has got.
pub fn write_streamed(
    path: &Path,
    produce: impl FnOnce(&mut (dyn FnMut(&[u8]) + Send)) -> Outcome,
) -> Outcome {
    let mut draft = Draft::for_path(path).map_err(|error| write_failure(path, &error))?;
    // Opening empties the target of a link, so it waits for the first piece.
    let mut device: Option<File> = None;
    let mut write_piece = |piece: &[u8]| match (&mut draft, &mut device) {
        (Some(draft), _) => draft.file().write_all(piece),
        _ if is_standard_stream(path) => io::stdout().write_all(piece).and_then(|()| io::stdout().flush()),
        (_, Some(device)) => device.write_all(piece),
        (_, None) => device.insert(File::create(path)?).write_all(piece),
    };
    let mut written = Ok(());
    let mut small_pieces = Vec::new();
    produce(&mut |piece| {
        if small_pieces.len() + piece.len() < WORTH_A_WRITE {
            return small_pieces.extend_from_slice(piece);
        }
        if written.is_ok() {
            written = write_piece(&small_pieces).and_then(|()| write_piece(piece));
        }
        small_pieces.clear();
    })?;
    let written = written.and_then(|()| write_piece(&small_pieces));
    let published = written.and_then(|()| draft.map_or(Ok(()), |draft| draft.publish(path)));
    published.map_err(|error| write_failure(path, &error))
}

fn write_failure(path: &Path, error: &io::Error) -> Stop {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::ClosedPipe,
        _ => fail(Stop::BadInput, format_args!("cannot write {}: {error}", path.display())),
    }
}
