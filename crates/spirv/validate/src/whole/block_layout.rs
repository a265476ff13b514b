//! Explicit layouts: where they are required, where they are forbidden, and their offsets and strides.
//!
//! An array is checked at no more than the sixteen offsets that alignment can tell apart, so its length
//! costs nothing.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Capability as C, Decoration as D, Op, StorageClass as S, Version, is_variable};
use spiracle_model::layout::{Descriptors, Layout, Matrices, Measure, ROW, Rules};
use spiracle_model::{Holds, Ty};
use spiracle_rules::Api;
use spiracle_support::{HashMap, HashSet};

use crate::DescriptorLayout;
use crate::fault::{Amend, Check, Faults};
use crate::{Context, Inst};

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    if !cx.is_vulkan {
        return;
    }
    let mut layouts = HashMap::default();
    let has_views =
        cx.has_any(&[C::UntypedPointersKHR, C::DescriptorHeapEXT, C::PhysicalStorageBufferAddresses]);
    let bodies = cx.functions.iter().flat_map(|function| cx.module.instructions_in(function.range.clone()));
    let in_bodies = bodies.take_while(|_| has_views || cx.since(Version::V1_5));
    for instruction in cx.declarations().chain(in_bodies) {
        let Some((class, ty)) = memory_viewed(cx, instruction) else { continue };
        let is_variable = is_variable(instruction.op());
        let check = match rules(cx, class, ty, is_variable) {
            Some(_) if cx.options.skip_block_layout => Ok(()),
            Some(rules) => {
                // The blocks of a descriptor array are in memories of their own.
                let is_descriptors =
                    matches!(class, S::Uniform | S::StorageBuffer) && ty.without_arrays().is_block();
                let layout = layouts.entry(rules).or_insert_with(|| Checker::new(cx, rules));
                layout.check(if is_descriptors { ty.without_arrays() } else { ty })
            }
            None => without_layout(cx, class, ty),
        };
        faults.at(instruction.index(), check);
    }
}

/// The storage class and the type of the memory that an instruction gives a type to.
#[inline]
fn memory_viewed<'c>(cx: &'c Context<'c>, instruction: Instruction<'c>) -> Option<(S, Ty<'c>)> {
    let i = || Inst::new(cx, instruction, None);
    let untyped = |pointer: Ty<'c>, ty| pointer.is_untyped_pointer().then_some((pointer, ty));
    let result = cx.ty(instruction.result_type().unwrap_or_default());
    let is_physical = |ty: Ty<'_>| ty.op == Op::TypePointer && ty.input::<S>(0) == S::PhysicalStorageBuffer;
    let (pointer, ty) = match instruction.op() {
        Op::Variable | Op::UntypedVariableKHR | Op::BufferPointerEXT => (i().ty, cx.data_type(i().id())),
        _ if is_physical(result) => (result, result.pointee()),
        Op::Load => untyped(i().type_of(0), i().ty)?,
        Op::Store => untyped(i().type_of(0), i().type_of(1))?,
        Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR
        | Op::UntypedArrayLengthKHR => (i().type_of(1), i().type_named(0)),
        _ => return None,
    };
    pointer.storage_class().zip(ty.exists().then_some(ty))
}

/// The rules for `ty` in `class`, if it has an explicit layout there.
fn rules(cx: &Context<'_>, class: S, ty: Ty<'_>, is_variable: bool) -> Option<Rules> {
    let options = cx.options;
    let (is_laid_out, is_scalar) = match class {
        // The layout of descriptors is the heap's business.
        S::Uniform | S::StorageBuffer if ty.holds.any(Holds::DESCRIPTOR) => return None,
        S::Uniform | S::StorageBuffer | S::PushConstant => {
            (!is_variable || ty.without_arrays().is_block(), options.scalar_block_layout)
        }
        S::PhysicalStorageBuffer => (true, options.scalar_block_layout),
        S::UniformConstant => (!is_variable && cx.has(C::DescriptorHeapEXT), options.scalar_block_layout),
        S::Workgroup => {
            let is_block = !is_variable || ty.has(D::Block);
            (is_block && cx.has(C::WorkgroupMemoryExplicitLayoutKHR), options.workgroup_scalar_block_layout)
        }
        _ => return None,
    };
    let is_extended = class == S::Uniform
        && !ty.without_arrays().has(D::BufferBlock)
        && !options.uniform_buffer_standard_layout;
    is_laid_out.then_some(match (is_scalar, is_extended) {
        (true, _) => Rules::Scalar,
        (false, true) => Rules::Extended,
        (false, false) => Rules::Base,
    })
}

fn without_layout(cx: &Context<'_>, class: S, ty: Ty<'_>) -> Check {
    let is_forbidden = match class {
        S::UniformConstant => true,
        // The interface that lists a block requires the capability for it.
        S::Workgroup => !ty.has(D::Block),
        S::Function | S::Private => cx.since(Version::V1_5),
        _ => false,
    };
    forbid!(
        is_forbidden && ty.holds.any(Holds::LAYOUT),
        ["None-10684"],
        "this {class} memory has no explicit layout, so {ty} cannot have offsets, strides or blocks in it"
    );
    Ok(())
}

/// Checks the types of a module under one set of rules.
struct Checker<'c> {
    cx: &'c Context<'c>,
    layout: Layout<'c>,
    is_relaxed: bool,
    /// Each type that is checked or pending, with its offset in a row.
    seen: HashSet<(Id, Matrices, u64)>,
    pending: Vec<(Ty<'c>, Matrices, u64)>,
}

impl<'c> Checker<'c> {
    fn new(cx: &'c Context<'c>, rules: Rules) -> Self {
        let options = cx.options;
        let measure = |given: Option<DescriptorLayout>| {
            given.map(|given| Measure { size: given.size.into(), alignment: given.alignment.max(1).into() })
        };
        let descriptors = Descriptors {
            sampler: measure(options.sampler_descriptor_layout),
            image: measure(options.image_descriptor_layout),
            tensor: measure(options.tensor_descriptor_layout),
            buffer: measure(options.buffer_descriptor_layout),
        };
        Self {
            cx,
            layout: Layout::new(cx, rules, descriptors),
            is_relaxed: options.relax_block_layout || options.target_env.api() != Api::Vulkan(1, 0),
            seen: HashSet::default(),
            pending: Vec::new(),
        }
    }

    fn visit(&mut self, ty: Ty<'c>, matrices: Matrices, offset: u64) {
        if (ty.is_array() || ty.is_struct()) && self.seen.insert((ty.id, matrices, offset % ROW)) {
            self.pending.push((ty, matrices, offset % ROW));
        }
    }

    fn check(&mut self, root: Ty<'c>) -> Check {
        self.visit(root, Matrices::default(), 0);
        let mut first = Ok(());
        while let Some((ty, matrices, start)) = self.pending.pop() {
            let check =
                if ty.is_array() { self.array(ty, matrices, start) } else { self.structure(ty, start) };
            first = first.and(check.at(self.cx.def(ty.id).index));
        }
        first
    }

    fn array(&mut self, ty: Ty<'c>, matrices: Matrices, start: u64) -> Check {
        let Some(stride) = self.layout.stride(ty) else {
            fail!("an array in an explicit layout needs an ArrayStride")
        };
        let count = if ty.length == 0 { 1 } else { ROW.min(ty.length.into()) };
        (0..count)
            .for_each(|at| self.visit(ty.element(), matrices, start + at * (stride.unwrap_or(0) % ROW)));
        let Some(stride) = stride else { return Ok(()) };
        let rules = self.layout.rules;
        let is_lenient = self.cx.options.relax_struct_strides && self.is_relaxed && rules == Rules::Base;
        let alignment = match ty.without_arrays() {
            element if is_lenient && element.is_struct() => element.largest_scalar.max(1).into(),
            _ => self.layout.measure(ty, matrices).alignment,
        };
        ensure!(stride != 0, "the stride cannot be 0");
        ensure!(
            stride % alignment == 0,
            "under the {rules:?} layout, the stride {stride} must be a multiple of {alignment}"
        );
        let size = self.layout.measure(ty.element(), matrices).size;
        ensure!(stride >= size, "the stride {stride} is less than the element's size, {size}");
        Ok(())
    }

    fn structure(&mut self, ty: Ty<'c>, start: u64) -> Check {
        let mut placed = Vec::with_capacity(ty.inputs.len());
        for (number, member) in ty.members().enumerate() {
            let Some(offset) = self.layout.offset(ty, number) else {
                fail!("in an explicit layout, member {number} needs an Offset")
            };
            if member.without_arrays().op == Op::TypeMatrix {
                let has = |kind| self.cx.decorations.member_value(ty.id, number, kind).is_some();
                ensure!(
                    has(D::RowMajor) || has(D::ColMajor),
                    "member {number} is a matrix, so it needs RowMajor or ColMajor"
                );
                ensure!(
                    self.layout.matrices(ty, number).stride != 0,
                    "member {number} is a matrix, so it needs a MatrixStride above 0"
                );
            }
            self.visit(member, self.layout.matrices(ty, number), start + offset.unwrap_or(0) % ROW);
            placed.extend(offset.map(|offset| (offset, number)));
        }
        placed.sort_unstable();
        let mut free = 0;
        for (position, &(offset, number)) in placed.iter().enumerate() {
            forbid!(
                ty.part(number).op == Op::TypeRuntimeArray && position + 1 < placed.len(),
                ["OpTypeRuntimeArray-04680"],
                "the runtime array must have the largest offset"
            );
            let end = self.member(ty, number, start, offset)?;
            ensure!(
                offset >= free,
                "member {number}, at the offset {offset}, overlaps the member before it, which ends at {free}"
            );
            free = end;
        }
        Ok(())
    }

    /// Checks a member's alignment, and gives the offset at which the next member may start.
    fn member(&self, structure: Ty<'_>, number: usize, start: u64, offset: u64) -> Check<u64> {
        let rules = self.layout.rules;
        let ty = structure.part(number);
        let matrices = self.layout.matrices(structure, number);
        let Measure { size, mut alignment } = self.layout.measure(ty, matrices);
        if ty.is_vector() && self.is_relaxed && rules != Rules::Scalar {
            alignment = ty.largest_scalar.max(1).into();
            let in_row = (start + offset % ROW) % ROW;
            ensure!(
                in_row == 0 || in_row + size <= ROW,
                "member {number}, at the offset {offset}, straddles {ROW} bytes"
            );
        }
        let vuid = match ty.op {
            Op::TypeSampler => Some("VUID-RuntimeSpirv-samplerDescriptorAlignment-11476"),
            Op::TypeImage => Some("VUID-RuntimeSpirv-imageDescriptorAlignment-11477"),
            Op::TypeBufferEXT => Some("VUID-RuntimeSpirv-bufferDescriptorAlignment-11478"),
            Op::TypeAccelerationStructureKHR => Some("VUID-RuntimeSpirv-bufferDescriptorAlignment-11479"),
            _ => None,
        };
        ensure!(
            offset.is_multiple_of(alignment),
            [vuid],
            "under the {rules:?} layout, the offset {offset} of member {number} must be a multiple of {alignment}"
        );
        ensure!(
            matrices.stride.is_multiple_of(alignment),
            "under the {rules:?} layout, the matrix stride {} of member {number} must be a multiple of {alignment}",
            matrices.stride
        );
        let end = offset.saturating_add(size);
        let is_padded = rules != Rules::Scalar && (ty.is_array() || ty.is_struct());
        Ok(if is_padded { end.checked_next_multiple_of(alignment).unwrap_or(end) } else { end })
    }
}
