//! `spiracle translate`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use spiracle::{Diagnostic, Input, InputKind, Place};
use spiracle_binary::Module;
use spiracle_ir::print::{Locations, Sink};
use spiracle_translate::{ExportOptions, SourceFile};

use crate::mlir::{self, Diagnosed, Part};
use crate::report::Reporter;
use crate::{Outcome, files};

const EXAMPLES: &str = "\
Examples:
  spiracle translate --no-implicit-module --serialize-spirv shader.mlir -o shader.spv
  spiracle translate --deserialize-spirv shader.spv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("translation").required(true).multiple(true)))]
pub struct Arguments {
    /// Write a spirv.module as a binary, as it is declared
    #[arg(long, group = "translation")]
    serialize_spirv: bool,
    /// Write a binary as a spirv.module
    #[arg(long, group = "translation")]
    deserialize_spirv: bool,
    /// Serialize, then deserialize
    #[arg(long, group = "translation")]
    test_spirv_roundtrip: bool,
    /// Serialize with an OpLine for every op, then deserialize
    #[arg(long, group = "translation")]
    test_spirv_roundtrip_debug: bool,
    /// Also write each serialized module to a new file whose path starts with this
    #[arg(long, value_name = "PREFIX")]
    spirv_save_validation_files_with_prefix: Option<PathBuf>,
    #[command(flatten)]
    flags: mlir::Flags,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let is_round_trip = self.test_spirv_roundtrip || self.test_spirv_roundtrip_debug;
        let (exports, imports) =
            (self.serialize_spirv || is_round_trip, self.deserialize_spirv || is_round_trip);
        let bytes = files::read(&self.flags.input)?;
        let input = Input::new(&bytes);
        let kind = if exports { InputKind::Mlir } else { InputKind::Binary };
        Reporter::new(&self.flags.input, &input).check(input.expect(&[kind]))?;
        if !imports {
            files::refuse_terminal(&self.flags.output)?;
        }
        self.flags.run(&input, |part, sink| {
            let module = if exports {
                self.export(part)?
            } else {
                Module::from_bytes(input.bytes()).map_err(|error| vec![error])?
            };
            if imports {
                return import(part, &module, sink);
            }
            sink(bytemuck::cast_slice(&files::little_endian(module.words())));
            Ok(())
        })
    }

    fn export(&self, part: &mut Part<'_>) -> Diagnosed<Module> {
        let root = part.read()?;
        let name = &files::name(&self.flags.input);
        let source = self.test_spirv_roundtrip_debug.then(|| SourceFile { name, text: part.input.text() });
        let module = match spiracle_dialect::spirv_modules(&part.ir, root)[..] {
            [only] if part.ir.children(root).eq([only]) => only,
            _ => root,
        };
        let options = ExportOptions { source, ..ExportOptions::default() };
        let module = spiracle_translate::export(&part.ir, module, options).map_err(|error| vec![error])?;
        if let Some(prefix) = &self.spirv_save_validation_files_with_prefix {
            save(prefix, &module).map_err(|error| {
                vec![Diagnostic::error(
                    Place::Whole,
                    format!("cannot write {}*.spv: {error}", prefix.display()),
                )]
            })?;
        }
        Ok(module)
    }
}

fn import(part: &mut Part<'_>, module: &Module, sink: Sink<'_>) -> Diagnosed<()> {
    // The text's own named structs must not take the names of the imported ones.
    part.ir = spiracle_dialect::new_ir();
    let root = spiracle_translate::import(&mut part.ir, module)?;
    part.print(root, Locations::Explicit, sink);
    Ok(())
}

fn save(prefix: &Path, module: &Module) -> std::io::Result<()> {
    // With a suffix, a prefix that ends in a slash still has a file name.
    let mut start = prefix.as_os_str().to_owned();
    start.push("-");
    let start = Path::new(&start);
    let (folder, name) = (start.parent().unwrap_or(Path::new("")), start.file_name().unwrap_or_default());
    let mut file = tempfile::Builder::new().prefix(name).suffix(".spv").tempfile_in(folder)?;
    file.write_all(&module.to_bytes())?;
    file.keep().map(drop).map_err(|failure| failure.error)
}
