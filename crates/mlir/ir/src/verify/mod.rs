//! Checks that operations obey their rows, and that definitions dominate their uses.
//!
//! An isolated op, such as a function, is checked on its own and reports its first error.

mod accepted;
mod dominance;
mod signature;
mod structure;

use std::fmt::Display;

use spiracle_support::{Diagnostic, parallel};

pub use self::accepted::Accepted;
use crate::{Block, Ir, Op, Region, SymbolTable, Traits};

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
    let errors = verify_isolated(&verifier, root, &mut Scratch::default());
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Checks one op by its row and its own rules, but not what is inside it.
pub fn verify_alone(verifier: &Verifier<'_>, op: Op, accepted: &mut Accepted) -> Checked {
    let Some(def) = verifier.ir.def(op) else { return Ok(()) };
    accepted.check(verifier.ir, op, def.form)?;
    structure::check_traits(verifier, op, def.traits)?;
    if let Some(verify) = def.form.verify {
        accepted.unless_constant_passed(verifier.ir, op, || verify(verifier, op))?;
    }
    if def.traits.has(Traits::FUNCTION) { structure::check_function(verifier.ir, op) } else { Ok(()) }
}

/// What one thread keeps from one isolated op to the next.
#[derive(Default)]
struct Scratch {
    defined: dominance::Defined,
    accepted: Accepted,
}

fn verify_isolated(
    outer: &Verifier<'_>,
    op: Op,
    Scratch { defined, accepted }: &mut Scratch,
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
        accepted,
        isolated: Vec::new(),
        dominance: dominance::Tracker::new(ir, defined),
    };
    if let Err(error) = enter(outer, op, walk.accepted).and_then(|()| walk.regions(op)) {
        return vec![*error];
    }
    let Walk { isolated, dominance, .. } = walk;
    let nested = match isolated[..] {
        [] => Vec::new(),
        _ => parallel::map(&isolated, ir.op_count(), Scratch::default, |scratch, &op| {
            verify_isolated(&inner, op, scratch)
        }),
    };
    let mut errors = nested.concat();
    if errors.is_empty() {
        let unique = own_symbols.as_ref().map_or(Ok(()), |symbols| structure::check_symbols(ir, symbols));
        errors.extend(
            unique
                .and_then(|()| leave(&inner, op))
                .and_then(|()| dominance.finish())
                .err()
                .map(|error| *error),
        );
    }
    errors
}

#[inline]
fn enter(verifier: &Verifier<'_>, op: Op, accepted: &mut Accepted) -> Checked {
    structure::check_dialect_attributes(verifier.ir, op)?;
    verify_alone(verifier, op, accepted)
}

fn leave(verifier: &Verifier<'_>, op: Op) -> Checked {
    verifier.ir.def(op).and_then(|def| def.form.verify_regions).map_or(Ok(()), |verify| verify(verifier, op))
}

/// A walk over the inside of one isolated op.
struct Walk<'a> {
    verifier: &'a Verifier<'a>,
    accepted: &'a mut Accepted,
    /// The isolated ops that it met, which get walks of their own.
    isolated: Vec<Op>,
    dominance: dominance::Tracker<'a>,
}

impl Walk<'_> {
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
        for op in ir.ops(block) {
            self.dominance.check_operands(op);
            if ir.has_trait(op, Traits::ISOLATED) {
                self.isolated.push(op);
            } else {
                enter(self.verifier, op, self.accepted)?;
                if !ir.regions(op).is_empty() {
                    self.regions(op)?;
                    leave(self.verifier, op)?;
                }
            }
            self.dominance.define_results(op);
        }
        structure::check_block_end(ir, owner, region, block)
    }
}
