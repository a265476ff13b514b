//! The backend, from LLVM IR to a valid module and to the numbers that it computes.

mod arithmetic;
mod cases;
mod interpreter;
mod robustness;

use spiracle_backend::Target;
use spiracle_binary::Module;
use spiracle_grammar::Version;
use spiracle_support::Diagnostic;

/// Reads, compiles and validates. `extensions` is as `--spirv-ext` takes it.
fn compile(input: &[u8], extensions: &str) -> Result<Module, Diagnostic> {
    let module = spiracle_llvm::read(input)?;
    let target = Target::new(
        module.triple.as_deref().unwrap_or("spirv64"),
        Version::V1_6,
        extensions.parse().unwrap(),
    );
    let target = target.map_err(|why| Diagnostic::error(spiracle_support::Place::Whole, why))?;
    let (module, places) = spiracle_backend::compile(module, target)?;
    let fault = spiracle_validate::validate(&module, &Default::default()).into_iter().next();
    fault.map_or(Ok(module), |fault| Err(places.locate(fault)))
}
