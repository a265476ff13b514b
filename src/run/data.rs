//! The contents of a resource, and their spelling.

use std::fs::File;
use std::io::{self, Read};
use std::str::FromStr;

use spiracle_interpret::{Addressing, Image, Link, Number, Resource, Sampler, Slot, TexelFormat};
use spiracle_ssa::evaluate::{Float, Format};
use spiracle_support::limits;
use spiracle_support::wording::any_of;

use crate::{Diagnostic, ErrorKind, Errors, Place};

/// What a buffer, an image, a sampler or a constant is given.
///
/// It parses from what `spiracle run` takes: any of these, joined by `+`.
///
/// | part | is |
/// |---|---|
/// | `f32:1,2,3` | numbers of the type `i8` to `i64`, `u8` to `u64`, `f16`, `bf16`, `f32` or `f64` |
/// | `u32x1024:0` | those numbers, so many times |
/// | `@file` | the bytes of a file, or the array in a `.npy` file |
/// | `address:0.1` | the 8 bytes of the address of a binding's buffer |
/// | `image:rgba8,64x64` | makes the bytes the texels of an image, which are zeros if there are none |
/// | `sampler:linear,repeat` | a sampler, alone or with an image |
/// | `null` | alone, a null pointer |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data(pub(super) Resource);

impl Data {
    /// The bytes of these values: numbers, arrays of them, or any type that the `bytemuck` crate can write.
    pub fn new<T: bytemuck::NoUninit>(values: &[T]) -> Self {
        Self(bytemuck::cast_slice(values).to_vec().into())
    }
}

impl FromStr for Data {
    type Err = Errors;

    fn from_str(text: &str) -> Result<Self, Errors> {
        let wrong = |message: String| Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Options);
        let mut resource = Resource::default();
        if text != "null" {
            parts(text).into_iter().try_for_each(|part| add(&mut resource, part)).map_err(wrong)?;
        }
        if let (Some(image), None) = (resource.image, &resource.bytes) {
            append(&mut resource, &[0], image.size()).map_err(wrong)?;
        }
        Ok(Self(resource))
    }
}

/// A `+` joins parts only where one starts after it, since exponents and the names of files have it too.
fn parts(text: &str) -> Vec<&str> {
    let starts_part = |text: &str| {
        let is_kind = |(kind, _): (&str, _)| kind.bytes().all(|byte| byte.is_ascii_alphanumeric());
        text.starts_with('@') || text.split_once(':').is_some_and(is_kind)
    };
    let mut parts = Vec::new();
    let mut start = 0;
    for (join, _) in text.match_indices('+').filter(|(at, _)| starts_part(&text[at + 1..])) {
        parts.push(&text[start..join]);
        start = join + 1;
    }
    parts.push(&text[start..]);
    parts
}

fn add(resource: &mut Resource, part: &str) -> Result<(), String> {
    if let Some(path) = part.strip_prefix('@') {
        let all = resource.bytes.get_or_insert_default();
        return append_file(all, path).map_err(|error| format!("cannot read {path}: {error}"));
    }
    let Some((kind, list)) = part.split_once(':') else {
        return Err(format!(
            "`{part}` is no data: write something like `f32:1,2,3`, `u32x1024:0` or `@file`"
        ));
    };
    let items = list.split(',').map(str::trim);
    match kind {
        "image" if resource.image.is_some() => return Err("the data has two images".into()),
        "sampler" if resource.sampler.is_some() => return Err("the data has two samplers".into()),
        "image" => resource.image = Some(image(list)?),
        "sampler" => resource.sampler = Some(sampler(items)?),
        "address" => {
            let target = binding(list).ok_or(format!("`{list}` is no SET.BINDING"))?;
            resource.links.push(Link { offset: resource.bytes().len(), target });
            append(resource, &[0], 8)?;
        }
        _ => {
            let (name, times) = kind.split_once('x').unwrap_or((kind, "1"));
            let times = times.parse().map_err(|_| format!("`{times}` in `{kind}` is no count"))?;
            let ty = number_type(name)?;
            let is_alike = resource.bytes.is_none() || resource.numbers == Some(ty);
            resource.numbers = is_alike.then_some(ty);
            let numbers = items
                .map(|item| number(ty, item).ok_or(format!("`{item}` is no {name}")))
                .collect::<Result<Vec<_>, _>>()?;
            append(resource, &numbers.concat(), times)?;
        }
    }
    Ok(())
}

fn binding(text: &str) -> Option<Slot> {
    let (set, binding) = text.split_once('.')?;
    Some(Slot::binding(set.parse().ok()?, binding.parse().ok()?))
}

fn append(resource: &mut Resource, bytes: &[u8], times: u64) -> Result<(), String> {
    let all = resource.bytes.get_or_insert_default();
    if times.saturating_mul(bytes.len() as u64).saturating_add(all.len() as u64) > limits::FILE_BYTES as u64 {
        return Err(too_large());
    }
    let repeated = bytes.repeat(times as usize);
    if all.is_empty() {
        *all = repeated;
    } else {
        all.extend(repeated);
    }
    Ok(())
}

fn too_large() -> String {
    format!("the data is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)
}

/// A file may be large, so it is read straight to its place.
fn append_file(all: &mut Vec<u8>, path: &str) -> io::Result<()> {
    let start = all.len();
    let room = (limits::FILE_BYTES - start) as u64;
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    all.try_reserve_exact(length.min(room) as usize)?;
    // A pipe has no length until it is read.
    if length > room || file.take(room + 1).read_to_end(all)? as u64 > room {
        return Err(io::Error::other(too_large()));
    }
    if all[start..].starts_with(b"\x93NUMPY") {
        let header = npy_header_length(&all[start..])?;
        all.drain(start..start + header);
    }
    Ok(())
}

/// Where the array starts, if its bytes are those that a shader would take.
fn npy_header_length(file: &[u8]) -> io::Result<usize> {
    let mut array = file;
    let header = npyz::NpyHeader::from_reader(&mut array)?;
    let problem = match header.dtype() {
        _ if header.order() == npyz::Order::Fortran && header.shape().len() > 1 => "is in Fortran's order",
        ty if is_big_endian(&ty) => "is big-endian",
        ty => match ty.num_bytes().and_then(|size| header.len().checked_mul(size as u64)) {
            Some(size) if size == array.len() as u64 => return Ok(file.len() - array.len()),
            _ => "does not have the size that its header gives",
        },
    };
    Err(io::Error::other(format!("its array {problem}")))
}

fn is_big_endian(ty: &npyz::DType) -> bool {
    match ty {
        npyz::DType::Plain(plain) => plain.endianness() == npyz::Endianness::Big,
        npyz::DType::Array(_, element) => is_big_endian(element),
        npyz::DType::Record(fields) => fields.iter().any(|field| is_big_endian(&field.dtype)),
    }
}

fn number_type(ty: &str) -> Result<Number, String> {
    let format = match ty {
        "i8" | "u8" => Format::Int(8),
        "i16" | "u16" => Format::Int(16),
        "i32" | "u32" => Format::Int(32),
        "i64" | "u64" => Format::Int(64),
        "f16" => Format::Float(Float::F16),
        "bf16" => Format::Float(Float::BF16),
        "f32" => Format::Float(Float::F32),
        "f64" => Format::Float(Float::F64),
        _ => return Err(format!("`{ty}` is no type: choose i8 to i64, u8 to u64, f16, bf16, f32 or f64")),
    };
    Ok(Number { format, is_signed: ty.starts_with('i') })
}

/// The bytes of one number. Hexadecimal digits are its bits.
fn number(Number { format, is_signed }: Number, text: &str) -> Option<Vec<u8>> {
    let bits = match (text.strip_prefix("0x"), format) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= format.mask()),
        (_, Format::Float(float)) => float_bits(float, text),
        _ if !is_signed => text.parse().ok().filter(|&bits| bits <= format.mask()),
        _ => {
            text.parse().ok().filter(|&number| format.signed(number as u64) == number).map(i64::cast_unsigned)
        }
    };
    Some(bits?.to_le_bytes()[..format.width() as usize / 8].to_vec())
}

/// There are none for a number that is too great for the format. Only a word such as `inf` is an infinity.
fn float_bits(float: Float, text: &str) -> Option<u64> {
    let bits = match float {
        // By way of an `f64`, it would be rounded twice.
        Float::F32 => text.parse::<f32>().ok()?.to_bits().into(),
        _ => float.encode(text.parse().ok()?),
    };
    let overflows = float.decode(bits).is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    (!overflows).then_some(bits)
}

fn image(text: &str) -> Result<Image, String> {
    let (name, sizes) =
        text.split_once(',').ok_or("an image needs a format and a size, as in `image:rgba8,64x64`")?;
    let format = TexelFormat::named(name).ok_or_else(|| {
        format!("`{name}` is no format: choose {}", any_of(TexelFormat::ALL.iter().map(|format| format.name)))
    })?;
    let mut extent = [1; 3];
    for (axis, size) in sizes.split('x').enumerate() {
        let wrong = || format!("`{sizes}` is no size: write WIDTH, WIDTHxHEIGHT or WIDTHxHEIGHTxDEPTH");
        *extent.get_mut(axis).ok_or_else(wrong)? = size.parse().map_err(|_| wrong())?;
    }
    Ok(Image { format, extent })
}

fn sampler<'a>(words: impl Iterator<Item = &'a str>) -> Result<Sampler, String> {
    let mut sampler = Sampler::default();
    for word in words {
        match word {
            "nearest" | "linear" => sampler.is_linear = word == "linear",
            "edge" => sampler.addressing = Addressing::Edge,
            "border" => sampler.addressing = Addressing::Border,
            "repeat" => sampler.addressing = Addressing::Repeat,
            "mirror" => sampler.addressing = Addressing::Mirror,
            "unnormalized" => sampler.is_unnormalized = true,
            _ => {
                let choices = "nearest or linear; edge, border, repeat or mirror; and unnormalized";
                return Err(format!("`{word}` is no setting of a sampler: there are {choices}"));
            }
        }
    }
    Ok(sampler)
}
