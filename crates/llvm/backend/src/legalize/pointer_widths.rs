//! Refuses a module that counts on pointers of another width than the target's.
//!
//! All of SPIR-V's pointers have one width. A data layout may give some address spaces another, as
//! AMDGPU's does to local and private memory. Such a *foreign* pointer is fine as a value, and in an
//! `alloca` that holds nothing else. In any other memory it would overrun the bytes that the front end
//! gave it, and an integer of its width could not hold it.

use spiracle_llvm::{
    Body, CastOp, ConstantData, DataLayout, Intrinsic, Local, Module, Op, Type, TypeData, Value,
};
use spiracle_support::{Diagnostic, HashMap, Place};

use crate::Program;
use crate::target::space;

pub(super) fn check(program: &Program) -> Result<(), Diagnostic> {
    let (module, target_bits) = (&program.module, program.target.pointer_bits);
    let Some(layout) = &module.data_layout else { return Ok(()) };
    let bits = layout.pointer(space::PRIVATE).bits;
    // As in llc, a module for 64-bit SPIR may be narrowed: its address arithmetic only wraps sooner.
    let is_narrowed = bits > target_bits && module.triple.as_ref().is_some_and(|it| it.starts_with("spir"));
    if bits != target_bits && !is_narrowed {
        let message =
            format!("the data layout has {bits}-bit pointers, but the target's have {target_bits} bits");
        let error = Diagnostic::error(Place::Whole, message);
        return Err(match bits {
            32 | 64 => error.with_note(Place::Whole, format!("`--mtriple spirv{bits}` matches the layout")),
            _ => error,
        });
    }
    let mut search = Search { module, layout, target_bits, foreign_spaces: HashMap::default() };
    if !module.types.handles().any(|ty| module.types.is_pointer(ty) && search.foreign_space(ty).is_some()) {
        return Ok(());
    }
    let from_integers = module.constants.containing(|constant| {
        matches!(module.constants[constant], ConstantData::Expression(Op::Cast(CastOp::IntToPtr), ..))
    });
    for (global, data) in module.globals.iter() {
        let refuse = |origin, space| {
            let bits = layout.pointer(space).bits;
            let message = format!(
                "a pointer into address space {space} is kept in memory or made from an integer, but it has \
                 {bits} bits in the data layout and {target_bits} on the target"
            );
            Err(module.error(global, origin, &message))
        };
        let parameters = data.function().map_or(&[][..], |function| &function.parameter_attributes);
        let mut stored = parameters.iter().filter_map(|it| it.pointee).chain(data.variable().map(|it| it.ty));
        if let Some(space) = stored.find_map(|ty| search.foreign_space(ty)) {
            return refuse(data.origin, space);
        }
        let Some(body) = data.body() else { continue };
        for local in body.locals() {
            let mut constants = body.operands(local).iter().filter_map(|operand| operand.as_constant());
            let made =
                constants.find(|&it| from_integers.contains(it)).map(|it| module.constants.type_of(it));
            let mut exposed = exposed_type(module, body, local).into_iter().chain(made);
            if let Some(space) = exposed.find_map(|ty| search.foreign_space(ty)) {
                return refuse(body[local].origin, space);
            }
        }
    }
    Ok(())
}

struct Search<'a> {
    module: &'a Module,
    layout: &'a DataLayout,
    target_bits: u32,
    foreign_spaces: HashMap<Type, Option<u32>>,
}

impl Search<'_> {
    /// The address space of a foreign pointer that `ty` is or holds.
    fn foreign_space(&mut self, ty: Type) -> Option<u32> {
        if let Some(&known) = self.foreign_spaces.get(&ty) {
            return known;
        }
        let space = match self.module.types[ty] {
            TypeData::Pointer { space, .. } => {
                (self.layout.pointer(space).bits != self.target_bits).then_some(space)
            }
            _ => self.module.types.parts(ty).find_map(|part| self.foreign_space(part)),
        };
        self.foreign_spaces.insert(ty, space);
        space
    }
}

/// The type whose bytes an instruction depends on.
fn exposed_type(module: &Module, body: &Body, local: Local) -> Option<Type> {
    use Intrinsic::*;
    let (instruction, operands) = (body[local], body.operands(local));
    let type_of = |at: usize| body.type_of(&module.constants, operands[at]);
    let outside_its_slot = |ty| Some(ty).filter(|&ty| slot_type(body, operands[0]) != Some(ty));
    match instruction.op {
        Op::Alloca(ty) if module.types.is_pointer(ty) && module.bits(operands[0]) == Some(1) => None,
        Op::Alloca(ty) | Op::GetElementPtr(ty) => Some(ty),
        Op::Load(_) => outside_its_slot(instruction.ty),
        Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => outside_its_slot(type_of(1)),
        Op::Cast(CastOp::IntToPtr) => Some(instruction.ty),
        Op::Intrinsic(MaskedLoad | ExpandLoad | VpLoad | VpStridedLoad | VpLoadUntilFault) => {
            Some(instruction.ty)
        }
        Op::Intrinsic(MaskedStore | CompressStore | VpStore | VpStridedStore) => Some(type_of(0)),
        Op::Intrinsic(MemPattern) => Some(type_of(1)),
        Op::Intrinsic(MemCopy | MemMove | MemSet) => {
            operands[..2].iter().find_map(|&address| slot_type(body, address))
        }
        _ => None,
    }
}

/// What the `alloca` holds that `address` is, or is a cast of.
fn slot_type(body: &Body, address: Value) -> Option<Type> {
    let mut local = address.as_local()?;
    if body[local].op == Op::Cast(CastOp::AddrSpaceCast) {
        local = body.operands(local)[0].as_local()?;
    }
    if let Op::Alloca(ty) = body[local].op { Some(ty) } else { None }
}
