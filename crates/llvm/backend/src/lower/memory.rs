//! Variables, addresses, loads, stores and atomics.

use smallvec::{SmallVec, smallvec};
use spiracle_binary::{Id, Section};
use spiracle_grammar::{Extension, MemoryAccess, Op, StorageClass};
use spiracle_llvm::{Atomic, Body, Flags, Instruction, Metadata, Ordering, RmwOp, Type, TypeData, Value};

use super::ordering::is_ordered;
use super::{Lowerer, Typed};
use crate::builtins;
use crate::pointees::{holds_same_pointer, pointer_to};

/// The attachments that list scopes of aliasing, each with its bit in the mask of an access.
const ALIAS_LISTS: [(&str, MemoryAccess); 2] =
    [("alias.scope", MemoryAccess::AliasScopeINTELMask), ("noalias", MemoryAccess::NoAliasINTELMask)];

impl Lowerer {
    pub fn local_variable(&mut self, content: Type) -> Typed {
        let space = self.variable_space();
        let ty = pointer_to(self.types(), space, content);
        let (type_id, id) = (self.type_id(ty), self.builder.fresh_id());
        self.function
            .variables
            .begin(Op::Variable, self.builder.origin)
            .word(type_id)
            .word(id)
            .word(StorageClass::Function);
        Typed { id, ty }
    }

    pub(super) fn allocate(&mut self, element: Type, instruction: &Instruction, count: Value) -> Typed {
        let variable = match self.program.module.bits(count).filter(|_| !self.function.variables_pile_up) {
            Some(0 | 1) => self.local_variable(element),
            Some(count) => {
                let array = self.types().array(element, count);
                self.local_variable(array)
            }
            None if self.program.target.allows(Extension::SPV_INTEL_variable_length_array) => {
                let (count, space) = (self.index(count, false), self.variable_space());
                let ty = pointer_to(self.types(), space, element);
                self.op(Op::VariableLengthArrayINTEL, ty, &[count])
            }
            None => {
                let what = "an `alloca` of variable size, or whose address outlives a turn of its loop,";
                return self.refuse_without(Extension::SPV_INTEL_variable_length_array, what);
            }
        };
        if let Some(name) =
            self.program.module.metadata.variable_name(instruction.origin.attachments).map(str::to_owned)
        {
            self.name(variable.id, &name);
        }
        self.attached_decorations(variable.id, instruction.origin.attachments);
        self.align(variable.id, instruction.align);
        variable
    }

    pub(super) fn element_address(&mut self, source: Type, flags: Flags, operands: &[Value]) -> Typed {
        let base = self.value(operands[0]);
        let Some((&first, rest)) = operands[1..].split_first() else { return base };
        let (base, mut ty) = (self.pointing_to(base, source), source);
        let mut inputs: SmallVec<[Id; 6]> = smallvec![base.id, self.index(first, true)];
        for &index in rest {
            let is_struct = matches!(self.types()[ty], TypeData::Struct(_));
            let member = self.program.module.bits(index).filter(|_| is_struct);
            inputs.push(match member {
                Some(member) => self.number(Type::I32, member as i64),
                None => self.index(index, true),
            });
            ty = self.types().member(ty, member.unwrap_or(0)).unwrap_or(ty);
        }
        let space = self.space_of(base);
        let ty = if ty == source { base.ty } else { pointer_to(self.types(), space, ty) };
        self.op(
            if flags.contains(Flags::IN_BOUNDS) { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain },
            ty,
            &inputs,
        )
    }

    /// The mask of an access and its parameters, unless there is nothing to say.
    pub(super) fn access(&mut self, instruction: &Instruction, is_volatile: bool) -> SmallVec<[u32; 6]> {
        let mut words: SmallVec<[u32; 6]> = smallvec![if is_volatile { MemoryAccess::Volatile.0 } else { 0 }];
        let mut add = |bit: MemoryAccess, parameter: Option<u32>| {
            words[0] |= bit.0;
            words.extend(parameter);
        };
        if let Some(bytes) = instruction.align.bytes() {
            add(MemoryAccess::Aligned, Some(bytes));
        }
        let attached =
            |l: &Self, kind| l.program.module.metadata.attached(instruction.origin.attachments, kind);
        if attached(self, "nontemporal").is_some() {
            add(MemoryAccess::Nontemporal, None);
        }
        if self.program.target.allows(Extension::SPV_INTEL_memory_access_aliasing) {
            for (kind, bit) in ALIAS_LISTS {
                if let Some(list) = attached(self, kind)
                    .and_then(|list| self.alias_declaration(list, Op::AliasScopeListDeclINTEL))
                {
                    add(bit, Some(list.0));
                }
            }
        }
        if words[0] == 0 {
            words.clear();
        }
        words
    }

    /// Declares the lists of scopes that the accesses of a function name, before any function is lowered.
    pub(super) fn declare_alias_scopes(&mut self, body: &Body) {
        if !self.program.target.allows(Extension::SPV_INTEL_memory_access_aliasing) {
            return;
        }
        for (local, (kind, _)) in body.locals().flat_map(|local| ALIAS_LISTS.map(|row| (local, row))) {
            if let Some(list) = self.program.module.metadata.attached(body[local].origin.attachments, kind) {
                self.alias_declaration(list, Op::AliasScopeListDeclINTEL);
            }
        }
    }

    /// A list of scopes, a scope or a domain. The second member of a scope's node is its domain.
    fn alias_declaration(&mut self, node: Metadata, op: Op) -> Option<Id> {
        if let Some(&id) = self.alias_scopes.get(&(node, op)) {
            return Some(id);
        }
        let members = self.program.module.metadata.members(node);
        let (parts, part_op) = match op {
            Op::AliasScopeListDeclINTEL if !members.is_empty() => (members.to_vec(), Op::AliasScopeDeclINTEL),
            Op::AliasScopeDeclINTEL => (vec![*members.get(1)?], Op::AliasDomainDeclINTEL),
            Op::AliasDomainDeclINTEL => (Vec::new(), op),
            _ => return None,
        };
        let parts: Vec<u32> = parts
            .into_iter()
            .map(|part| Some(self.alias_declaration(part?, part_op)?.0))
            .collect::<Option<_>>()?;
        let id = self.builder.fresh_id();
        self.builder.emit(Section::Annotations, op).word(id).words(&parts);
        self.alias_scopes.insert((node, op), id);
        Some(id)
    }

    /// `address` as a pointer to a `ty`, or to whatever pointer of that address space it holds already.
    fn address_of(&mut self, address: Value, ty: Type) -> Typed {
        let address = self.value(address);
        let holds_one = holds_same_pointer(&self.program.module.types, self.pointee_of(address), ty);
        if holds_one { address } else { self.pointing_to(address, ty) }
    }

    pub(super) fn load(
        &mut self,
        instruction: &Instruction,
        atomic: Option<Atomic>,
        address: Value,
    ) -> Typed {
        let module = &self.program.module;
        if let Some(global) = module.global_at(address).map(|global| &module.globals[global])
            && let Some(builtin) = builtins::variable_named(&global.name)
            && global.variable().is_some_and(|variable| variable.ty == instruction.ty)
        {
            let value = self.read_builtin(builtin, instruction.ty);
            return Typed { id: self.coerce(value, instruction.ty), ty: instruction.ty };
        }
        let address = self.address_of(address, instruction.ty);
        if let Some(atomic) = atomic {
            return self.ordered_op(Op::AtomicLoad, self.pointee_of(address), address, atomic, &[]);
        }
        let mut inputs = self.access(instruction, instruction.flags.contains(Flags::VOLATILE));
        inputs.insert(0, address.id.0);
        self.op(Op::Load, self.pointee_of(address), &inputs)
    }

    pub(super) fn store(
        &mut self,
        instruction: &Instruction,
        atomic: Option<Atomic>,
        address: Value,
        value: Value,
    ) -> Typed {
        let ty = self.merged_type(self.declared_type(value), value);
        let address = self.address_of(address, ty);
        let value = self.value_as(value, self.pointee_of(address));
        if let Some(atomic) = atomic {
            return self.ordered_op(Op::AtomicStore, Type::VOID, address, atomic, &[value.0]);
        }
        let mut inputs = self.access(instruction, instruction.flags.contains(Flags::VOLATILE));
        inputs.insert_from_slice(0, &[address.id.0, value.0]);
        self.statement(Op::Store, &inputs)
    }

    pub(super) fn read_modify_write(&mut self, op: RmwOp, atomic: Atomic, operands: &[Value]) -> Typed {
        let mut value = self.value(operands[1]);
        let opcode = match op {
            RmwOp::Add => Op::AtomicIAdd,
            RmwOp::Sub => Op::AtomicISub,
            RmwOp::And => Op::AtomicAnd,
            RmwOp::Or => Op::AtomicOr,
            RmwOp::Xor => Op::AtomicXor,
            RmwOp::Max => Op::AtomicSMax,
            RmwOp::Min => Op::AtomicSMin,
            RmwOp::UMax => Op::AtomicUMax,
            RmwOp::UMin => Op::AtomicUMin,
            RmwOp::FAdd | RmwOp::FSub => Op::AtomicFAddEXT,
            RmwOp::FMax => Op::AtomicFMaxEXT,
            RmwOp::FMin => Op::AtomicFMinEXT,
            // The others were expanded into loops.
            _ => Op::AtomicExchange,
        };
        if op == RmwOp::FSub {
            value = self.op(Op::FNegate, value.ty, &[value.id]);
        }
        let address = self.address_of(operands[0], value.ty);
        self.ordered_op(opcode, value.ty, address, atomic, &[value.id.0])
    }

    pub(super) fn compare_exchange(
        &mut self,
        ty: Type,
        success: Atomic,
        failure: Ordering,
        operands: &[Value],
    ) -> Typed {
        // SPIR-V wants success to order at least as much as failure does.
        let ordering = match (success.ordering, failure) {
            (_, Ordering::Sequential) => failure,
            (Ordering::Monotonic, Ordering::Acquire) => failure,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            _ => success.ordering,
        };
        let [scope, on_success] = self.synchronization(Atomic { ordering, ..success });
        let [_, on_failure] = self.synchronization(Atomic { ordering: failure, ..success });
        let (expected, new) = (self.value(operands[1]), self.value(operands[2]));
        let address = self.address_of(operands[0], new.ty);
        let mut inputs = [address.id.0, scope, on_success, on_failure, new.id.0, expected.id.0];
        let previous = self.atomic_op(Op::AtomicCompareExchange, new.ty, &mut inputs, is_ordered(ordering));
        let succeeded = self.op(Op::IEqual, Type::I1, &[previous.id, expected.id]);
        self.op(Op::CompositeConstruct, ty, &[previous.id, succeeded.id])
    }
}
