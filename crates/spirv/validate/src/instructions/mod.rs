//! The rules of each opcode, a file for each family.

pub mod access_chains;
mod annotations;
mod arithmetic;
mod atomics;
mod composites;
mod constants;
mod control_flow;
mod conversions;
mod cooperative;
mod debug_info;
mod encoded_floats;
pub mod extended;
mod glsl;
mod groups;
pub mod image;
mod image_operands;
mod image_queries;
mod image_types;
mod logic;
mod memory;
mod miscellaneous;
mod modes;
mod opencl;
mod pipes;
pub mod pointers;
mod qualcomm;
mod rays;
pub mod stages;
pub mod synchronization;
mod tensors;
mod types;
mod variables;

use spiracle_grammar::{Op, OpClass, class_of};

use crate::Inst;
use crate::fault::Check;

#[inline]
pub fn check(i: &Inst<'_>) -> Check {
    by_family(i)?;
    if i.cx.has_encoded_floats { encoded_floats::check(i) } else { Ok(()) }
}

/// The grammar's class picks the family. A family passes on the opcodes that it does not know.
#[inline]
fn by_family(i: &Inst<'_>) -> Check {
    match class_of(i.op) {
        OpClass::Annotation => annotations::check(i),
        OpClass::Arithmetic => arithmetic::check(i),
        OpClass::Atomic => atomics::check(i),
        OpClass::Bit => logic::bits(i),
        OpClass::Composite => composites::check(i),
        OpClass::ConstantCreation => constants::check(i),
        OpClass::ControlFlow | OpClass::Function => control_flow::check(i),
        OpClass::Conversion => conversions::check(i),
        OpClass::Barrier | OpClass::Debug | OpClass::Derivative => miscellaneous::check(i),
        OpClass::Extension => extended::check(i),
        OpClass::Group | OpClass::NonUniform => groups::check(i),
        OpClass::Image => image::check(i),
        OpClass::Memory => memory::check(i),
        OpClass::ModeSetting => modes::check(i),
        OpClass::Pipe => pipes::check(i),
        OpClass::RelationalAndLogical => logic::relations(i),
        OpClass::TypeDeclaration => types::check(i),
        _ => by_opcode(i),
    }
}

/// The families of extensions, whose opcodes the grammar scatters over its classes.
fn by_opcode(i: &Inst<'_>) -> Check {
    const FAMILIES: [fn(&Inst<'_>) -> Check; 5] =
        [miscellaneous::check, cooperative::check, qualcomm::check, rays::check, tensors::check];
    match i.op {
        Op::FDot2MixAcc32VALVE | Op::FDot2MixAcc16VALVE | Op::FDot4MixAcc32VALVE => {
            arithmetic::mixed_dot_product(i)
        }
        _ => FAMILIES.iter().try_for_each(|family| family(i)),
    }
}
