//! Ids: defined once, before their uses and over them, and used only as their kind allows.

use spiracle_binary::{Id, InstructionIndex};
use spiracle_grammar::{
    Capability, Entry, Enumerant, ExtInstSet, Op, OpClass, OpenClDebugOp, StorageClass as S, class_of,
    is_extended, is_type,
};
use spiracle_model::{Def, Role, want};

use super::Checker;
use crate::Inst;
use crate::fault::{Amend, Check, Nature};
use crate::instructions::{image, pointers, stages};

impl<'c> Checker<'c> {
    #[inline]
    pub(super) fn result(&mut self, i: &Inst<'c>) -> Check {
        let Some(result_type) = i.raw.result_type() else { return Ok(()) };
        let def = self.cx.def(result_type);
        if !def.role.any(Role::TYPE) || def.index >= i.raw.index() {
            if def.index >= i.raw.index() {
                return Err(fault!("the result type {result_type} is not defined before this"))
                    .nature(Nature::Recurring);
            }
            fail!("the result type {result_type} comes from {}, which is not a type", def.op());
        }
        if let Some(class) = i.ty.storage_class() {
            self.faults.at(i.raw.index(), stages::storage_class(i, class));
            self.faults.at(i.raw.index(), pointers::result(i, class).nature(Nature::OfOperands));
        }
        forbid!(
            i.ty.op == Op::TypeFunction && i.op != Op::AsmINTEL,
            "the function type {result_type} cannot be a result type"
        );
        Ok(())
    }

    #[inline(always)]
    pub(super) fn id_operand(&mut self, i: &Inst<'c>, at: usize, id: Id) -> Check {
        let def = self.cx.def(id);
        if def.index >= i.raw.index() {
            return self.forward_reference(i, at, id);
        }
        if def.role != Role::NONE {
            self.special_use(i, at, id)?;
        }
        // Nothing more limits an id from this block, or from before the functions.
        let is_near = def.index.0 >= self.block_start;
        if is_near || self.cx.functions.first().is_none_or(|first| def.index.0 < first.range.start) {
            return Ok(());
        }
        self.dominance(i, id, def)
    }

    #[inline]
    fn dominance(&self, i: &Inst<'c>, id: Id, def: Def) -> Check {
        if !i.function.is_some_and(|function| function.range.contains(&def.index.0)) {
            return self.outside_use(i, id, def);
        }
        let Some(cfg) = &self.cfg else { return Ok(()) };
        if def.number == Def::NO_BLOCK || def.role.any(Role::FUNCTION | Role::UNTYPED) || i.op == Op::Phi {
            return Ok(());
        }
        ensure!(
            cfg.is_available(def.number, self.block),
            "{id} is defined in the block {}, which does not dominate its use in {}",
            cfg.label(def.number),
            cfg.label(self.block)
        );
        Ok(())
    }

    /// A use of what is defined after the first function and not in the current one.
    #[inline(never)]
    fn outside_use(&self, i: &Inst<'c>, id: Id, def: Def) -> Check {
        match i.function.and_then(|_| self.cx.function_at(def.index)) {
            Some(owner) => fail!("{id} belongs to another function, {}", owner.id),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn forward_reference(&mut self, i: &Inst<'c>, at: usize, id: Id) -> Check {
        let def = self.cx.def(id);
        if !def.exists() {
            return Err(fault!("{id} is never defined")).nature(Nature::Recurring);
        }
        // Most of a module's forward references are these, and may be to anything.
        if matches!(i.op, Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate) {
            return Ok(());
        }
        if is_type(i.op) {
            let is_pointer = self.cx.forward_pointers.contains(&id) && self.cx.ty(id).is_pointer();
            ensure!(is_pointer, "{id} must be defined before this, or be a forward pointer");
        } else {
            ensure!(may_refer_forward(i, at), "{id} is used before its definition");
        }
        if def.role.any(Role::FUNCTION | Role::NARROW | Role::LOGICAL_POINTER | Role::SAMPLED_IMAGE) {
            self.faults.at(i.raw.index(), restricted_use(i, at, def, self.block_start));
        }
        let is_local = i.function.is_some_and(|function| function.range.contains(&def.index.0));
        if is_local { Ok(()) } else { self.outside_use(i, id, def) }
    }

    #[inline(never)]
    fn special_use(&mut self, i: &Inst<'c>, at: usize, id: Id) -> Check {
        let cx = self.cx;
        let index = i.raw.index();
        let def = cx.def(id);
        if def.role.any(Role::TYPE | Role::UNTYPED | Role::NON_SEMANTIC) {
            return not_a_value(i, id, def);
        }
        if def.role.any(Role::GLOBAL)
            && let Some(function) = i.function
            && std::mem::replace(&mut self.last_user[def.number as usize], function.id) != function.id
        {
            self.used.push(id);
            let class = cx.type_of(id).storage_class().unwrap_or(S::Private);
            self.faults.at(index, stages::storage_class(i, class));
        }
        let is_plain_access = def.role.without(Role::GLOBAL) == Role::LOGICAL_POINTER
            && matches!(i.op, Op::Load | Op::Store | Op::AccessChain);
        if !is_plain_access {
            self.faults.at(index, restricted_use(i, at, def, self.block_start));
        }
        Ok(())
    }
}

/// Whether an instruction only describes its operands.
fn is_descriptive(i: &Inst<'_>) -> bool {
    matches!(class_of(i.op), OpClass::Debug | OpClass::Annotation)
        || i.cx.is_non_semantic(i.raw)
        || i.cx.is_debug_info(i.raw)
}

/// A use of a type, a label or the like.
fn not_a_value(i: &Inst<'_>, id: Id, def: Def) -> Check {
    if def.role.any(Role::NON_SEMANTIC) {
        ensure!(i.cx.is_non_semantic(i.raw), "{id} is non-semantic, so only such instructions may use it");
        return Ok(());
    }
    let op = if i.op == Op::SpecConstantOp { i.input(0) } else { i.op };
    let is_allowed = match def.op() {
        Op::DecorationGroup => {
            class_of(op) == OpClass::Annotation || op == Op::Name || i.cx.is_non_semantic(i.raw)
        }
        Op::TypeFunction if op == Op::TypePointer => i.cx.has(Capability::FunctionPointersINTEL),
        Op::TypeFunction => matches!(op, Op::Function | Op::AsmINTEL) || is_descriptive(i),
        _ if def.role.any(Role::TYPE) => takes_types(op) || is_descriptive(i),
        _ => {
            takes_labels_or_sets(op)
                || is_descriptive(i)
                || def.op().entry().is_some_and(is_vendor_declaration)
        }
    };
    ensure!(is_allowed, "{id} comes from {}, so it cannot be an operand here", def.op());
    Ok(())
}

/// Alias scopes and the like, which no rule knows more about.
fn is_vendor_declaration(entry: &Entry) -> bool {
    entry.class == OpClass::Unclassified
}

fn takes_labels_or_sets(op: Op) -> bool {
    is_extended(op)
        || matches!(
            op,
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Phi | Op::LoopMerge | Op::SelectionMerge
        )
}

fn takes_types(op: Op) -> bool {
    is_type(op)
        || op.entry().is_some_and(|entry| entry.name().starts_with("OpUntyped"))
        || matches!(
            op,
            Op::TypeForwardPointer
                | Op::Function
                | Op::SizeOf
                | Op::ConstantSizeOfEXT
                | Op::CooperativeMatrixLengthKHR
                | Op::CooperativeMatrixLengthNV
                | Op::IsNodePayloadValidAMDX
                | Op::AbortKHR
                | Op::AsmINTEL
        )
}

fn may_refer_forward(i: &Inst<'_>, at: usize) -> bool {
    match i.op {
        Op::GroupDecorate | Op::GroupMemberDecorate | Op::BranchConditional | Op::Switch => at > 0,
        Op::TypeForwardPointer | Op::GraphEntryPointARM => true,
        Op::Branch | Op::SelectionMerge | Op::LoopMerge | Op::Phi => true,
        Op::ConditionalExtensionINTEL | Op::ExtInstWithForwardRefsKHR => true,
        Op::ExtInst => {
            let is_old_debug_info =
                matches!(i.cx.extended_set(i.raw), Some(ExtInstSet::Debug | ExtInstSet::OpenClDebug));
            match i.input(1) {
                OpenClDebugOp::DebugFunction => is_old_debug_info && at == 11,
                OpenClDebugOp::DebugTypeComposite => is_old_debug_info && at >= 10,
                _ => false,
            }
        }
        op if matches!(class_of(op), OpClass::ModeSetting | OpClass::Annotation) => true,
        op => takes_functions(op) && i.op_of(at) == Op::Function && (op != Op::FunctionCall || at == 0),
    }
}

fn takes_functions(op: Op) -> bool {
    class_of(op) == OpClass::DeviceSideEnqueue
        || matches!(
            op,
            Op::FunctionCall
                | Op::CooperativeMatrixPerElementOpEXT
                | Op::CooperativeMatrixReduceEXT
                | Op::CooperativeMatrixLoadTensorNV
                | Op::ConstantFunctionPointerINTEL
                | Op::TaskSequenceCreateALTERA
        )
}

/// A use of a value that only some instructions may take.
fn restricted_use(i: &Inst<'_>, at: usize, def: Def, block_start: u32) -> Check {
    let id: Id = i.input(at);
    if is_descriptive(i) || class_of(i.op) == OpClass::ModeSetting {
        return Ok(());
    }
    if def.role.any(Role::FUNCTION) {
        ensure!(takes_functions(i.op), "the function {id} is not a value");
        return Ok(());
    }
    if def.role.any(Role::LOGICAL_POINTER) {
        pointers::operand(i, at).nature(Nature::OfOperands)?;
    }
    if def.role.any(Role::NARROW) {
        ensure!(
            matches!(i.op, Op::CopyObject | Op::Store | Op::FConvert | Op::UConvert | Op::SConvert),
            "{id} holds 8- or 16-bit numbers, which this module's capabilities let it only store and convert"
        );
    }
    if def.role.any(Role::SAMPLED_IMAGE) && !i.cx.options.before_hlsl_legalization {
        let is_near = (InstructionIndex(block_start)..i.raw.index()).contains(&def.index);
        ensure!(is_near, "the sampled image {id} must be used in the block that makes it");
        ensure!(image::takes_sampled_image(i.op), "this instruction cannot take the sampled image {id}");
    }
    if def.role.any(Role::ROUNDED) && i.op != Op::FConvert {
        let target = want::FLOATS.bits(16);
        let target = target.pointer(&[
            S::StorageBuffer,
            S::PhysicalStorageBuffer,
            S::Uniform,
            S::PushConstant,
            S::Input,
            S::Output,
        ]);
        ensure!(
            i.op == Op::Store && at == 1 && i.type_of(0).is(target),
            "{id} has an FPRoundingMode, so a shader may only store it through {target}"
        );
    }
    Ok(())
}
