//! The op tables. A row gives an op's name, its [`Form`](spiracle_ir::Form) and its [`Code`].

/// Lists ops by form. `IAdd` is `spirv.IAdd` for `OpIAdd`; `KHR.AssumeTrue = AssumeTrueKHR` renames
/// one; `GL.Sin` and `CL.sin` are extended instructions; `mlir.loop @ Loop` is a [`Pseudo`] op.
macro_rules! rows {
    ($($form:expr => $($name:ident $(. $more:ident)? $(= $opcode:ident)? $(@ $pseudo:ident)?),+;)*) => {
        pub(super) const ROWS: &[spiracle_ir::OpDef] = &[$($(
            spiracle_ir::OpDef::new(
                concat!("spirv.", stringify!($name) $(, ".", stringify!($more))?),
                &const { $form },
                rows!(@code $name $(. $more)? $(= $opcode)? $(@ $pseudo)?).to_bits(),
            ),
        )+)*];
    };
    (@code GL.$name:ident) => { crate::Code::Glsl(spiracle_grammar::GlslOp::$name) };
    (@code CL.$name:ident) => { crate::Code::OpenCl(spiracle_grammar::OpenClOp::$name) };
    (@code $name:ident $(. $more:ident)? = $opcode:ident) => { crate::Code::Core(spiracle_grammar::Op::$opcode) };
    (@code $name:ident $(. $more:ident)? @ $pseudo:ident) => { crate::Code::Pseudo(crate::Pseudo::$pseudo) };
    (@code $name:ident) => { crate::Code::Core(spiracle_grammar::Op::$name) };
}

/// What every family's file needs.
mod prelude {
    pub use spiracle_grammar::Op as Opcode;
    pub use spiracle_ir::parse::{Parsed, Parser};
    pub use spiracle_ir::print::Printer;
    pub use spiracle_ir::verify::{Checked, Verifier};
    pub use spiracle_ir::{Attr, Form, Ir, Op, OpState, Relation, Syntax, Traits, Type, require};

    pub(crate) use crate::constraints::*;
    pub use crate::types::SpirvType;
    pub use crate::{Code, Pseudo, Spirv, enums, key};

    pub const PURE: Form = Form { traits: Traits::PURE, ..Form::EMPTY };

    /// A pure op whose `verify` looks only at its attributes and types.
    pub const PLAIN: Form = Form { traits: Traits::PURE.and(Traits::SELF_CONTAINED), ..Form::EMPTY };

    pub const SYMMETRIC: Traits = Traits::PURE.and(Traits::COMMUTATIVE);
}

mod access_chains;
mod arithmetic;
mod atomics;
mod branches;
mod calls;
mod casts;
mod composites;
mod constants;
mod constructs;
mod cooperative;
mod extended;
mod functions;
mod generic;
mod groups;
mod images;
mod logical;
mod matrices;
mod memory;
mod module;
mod primitives;
mod recent;
mod variables;

use spiracle_grammar::{GlslOp, Op as Opcode, OpenClOp};
use spiracle_ir::OpDef;

pub use branches::switch_literals;
pub use casts::is_physical_pointer;
pub use constants::is_usable_in_spec_constant;
pub use recent::is_recent;

pub(crate) static FAMILIES: &[&[OpDef]] = &[
    memory::ROWS,
    access_chains::ROWS,
    constants::ROWS,
    variables::ROWS,
    branches::ROWS,
    constructs::ROWS,
    functions::ROWS,
    module::ROWS,
    calls::ROWS,
    composites::ROWS,
    arithmetic::ROWS,
    logical::ROWS,
    casts::ROWS,
    atomics::ROWS,
    groups::ROWS,
    matrices::ROWS,
    cooperative::ROWS,
    images::ROWS,
    primitives::ROWS,
    generic::ROWS,
    extended::ROWS,
    recent::ROWS,
];

/// Which op a row is: the instruction that it stands for, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    Core(Opcode),
    Glsl(GlslOp),
    OpenCl(OpenClOp),
    Pseudo(Pseudo),
    /// An op of another dialect.
    Foreign,
}

macro_rules! pseudo_ops {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The ops that stand for no one instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Pseudo { $($(#[$doc])* $name),* }

        /// By discriminant.
        const PSEUDO: &[Pseudo] = &[$(Pseudo::$name),*];
    };
}

pseudo_ops! {
    Module,
    AddressOf,
    ReferenceOf,
    Selection,
    Loop,
    Merge,
    Yield,
    GlobalVariable,
    GraphOutputs,
    /// `spirv.Op`, `spirv.ExitOp` and `spirv.GlobalOp`: see [`crate::generic`].
    Generic,
    GenericExit,
    GenericGlobal,
}

impl Code {
    const fn to_bits(self) -> u32 {
        match self {
            Self::Foreign => 0,
            Self::Core(opcode) => 1 << 16 | opcode.0,
            Self::Glsl(number) => 2 << 16 | number.0,
            Self::OpenCl(number) => 3 << 16 | number.0,
            Self::Pseudo(pseudo) => 4 << 16 | pseudo as u32,
        }
    }

    /// Of an op with this row.
    #[inline]
    pub fn of(def: Option<&OpDef>) -> Self {
        def.map_or(Self::Foreign, |def| Self::from_bits(def.code))
    }

    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        match (bits >> 16, bits & 0xffff) {
            (1, opcode) => Self::Core(Opcode(opcode)),
            (2, number) => Self::Glsl(GlslOp(number)),
            (3, number) => Self::OpenCl(OpenClOp(number)),
            (4, index) => Self::Pseudo(PSEUDO[index as usize]),
            _ => Self::Foreign,
        }
    }
}

impl From<Opcode> for Code {
    fn from(opcode: Opcode) -> Self {
        Self::Core(opcode)
    }
}

impl From<Pseudo> for Code {
    fn from(pseudo: Pseudo) -> Self {
        Self::Pseudo(pseudo)
    }
}

/// The row of an op, by a search through the tables.
pub fn row_of(code: Code) -> Option<&'static OpDef> {
    crate::SPIRV.rows().find(|row| Code::from_bits(row.code) == code)
}

#[cfg(test)]
mod tests {
    use spiracle_grammar::ExtInstSet;

    use super::*;

    #[test]
    fn every_row_has_a_sound_template_and_a_code_of_its_own() {
        let mut ir = crate::new_ir();
        for row in crate::SPIRV.rows() {
            let kind = ir.op_kind(row.name);
            assert_eq!(ir.kind_def(kind).map(|def| def.code), Some(row.code), "{}", row.name);
            assert_eq!(row_of(Code::from_bits(row.code)).map(|found| found.name), Some(row.name));
            assert_eq!(Code::from_bits(row.code).to_bits(), row.code);
        }
    }

    #[test]
    fn every_glsl_and_opencl_instruction_has_an_op() {
        for entry in ExtInstSet::Glsl.namespace().entries() {
            assert!(row_of(Code::Glsl(GlslOp(entry.value))).is_some(), "{}", entry.name());
        }
        for entry in ExtInstSet::OpenCl.namespace().entries() {
            assert!(row_of(Code::OpenCl(OpenClOp(entry.value))).is_some(), "{}", entry.name());
        }
    }
}
