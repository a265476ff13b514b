//! Drops what nothing reaches.
//!
//! Taking the address of a function need not reach it. Front ends fill vtables and formatting tables that
//! only a panic would read. Where nothing can call through a pointer, such a function is dropped too, and
//! its address is just a number.

use cranelift_entity::EntitySet;
use spiracle_grammar::Extension;
use spiracle_llvm::{
    Body, Constant, ConstantData, Definition, Global, GlobalData, Linkage, Module, Obstacle, Op,
};
use spiracle_support::Diagnostic;

use super::aliases::underlying_global;
use super::constructors::{Constructors, NEVER_RUNS};
use super::is_defined_kernel;
use crate::{Program, builtins};

/// Keeps what the `named` kernels reach. Without any, it keeps what another module may ask for too.
pub(super) fn keep_only(
    program: &mut Program,
    named: Option<&[Global]>,
    constructors: &Constructors,
) -> Result<(), Diagnostic> {
    let module = &program.module;
    let mut reach = Reach::new(module);
    let is_root = |&global: &Global| {
        let data = &module.globals[global];
        is_defined_kernel(data) || is_public(data) || data.obstacle == Some(Obstacle::Assembly)
    };
    match named {
        Some(named) => reach.flood(named.iter().chain(&constructors.kernels).copied()),
        None => reach.flood(module.globals.keys().filter(is_root)),
    }
    let are_addresses_called = reach.calls_unknown_code
        || named.is_none() && reach.shows_an_address
        || program.target.allows(Extension::SPV_INTEL_function_pointers) && named.is_none();
    if are_addresses_called {
        reach.follow_addresses();
    }
    let needed = reach.globals;
    check_unneeded(module, &constructors.others, &needed)?;
    program.findings.has_uncalled_addresses = !are_addresses_called;
    let Module { globals, constants, types, .. } = &mut program.module;
    for (global, data) in globals.iter_mut() {
        match &mut data.definition {
            Definition::Function(function) if !needed.contains(global) => function.body = None,
            definition if !needed.contains(global) => *definition = Definition::Absent,
            // The type information in a vtable points to those of C++'s run-time library.
            Definition::Variable(variable)
                if !are_addresses_called && data.name.starts_with("_ZTVN10__cxxabiv1") =>
            {
                variable.initializer = Some(constants.zero(types, variable.ty));
                data.linkage = Linkage::Internal;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether another module may count on this definition. One that needs a `linkonce` has its own copy.
fn is_public(data: &GlobalData) -> bool {
    let is_defined = data.body().is_some()
        || data.obstacle.is_some()
        || data.variable().is_some_and(|variable| variable.initializer.is_some());
    is_defined && data.is_exported() && !matches!(data.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr)
}

/// Fails if one of `constructors` may set up a variable that is `needed`.
fn check_unneeded(
    module: &Module,
    constructors: &[Global],
    needed: &EntitySet<Global>,
) -> Result<(), Diagnostic> {
    let mut reach = Reach::new(module);
    reach.flood(constructors.iter().copied());
    reach.follow_addresses();
    let is_set_up = |&(global, data): &(Global, &GlobalData)| {
        needed.contains(global)
            && reach.globals.contains(global)
            && data.variable().is_some_and(|variable| !variable.is_constant)
    };
    match module.globals.iter().find(is_set_up) {
        Some((global, data)) => {
            Err(module.error(global, data.origin, &format!("a constructor sets it up, but {NEVER_RUNS}")))
        }
        None => Ok(()),
    }
}

struct Reach<'a> {
    module: &'a Module,
    globals: EntitySet<Global>,
    /// The constants that were met in public view, and those that were met at all.
    shown: EntitySet<Constant>,
    seen: EntitySet<Constant>,
    pending: Vec<Global>,
    /// The functions whose address is taken, and that are not followed yet.
    addressed: Vec<Global>,
    /// Whether there is an indirect call, or one of an import, which may make one.
    calls_unknown_code: bool,
    /// Whether the address of a function is anywhere but in a table that is the module's own.
    shows_an_address: bool,
}

impl<'a> Reach<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            module,
            globals: EntitySet::new(),
            shown: EntitySet::new(),
            seen: EntitySet::new(),
            pending: Vec::new(),
            addressed: Vec::new(),
            calls_unknown_code: false,
            shows_an_address: false,
        }
    }

    fn flood(&mut self, roots: impl IntoIterator<Item = Global>) {
        self.pending.extend(roots);
        while let Some(global) = self.pending.pop() {
            if !self.globals.insert(global) {
                continue;
            }
            let data = &self.module.globals[global];
            match &data.definition {
                Definition::Function(function) => match &function.body {
                    Some(body) => self.visit_body(body),
                    None => self.calls_unknown_code |= builtins::classify(data).is_none(),
                },
                Definition::Variable(variable) => {
                    if let Some(value) = variable.initializer {
                        self.visit_constant(value, is_public(data));
                    }
                }
                &Definition::Alias(aliasee) => self.visit_constant(aliasee, false),
                Definition::Absent => {}
            }
        }
    }

    fn follow_addresses(&mut self) {
        while !self.addressed.is_empty() {
            let functions = std::mem::take(&mut self.addressed);
            self.flood(functions);
        }
    }

    fn visit_body(&mut self, body: &Body) {
        let module = self.module;
        for local in body.dominance_order().into_iter().flat_map(|block| body.block(block)) {
            let mut operands = body.operands(local);
            if body[local].op == Op::Call {
                let callee = module.global_at(operands[0]);
                self.calls_unknown_code |= callee.is_none();
                self.pending.extend(callee);
                operands = &operands[usize::from(callee.is_some())..];
                // A builtin such as `enqueue_kernel` runs the function that it is given.
                if callee.is_some_and(|callee| module.globals[callee].body().is_none()) {
                    let given = operands.iter().filter_map(|it| underlying_global(module, it.as_constant()?));
                    self.pending.extend(given);
                }
            }
            for constant in operands.iter().filter_map(|operand| operand.as_constant()) {
                self.visit_constant(constant, true);
            }
        }
    }

    fn visit_constant(&mut self, constant: Constant, is_shown: bool) {
        let is_new = self.seen.insert(constant) | (is_shown && self.shown.insert(constant));
        if !is_new {
            return;
        }
        let module = self.module;
        match module.constants[constant] {
            ConstantData::Global(global) if module.globals[global].function().is_some() => {
                self.addressed.push(global);
                self.shows_an_address |= is_shown;
            }
            ConstantData::Global(global) => self.pending.push(global),
            _ => {
                module.constants.parts(constant).iter().for_each(|&part| self.visit_constant(part, is_shown))
            }
        }
    }
}
