//! Respells what a later version of SPIR-V has removed, so that an old module can join a new one.

use spiracle_grammar::{Decoration, Dim, Op, StorageClass, Version};
use spiracle_ssa::{Block, BlockData, Function, Global, Globals, Inst, Instruction, Module, Operand, Type};
use spiracle_support::{HashMap, HashSet};

/// The version that removed an opcode, and the opcode that means the same.
const RESPELLED: [(Version, Op, Op); 2] = [
    (Version::V1_4, Op::AtomicCompareExchangeWeak, Op::AtomicCompareExchange),
    (Version::V1_6, Op::LessOrGreater, Op::FOrdNotEqual),
];

pub fn to_version(module: &mut Module, version: Version) {
    let old = module.version;
    if old >= version {
        return;
    }
    let passes = |removal| old < removal && removal <= version;
    if passes(Version::V1_4) {
        move_buffer_blocks(module);
    }
    if passes(Version::V1_6) {
        unsample_buffer_images(module);
    }
    module.map_functions(|_, function| {
        for inst in function.insts().collect::<Vec<_>>() {
            let removed = function.get(inst).op;
            if let Some(&(_, _, op)) = RESPELLED.iter().find(|row| row.1 == removed && passes(row.0)) {
                function.set_op(inst, op);
            }
        }
        if passes(Version::V1_6) {
            part_equal_targets(function);
        }
    });
    module.version = version;
}

/// A `BufferBlock` in the class `Uniform` becomes a `Block` in the class `StorageBuffer`.
fn move_buffer_blocks(module: &mut Module) {
    let mut blocks = HashSet::default();
    let mut buffers: HashSet<Global> = HashSet::default();
    for global in module.declarations.clone() {
        let globals = &mut module.globals;
        let Instruction { op, ty, operands, attached } = globals.get(global);
        let contents = ty.and_then(|pointer| globals.pointee(pointer));
        if globals.has_decoration(attached.decorations, Decoration::BufferBlock) {
            let others = globals.without_decoration(attached.decorations, Decoration::BufferBlock);
            module.attached_mut(global).decorations =
                module.globals.with_decoration(others, Decoration::Block, &[]);
            blocks.insert(Type(global));
        } else if op == Op::Variable
            && operands == [Operand::literal(StorageClass::Uniform)]
            && contents.is_some_and(|contents| blocks.contains(&globals.without_arrays(contents)))
        {
            let ty = ty.and_then(|pointer| in_storage_buffer(globals, pointer));
            module.set(
                global,
                Instruction { op, ty, operands: &[Operand::literal(StorageClass::StorageBuffer)], attached },
            );
            buffers.insert(global);
        }
    }
    if !buffers.is_empty() {
        module.map_functions(|globals, function| move_derived_pointers(globals, function, &buffers));
    }
}

/// A `Uniform` pointer cannot be chosen or passed, so each comes from a variable by a chain of these.
fn move_derived_pointers(globals: &mut Globals, function: &mut Function, buffers: &HashSet<Global>) {
    let mut moved: HashSet<Inst> = HashSet::default();
    for inst in function.insts().collect::<Vec<_>>() {
        let Instruction { op, ty, operands, .. } = function.get(inst);
        let is_derived = matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
            && operands.first().is_some_and(|base| {
                base.as_global().is_some_and(|base| buffers.contains(&base))
                    || base.as_inst().is_some_and(|base| moved.contains(&base))
            });
        if is_derived && let Some(pointer) = ty.and_then(|pointer| in_storage_buffer(globals, pointer)) {
            function.set_type(inst, pointer);
            moved.insert(inst);
        }
    }
}

fn in_storage_buffer(globals: &mut Globals, pointer: Type) -> Option<Type> {
    Some(globals.pointer_type(StorageClass::StorageBuffer, globals.pointee(pointer)?))
}

/// From SPIR-V 1.6 on, a buffer of texels cannot have a sampler, which nothing could use anyway.
fn unsample_buffer_images(module: &mut Module) {
    let globals = &module.globals;
    let image_of = |&global: &Global| {
        let declaration = globals.get(global);
        let image = declaration.global(0).filter(|_| declaration.op == Op::TypeSampledImage)?;
        (globals.get(image).literal(1) == Some(Dim::Buffer)).then_some((global, image))
    };
    let images: HashMap<Global, Global> = module.declarations.iter().filter_map(image_of).collect();
    if images.is_empty() {
        return;
    }
    module.replace_globals(|global| images.get(&global).copied().unwrap_or(global));
    module.map_functions(|globals, function| {
        for inst in function.insts().collect::<Vec<_>>() {
            let Instruction { op, ty, operands, attached } = function.get(inst);
            if let (Op::Image | Op::SampledImage, Some(&Operand::Value(image))) = (op, operands.first())
                && function.type_of(image, globals) == ty
            {
                function
                    .set(inst, Instruction { op: Op::CopyObject, ty, operands: &[image.into()], attached });
            }
        }
    });
}

/// From SPIR-V 1.6 on, the two targets of a conditional branch must differ.
fn part_equal_targets(function: &mut Function) {
    for block in std::mem::take(&mut function.order) {
        function.order.push(block);
        let Some(&branch) = function.blocks[block].insts.last() else { continue };
        let Instruction { op, operands, attached, .. } = function.get(branch);
        let (Op::BranchConditional, &[_, Operand::Block(target), other, ..]) = (op, operands) else {
            continue;
        };
        if other != Operand::Block(target) {
            continue;
        }
        let to_target = [other];
        let jump = Instruction { attached, ..Instruction::new(Op::Branch, None, &to_target) };
        // A selection's merge block may be the way out of constructs inside it, so the header must stay one.
        if function.blocks[block].merge.as_ref().is_some_and(|merge| merge.continue_target.is_none()) {
            let insts = vec![function.add(jump)];
            let detour = function.blocks.push(BlockData { insts, ..BlockData::default() });
            function.order.push(detour);
            function.operands_mut(branch)[1] = detour.into();
            copy_incoming(function, target, block, detour);
        } else {
            function.set(branch, jump);
        }
    }
}

/// Gives each phi of `target` the same value from `new` as from `old`.
fn copy_incoming(function: &mut Function, target: Block, old: Block, new: Block) {
    for phi in function.blocks[target].insts.clone() {
        let Instruction { op, operands, .. } = function.get(phi);
        let arm = operands.chunks_exact(2).find(|arm| op == Op::Phi && arm[1] == Operand::Block(old));
        if let Some(value) = arm.and_then(|arm| arm[0].as_value()) {
            function.add_arm(phi, value, new);
        }
    }
}
