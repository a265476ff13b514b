//! Lowers the inputs of a link. LLVM IR waits until the exports of all are known, since the backend supplies
//! C's functions, and takes a call for a panic, only where no input has a definition.

use spiracle_binary::Module;

use crate::compile::lower;
use crate::{CompileOptions, Diagnostic, Errors, Input, LinkError, Place};

pub(crate) fn lower_all(inputs: &[Input<'_>], options: &CompileOptions) -> Result<Vec<Module>, LinkError> {
    if !options.kernels.is_empty() {
        let error = Diagnostic::error(
            Place::Whole,
            "kernels are named when an input is compiled, not when it is linked",
        );
        return Err(LinkError { input: None, errors: error.into() });
    }
    #[cfg(feature = "llvm")]
    if inputs.iter().any(llvm::is_llvm) {
        return llvm::lower_all(inputs, options);
    }
    each(inputs, |input| Ok(lower(input, options)?.module))
}

fn each<T, U>(
    inputs: impl IntoIterator<Item = T>,
    mut job: impl FnMut(T) -> Result<U, Errors>,
) -> Result<Vec<U>, LinkError> {
    let outcomes = inputs.into_iter().enumerate();
    outcomes
        .map(|(index, input)| job(input).map_err(|errors| LinkError { input: Some(index), errors }))
        .collect()
}

#[cfg(feature = "llvm")]
mod llvm {
    use spiracle_grammar::LinkageType;
    use spiracle_llvm::Linkage;
    use spiracle_support::HashSet;

    use super::*;
    use crate::InputKind;

    enum Read {
        Llvm(Box<spiracle_llvm::Module>),
        Lowered(Module),
    }

    pub fn is_llvm(input: &Input<'_>) -> bool {
        matches!(input.kind(), InputKind::LlvmText | InputKind::LlvmBitcode)
    }

    pub fn lower_all(inputs: &[Input<'_>], options: &CompileOptions) -> Result<Vec<Module>, LinkError> {
        let read = each(inputs, |input| {
            Ok(if is_llvm(input) {
                Read::Llvm(crate::llvm::read(input)?.into())
            } else {
                Read::Lowered(lower(input, options)?.module)
            })
        })?;
        let exported: HashSet<Box<str>> = read.iter().flat_map(exports).collect();
        each(read, |input| match input {
            Read::Llvm(module) => {
                let names = module.globals.values().map(|global| &global.name);
                let defined = names.filter(|&name| exported.contains(name)).cloned().collect();
                Ok(crate::llvm::lower_beside(*module, options, defined)?.module)
            }
            Read::Lowered(module) => Ok(module),
        })
    }

    fn exports(input: &Read) -> Vec<Box<str>> {
        match input {
            Read::Llvm(module) => {
                let is_own = |linkage| {
                    matches!(linkage, Linkage::Internal | Linkage::Private | Linkage::AvailableExternally)
                };
                let is_defined =
                    |it: &spiracle_llvm::GlobalData| it.body().is_some() || it.function().is_none();
                let exported = module.globals.values().filter(|it| is_defined(it) && !is_own(it.linkage));
                exported.map(|global| global.name.clone()).collect()
            }
            Read::Lowered(module) => {
                let defined =
                    spiracle_backend::linkages(module).filter(|(_, linkage)| *linkage != LinkageType::Import);
                defined.map(|(name, _)| name.into()).collect()
            }
        }
    }
}
