//! Keeps one function or variable for each linkage name, and sends all references to it.

use spiracle_grammar::{Capability, Decoration, Extension, LinkageType, Op, is_variable};
use spiracle_ssa::{Global, Globals, Module, Operand, Type, string_of, string_operands};
use spiracle_support::{HashMap, Place};

use crate::unify::Unifier;
use crate::{Error, Options, adapt};

pub struct Symbol {
    input: usize,
    global: Global,
    /// Its position among the functions, if it is one.
    function: Option<usize>,
    name: Vec<u8>,
    linkage: LinkageType,
}

impl Symbol {
    pub fn exported_name(self) -> Option<String> {
        (self.linkage != LinkageType::Import).then(|| String::from_utf8_lossy(&self.name).into_owned())
    }

    fn shown(&self) -> String {
        format!("`{}`", String::from_utf8_lossy(&self.name))
    }

    fn error(&self, module: &Module, problem: String) -> Error {
        Error::new(
            self.input,
            module.globals.get(self.global).attached.origin,
            format!("{} {problem}", self.shown()),
        )
    }

    /// The strongest definition of a name is the one that stays.
    fn strength(&self) -> u8 {
        match self.linkage {
            LinkageType::Import => 0,
            LinkageType::Export => 2,
            _ => 1,
        }
    }
}

/// Where the lists of a module ended, before another was appended.
#[derive(Clone, Copy, Default)]
pub struct Ends {
    declarations: usize,
    functions: usize,
}

impl Ends {
    pub fn of(module: &Module) -> Self {
        Self { declarations: module.declarations.len(), functions: module.functions.len() }
    }
}

/// The symbols after `ends`, which came from this input.
pub fn added(module: &Module, ends: Ends, input: usize) -> Vec<Symbol> {
    let globals = &module.globals;
    let variables =
        module.declarations[ends.declarations..].iter().filter(|&&one| is_variable(globals.get(one).op));
    let functions = (ends.functions..module.functions.len()).map(|at| (module.functions[at].head, Some(at)));
    let symbol = |(global, function)| {
        let parameters =
            globals.decoration(globals.get(global).attached.decorations, Decoration::LinkageAttributes)?;
        Some(Symbol {
            input,
            global,
            function,
            name: string_of(parameters),
            linkage: parameters.last()?.as_literal()?,
        })
    };
    variables.map(|&variable| (variable, None)).chain(functions).filter_map(symbol).collect()
}

pub fn resolve(
    module: &mut Module,
    mut symbols: Vec<Symbol>,
    names: &[String],
    options: Options,
) -> Result<(), Error> {
    symbols.sort_by_key(|symbol| std::cmp::Reverse(symbol.strength()));
    let mut by_name: HashMap<&[u8], &Symbol> = HashMap::default();
    let mut winners = Vec::new();
    let mut binder = Binder { module, names, unifier: Unifier::default(), casts: HashMap::default() };
    for symbol in &symbols {
        match by_name.get(&symbol.name[..]) {
            Some(winner) => binder.bind(symbol, winner)?,
            None => {
                by_name.insert(&symbol.name, symbol);
                winners.push(symbol);
            }
        }
    }
    binder.finish();
    settle_linkage(module, &winners, options)
}

struct Binder<'a> {
    module: &'a mut Module,
    names: &'a [String],
    unifier: Unifier,
    /// The imported variables that have become casts, with their definitions.
    casts: HashMap<Global, Global>,
}

impl Binder<'_> {
    fn bind(&mut self, loser: &Symbol, winner: &Symbol) -> Result<(), Error> {
        let other = &self.names[winner.input];
        if loser.linkage == LinkageType::Export {
            let mut error = loser.error(self.module, format!("is already exported by {other}"));
            if self.module.has_addresses() {
                let hint = "an inline function stays mergeable if it is compiled with `--spirv-ext=+SPV_KHR_linkonce_odr`";
                *error.diagnostic = error.diagnostic.with_note(Place::Whole, hint);
            }
            return Err(error);
        }
        let globals = &self.module.globals;
        let types = type_of(globals, loser).zip(type_of(globals, winner));
        if types.is_some_and(|(own, wanted)| self.unifier.unify(globals, own, wanted)) {
            self.unifier.replace(loser.global, winner.global);
            return Ok(());
        }
        let [own, wanted] = [loser, winner]
            .map(|symbol| type_of(globals, symbol).map(|ty| globals.show(ty)).unwrap_or_default());
        let bridged = match (loser.function, winner.function) {
            _ if !self.module.has_addresses() => None,
            (Some(position), Some(_)) => {
                adapt::function(self.module, &mut self.unifier, position, winner.global)
            }
            (None, None) => {
                self.casts.insert(loser.global, winner.global);
                adapt::variable(self.module, loser.global, winner.global)
            }
            _ => None,
        };
        bridged.ok_or_else(|| {
            loser.error(self.module, format!("has the type {own} here, but {wanted} in {other}"))
        })
    }

    fn finish(self) {
        let Self { module, unifier, casts, .. } = self;
        module.functions.retain(|function| unifier.representative(function.head) == function.head);
        for listed in module.entry_points.iter_mut().flat_map(|entry| &mut entry.interface) {
            *listed = casts.get(listed).copied().unwrap_or(*listed);
        }
        module.replace_globals(|global| unifier.representative(global));
    }
}

fn type_of(globals: &Globals, symbol: &Symbol) -> Option<Type> {
    let declaration = globals.get(symbol.global);
    if declaration.op == Op::Function { declaration.global(1).map(Type) } else { declaration.ty }
}

/// Decides what stays linkable. Vulkan takes no module with the capability `Linkage`, so a program has no exports.
fn settle_linkage(module: &mut Module, symbols: &[&Symbol], options: Options) -> Result<(), Error> {
    let is_program = !options.is_library && !module.entry_points.is_empty();
    let mut left = Vec::new();
    for symbol in symbols {
        let decorations = module.globals.get(symbol.global).attached.decorations;
        let linkage = match symbol.linkage {
            // OpenCL's built-in variables are imports from the driver.
            LinkageType::Import
                if options.needs_definitions
                    && !module.globals.has_decoration(decorations, Decoration::BuiltIn) =>
            {
                return Err(symbol.error(module, "is imported, but no input defines it".to_owned()));
            }
            LinkageType::Import => Some(LinkageType::Import),
            _ if is_program => None,
            LinkageType::LinkOnceODR if !options.keeps_link_once => Some(LinkageType::Export),
            linkage => Some(linkage),
        };
        let kind = Decoration::LinkageAttributes;
        module.attached_mut(symbol.global).decorations = match linkage {
            Some(linkage) => {
                let parameters: Vec<_> =
                    string_operands(&symbol.name).chain([Operand::literal(linkage)]).collect();
                module.globals.with_decoration(decorations, kind, &parameters)
            }
            None => module.globals.without_decoration(decorations, kind),
        };
        left.extend(linkage);
    }
    if left.is_empty() && is_program {
        module.capabilities.retain(|&capability| capability != Capability::Linkage);
    }
    if !left.contains(&LinkageType::LinkOnceODR) {
        module.extensions.retain(|extension| extension != Extension::SPV_KHR_linkonce_odr.name());
    }
    Ok(())
}
