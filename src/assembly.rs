//! SPIR-V assembly text, to and from binaries.

use spiracle_asm::{Assembled, AssemblyOptions, Names};
use spiracle_binary::Module;

use crate::{Diagnostic, ErrorKind, Errors, Input, InputKind, Place, TargetEnv};

pub use spiracle_asm::Style as DisassembleOptions;

/// How to [`assemble`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// The module gets this environment's newest version. Without one it gets the version of a
    /// leading `; Version: 1.3` comment, or else the latest.
    pub target_env: Option<TargetEnv>,
    /// Whether `%7` is id 7, with other names filling the gaps.
    pub preserve_numeric_ids: bool,
}

/// Turns assembly text into the words that it spells, valid or not.
///
/// ```
/// let words = spiracle::assemble(&spiracle::Input::new("OpCapability Shader"), &Default::default())?;
/// assert_eq!(words[5..], [0x0002_0011, 1]);
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn assemble(input: &Input<'_>, options: &AssembleOptions) -> Result<Vec<u32>, Errors> {
    input.expect(&[InputKind::Assembly])?;
    if input.text().is_empty() {
        return Err(Diagnostic::error(Place::Whole, "the input is empty").into());
    }
    let version = options.target_env.map(TargetEnv::max_version);
    let options = AssemblyOptions { version, preserve_numeric_ids: options.preserve_numeric_ids };
    input.locating(|| {
        let words = spiracle_asm::assemble(input.text().as_bytes(), options)?;
        Ok(input.undecodable_text().map_or(Ok(words), |text| spiracle_asm::assemble(text, options))?)
    })
}

/// Assembles for a later stage, whose messages use the text's lines and names.
///
/// The module has the version of a `; Version:` comment, or else the newest that `env` accepts.
pub(crate) fn assemble_module(input: &Input<'_>, env: TargetEnv) -> Result<Assembled, Diagnostic> {
    let text = input.text().as_bytes();
    let version = spiracle_asm::version_comment(text).unwrap_or(env.max_version());
    let options = AssemblyOptions { version: Some(version), preserve_numeric_ids: false };
    let mut assembled = spiracle_asm::assemble_module(text, options)?;
    // Strings keep bytes that are not UTF-8, while places stay those of the decoded text.
    if let Some(text) = input.undecodable_text() {
        let origins =
            assembled.module.instructions().map(|instruction| assembled.module.origin(instruction.index()));
        let origins = origins.collect();
        assembled.module = Module::from_words(spiracle_asm::assemble(text, options)?)?;
        assembled.module.set_origins(origins);
    }
    Ok(assembled)
}

/// Assembly text. It is UTF-8 unless a string in the module is not.
#[derive(Clone, Debug)]
pub struct Disassembly(pub(crate) Vec<u8>);

impl Disassembly {
    /// The exact text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl std::fmt::Display for Disassembly {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

/// Turns a binary of either byte order, or a hexadecimal dump of one, into assembly text.
///
/// ```
/// let binary = [0x0723_0203_u32, 0x0001_0000, 0, 2, 0, 0x0002_0013, 1].map(u32::to_le_bytes);
/// let text = spiracle::disassemble(&spiracle::Input::new(binary.as_flattened()), &Default::default())?;
/// assert!(text.to_string().ends_with("%void = OpTypeVoid\n"));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn disassemble(input: &Input<'_>, options: &DisassembleOptions) -> Result<Disassembly, Errors> {
    let mut text = Vec::new();
    disassemble_into(input, options, |piece| text.extend_from_slice(piece))?;
    Ok(Disassembly(text))
}

/// Like [`disassemble`], but hands the text to `sink` piece by piece, which is quicker for a large
/// module. An error may come after some pieces.
pub fn disassemble_into(
    input: &Input<'_>,
    options: &DisassembleOptions,
    mut sink: impl FnMut(&[u8]) + Send,
) -> Result<(), Errors> {
    input.expect(&[InputKind::Binary])?;
    let module = input.locating(|| {
        Ok(spiracle_asm::read_hex_dump(input.text()).unwrap_or_else(|| Module::from_bytes(input.bytes()))?)
    })?;
    Ok(spiracle_asm::disassemble_into(&module, *options, &mut sink)?)
}

/// The control flow of one function, or of all, as a Graphviz graph. The input is anything that
/// [`crate::compile`] takes. Merge edges are dashed and continue edges dotted.
///
/// ```
/// let text = "%f = OpFunction %void None %type  %spin = OpLabel  OpBranch %spin  OpFunctionEnd";
/// let graph = spiracle::control_flow_graph(&spiracle::Input::new(text), Some("f"))?;
/// assert!(graph.contains("4 [label=\"%spin\"]") && graph.contains("4 -> 4"));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn control_flow_graph(input: &Input<'_>, function: Option<&str>) -> Result<String, Errors> {
    let crate::compile::Lowered { module, names, .. } = crate::compile::lower(input, &Default::default())?;
    let names = names.unwrap_or_else(|| Names::friendly(&module));
    Ok(spiracle_asm::control_flow_graph(&module, &names, function)
        .map_err(|error| error.of_kind(ErrorKind::Options))?)
}
