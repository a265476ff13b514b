//! Instructions that compute a pointer into a composite.

use spiracle_binary::Id;
use spiracle_grammar::{Capability as C, Decoration, Op, RawAccessChainOperands as Raw, StorageClass as S};
use spiracle_model::Ty;
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::{Amend, Check};

/// How the operands of an access chain are arranged.
#[derive(Clone, Copy)]
pub struct Form {
    pub is_untyped: bool,
    /// Whether an index of the pointer itself comes first.
    pub has_element: bool,
}

impl Form {
    #[inline]
    pub fn of(op: Op) -> Option<Self> {
        let (is_untyped, has_element) = match op {
            Op::AccessChain | Op::InBoundsAccessChain => (false, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (false, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (true, false),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return None,
        };
        Some(Self { is_untyped, has_element })
    }

    pub fn base(self) -> usize {
        self.is_untyped.into()
    }

    pub fn first_index(self) -> usize {
        self.base() + 1 + usize::from(self.has_element)
    }

    /// The type that the indexes walk.
    pub fn root<'c>(self, i: &Inst<'c>) -> Ty<'c> {
        if self.is_untyped { i.type_named(0) } else { i.type_of(0).pointee() }
    }
}

pub fn is_access_chain(op: Op) -> bool {
    Form::of(op).is_some()
}

pub fn check(i: &Inst<'_>, form: Form) -> Check {
    let cx = i.cx;
    let base = i.type_of(form.base());
    let root = form.root(i);
    if form.is_untyped {
        i.returns(of(Op::TypeUntypedPointerKHR))?;
        i.takes(1, POINTER)?;
        untyped_base(i, root, base.pointee())?;
    } else {
        i.returns(of(Op::TypePointer))?;
        i.takes(0, of(Op::TypePointer))?;
    }
    let class: S = base.input(0);
    ensure!(i.ty.storage_class() == Some(class), "the result must point into {class}, as the base does");
    let (count, limit) = (i.from(form.first_index()).len(), cx.options.limits.access_chain_indexes);
    ensure!(count <= limit as usize, "it has {count} indexes, over the limit of {limit}");
    let reached = (form.first_index()..i.count()).try_fold(root, |ty, at| step(i, ty, at))?;
    ensure!(
        form.is_untyped || reached == i.ty.pointee(),
        "the indexes select {reached}, but the result points to {}",
        i.ty.pointee()
    );
    if form.has_element { element(i, form, class) } else { Ok(()) }
}

/// The part of `ty` that the index operand selects.
#[inline]
pub fn step<'c>(i: &Inst<'c>, ty: Ty<'c>, at: usize) -> Check<Ty<'c>> {
    let cx = i.cx;
    let index: Id = i.input(at);
    i.takes(at, INT)?;
    let value = cx.constant(index);
    if ty.is_struct() {
        let Some(member) = value else {
            fail!("the index {index} selects in a struct, so it must be an OpConstant")
        };
        ensure!(member < ty.inputs.len() as u64, "{ty} has no member {member}");
        return Ok(ty.part(member as usize));
    }
    ensure!(
        ty.is_composite() || ty.op == Op::TypeNodePayloadArrayAMDX,
        "{ty} has no parts for the index {index}"
    );
    let is_logical = cx.is_logical() && i.ty.storage_class() != Some(S::PhysicalStorageBuffer);
    forbid!(
        is_logical && value.is_some_and(|value| cx.is_negative(index, value)),
        "the index {index} is negative"
    );
    Ok(ty.element())
}

fn untyped_base(i: &Inst<'_>, root: Ty<'_>, pointee: Ty<'_>) -> Check {
    ensure!(root.exists() && !root.is_pointer(), "{} must be a type other than a pointer", i.name(0));
    let actual = if i.op_of(1) == Op::UntypedVariableKHR { i.cx.data_type(i.input(1)) } else { pointee };
    let is_block_array = |ty: Ty<'_>| ty.is_array() && ty.without_arrays().is_block();
    forbid!(
        (is_block_array(root) || is_block_array(actual)) && root.id != actual.id,
        "an array of blocks cannot be reinterpreted, but the base holds {actual} and the base type is {root}"
    );
    Ok(())
}

fn element(i: &Inst<'_>, form: Form, class: S) -> Check {
    let cx = i.cx;
    let at = form.base() + 1;
    i.takes(at, INT)?;
    forbid!(
        form.root(i).is_block() && i.constant(at).is_some_and(|element| element != 0),
        "{} must be 0, because the base points to a block",
        i.name(at)
    );
    let is_laid_out =
        matches!(class, S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant)
            || class == S::Workgroup && cx.has(C::WorkgroupMemoryExplicitLayoutKHR);
    let base = i.type_of(form.base());
    forbid!(
        cx.is_shader
            && is_laid_out
            && !base.has(Decoration::ArrayStride)
            && !base.has(Decoration::ArrayStrideIdEXT),
        "the base's type, {base}, needs an ArrayStride"
    );
    let what = format_args!("indexing a {class} pointer");
    match class {
        _ if !cx.is_vulkan || form.is_untyped && cx.has(C::UntypedPointersKHR) => Ok(()),
        S::Workgroup => i.needs(&[C::VariablePointers], what).vuid(vuid!("Base-07651")),
        S::StorageBuffer => i.needs(&[C::VariablePointersStorageBuffer], what).vuid(vuid!("Base-07652")),
        S::PhysicalStorageBuffer => Ok(()),
        _ => fail!(["Base-07650"], "in Vulkan, a {class} pointer cannot be indexed"),
    }
}

pub fn raw(i: &Inst<'_>) -> Check {
    i.signature(
        ANY.pointer(&[S::StorageBuffer, S::PhysicalStorageBuffer, S::Uniform]),
        &[ANY, INT, I32, I32],
    )?;
    let pointee = i.ty.pointee();
    forbid!(
        matches!(pointee.op, Op::TypeArray | Op::TypeMatrix | Op::TypeStruct),
        "the result cannot point to {pointee}"
    );
    i.refers_to(1, Op::Constant)?;
    let robustness: Raw = i.input(4);
    let per_element = robustness.contains(Raw::RobustnessPerElementNV);
    forbid!(per_element && i.constant(1) == Some(0), "per-element robustness needs a stride above 0");
    forbid!(
        per_element && robustness.contains(Raw::RobustnessPerComponentNV),
        "{robustness} exclude each other"
    );
    forbid!(
        robustness.0 != 0 && i.ty.storage_class() == Some(S::PhysicalStorageBuffer),
        "an access to PhysicalStorageBuffer cannot be robust"
    );
    Ok(())
}

pub fn array_length(i: &Inst<'_>) -> Check {
    let is_untyped = i.op == Op::UntypedArrayLengthKHR;
    let at = usize::from(is_untyped);
    i.returns(UINT.bits(32 | 64))?;
    i.takes(at, of(if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer }))?;
    let pointer = i.type_of(at);
    let block = if is_untyped { i.type_named(0) } else { pointer.pointee() };
    let last = block.members().enumerate().last().filter(|(_, member)| member.op == Op::TypeRuntimeArray);
    let Some((last, _)) = last else { fail!("{block} must be a struct that ends in a runtime array") };
    ensure!(i.input::<u32>(at + 1) as usize == last, "the runtime array is member {last}");
    forbid!(
        i.cx.is_vulkan && pointer.storage_class() == Some(S::Uniform) && block.has(Decoration::Block),
        ["OpArrayLength-11805"],
        "a runtime array in a uniform block has no length"
    );
    Ok(())
}
