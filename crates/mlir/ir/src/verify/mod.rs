//! Checks that operations obey their rows, and that definitions dominate their uses.
//!
//! An isolated op, such as a function, is checked on its own and reports its first error.

mod accepted;
mod dominance;
mod signature;
mod structure;

use std::fmt::Display;

use spiracle_support::{Diagnostic, parallel};

use self::accepted::{Accepted, Signature};
use crate::{Block, Ir, Op, Region, Relation, SymbolTable, Traits, View};

pub type Checked<T = ()> = Result<T, Box<Diagnostic>>;

/// What an op's own checks can see.
pub struct Verifier<'a> {
    pub ir: &'a Ir,
    /// Those of the nearest symbol table.
    pub symbols: &'a SymbolTable,
    /// The nearest function, unless a symbol table is nearer.
    pub function: Option<Op>,
}

impl Ir {
    /// An error at an op.
    #[cold]
    pub fn error(&self, op: Op, message: impl Display) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(self.location(op), message.to_string()))
    }

    /// An error at an op, which starts with the op's name.
    #[cold]
    pub fn op_error(&self, op: Op, message: impl Display) -> Box<Diagnostic> {
        self.error(op, format_args!("'{}' op {message}", self.op_name(op)))
    }
}

/// Fails with [`Ir::op_error`] unless a condition holds. The message is formatted only then.
#[macro_export]
macro_rules! require {
    ($ir:expr, $op:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($ir.op_error($op, format_args!($($message)+)));
        }
    };
}

pub fn verify(ir: &Ir, root: Op) -> Result<(), Vec<Diagnostic>> {
    let verifier = Verifier { ir, symbols: &SymbolTable::default(), function: None };
    let errors = Checker::default().isolated(&verifier, root, Depth::All, &|_| false);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Whether a check goes into the isolated ops that it meets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    All,
    OneScope,
}

/// Checks ops piece by piece, for whoever builds them. It is what one thread keeps for one [`Ir`].
#[derive(Default)]
pub struct Checker {
    defined: dominance::Defined,
    accepted: Accepted,
}

impl Checker {
    /// Checks one op by its row and its own rules, but not what is inside it.
    #[inline]
    pub fn op(&mut self, verifier: &Verifier<'_>, op: Op) -> Checked {
        enter(verifier, &verifier.ir.view(op), &mut self.accepted)
    }

    /// Checks an isolated op and its regions, but not the isolated ops in them. Of an op for which
    /// `has_passed` says that [`Self::op`] took it, only the operands' dominance is left to check.
    pub fn scope(
        &mut self,
        verifier: &Verifier<'_>,
        op: Op,
        has_passed: impl Fn(&View<'_>) -> bool + Sync,
    ) -> Checked {
        let errors = self.isolated(verifier, op, Depth::OneScope, &has_passed);
        errors.into_iter().next().map_or(Ok(()), |error| Err(error.into()))
    }

    /// Checks an isolated op, then the isolated ops in it side by side, then the rules that span those.
    fn isolated(
        &mut self,
        outer: &Verifier<'_>,
        op: Op,
        depth: Depth,
        has_passed: &(impl Fn(&View<'_>) -> bool + Sync),
    ) -> Vec<Diagnostic> {
        let ir = outer.ir;
        let own_symbols = ir.has_trait(op, Traits::SYMBOL_TABLE).then(|| SymbolTable::new(ir, op));
        let inner = Verifier {
            ir,
            symbols: own_symbols.as_ref().unwrap_or(outer.symbols),
            function: if ir.has_trait(op, Traits::FUNCTION) {
                Some(op)
            } else {
                outer.function.filter(|_| own_symbols.is_none())
            },
        };
        let mut walk = Walk {
            verifier: &inner,
            accepted: &mut self.accepted,
            has_passed,
            isolated: Vec::new(),
            dominance: dominance::Tracker::new(ir, &mut self.defined),
        };
        if let Err(error) = enter(outer, &ir.view(op), walk.accepted).and_then(|()| walk.regions(op)) {
            return vec![*error];
        }
        let Walk { isolated, dominance, .. } = walk;
        if depth == Depth::All && !isolated.is_empty() {
            let check = |checker: &mut Self, &op: &Op| checker.isolated(&inner, op, depth, has_passed);
            let errors = parallel::map(&isolated, ir.work(), Self::default, check).concat();
            if !errors.is_empty() {
                return errors;
            }
        }
        let unique = own_symbols.as_ref().map_or(Ok(()), |symbols| structure::check_symbols(ir, symbols));
        let outcome = unique.and_then(|()| leave(&inner, op)).and_then(|()| dominance.finish());
        outcome.err().map(|error| *error).into_iter().collect()
    }
}

/// Checks an op, but not what is inside it.
#[inline(always)]
fn enter(verifier: &Verifier<'_>, op: &View<'_>, accepted: &mut Accepted) -> Checked {
    let signature = Signature::of(verifier.ir, op);
    match (op.def, signature) {
        (Some(def), Some(signature)) if accepted.has(signature) => {
            structure::check_traits(verifier, op.op, def.traits)?;
            match def.form.verify {
                Some(verify) if !def.traits.has(Traits::SELF_CONTAINED) => verify(verifier, op.op),
                _ => Ok(()),
            }
        }
        _ => {
            check_alone(verifier, op.op)?;
            // A free-form relation may look beyond the signature.
            let relations = op.def.map_or(&[][..], |def| def.form.relations);
            if let Some(signature) = signature
                && !relations.iter().any(|relation| matches!(relation, Relation::Holds(..)))
            {
                accepted.insert(verifier.ir, op, signature);
            }
            Ok(())
        }
    }
}

#[inline(never)]
fn check_alone(verifier: &Verifier<'_>, op: Op) -> Checked {
    structure::check_dialect_attributes(verifier.ir, op)?;
    let Some(def) = verifier.ir.def(op) else { return Ok(()) };
    signature::check(verifier.ir, op, def.form)?;
    structure::check_traits(verifier, op, def.traits)?;
    def.form.verify.map_or(Ok(()), |verify| verify(verifier, op))?;
    if def.traits.has(Traits::FUNCTION) { structure::check_function(verifier.ir, op) } else { Ok(()) }
}

fn leave(verifier: &Verifier<'_>, op: Op) -> Checked {
    verifier.ir.def(op).and_then(|def| def.form.verify_regions).map_or(Ok(()), |verify| verify(verifier, op))
}

/// A walk over the inside of one isolated op.
struct Walk<'a, F> {
    verifier: &'a Verifier<'a>,
    accepted: &'a mut Accepted,
    has_passed: &'a F,
    /// The isolated ops that it met, which get walks of their own.
    isolated: Vec<Op>,
    dominance: dominance::Tracker<'a>,
}

impl<F: Fn(&View<'_>) -> bool> Walk<'_, F> {
    fn regions(&mut self, owner: Op) -> Checked {
        let ir = self.verifier.ir;
        for &region in ir.regions(owner) {
            self.dominance.open(owner, region);
            ir.blocks(region).iter().try_for_each(|&block| self.block(owner, region, block))?;
            self.dominance.close();
        }
        Ok(())
    }

    fn block(&mut self, owner: Op, region: Region, block: Block) -> Checked {
        let ir = self.verifier.ir;
        self.dominance.enter(block);
        for op in ir.views(block) {
            self.dominance.check_operands(&op, block);
            if op.has_trait(Traits::ISOLATED) {
                self.isolated.push(op.op);
            } else if !(self.has_passed)(&op) {
                enter(self.verifier, &op, self.accepted)?;
                if !op.regions().is_empty() {
                    self.regions(op.op)?;
                    leave(self.verifier, op.op)?;
                }
            }
            self.dominance.define_results(&op, block);
        }
        structure::check_block_end(ir, owner, region, block)
    }
}
