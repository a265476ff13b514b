//! The logical layout: the header, the order of sections, and the outline of a function.

use spiracle_binary::{Id, Instruction, InstructionIndex, Section};
use spiracle_grammar::{
    Capability, Enumerant, ExtInstSet, Op, ShaderDebugOp, Version, is_extended, is_terminator, is_variable,
};
use spiracle_model::Function;

use crate::Context;
use crate::fault::{Amend, Check, Faults};

pub fn header(cx: &Context<'_>) -> Check {
    let (module, env) = (cx.module, cx.options.target_env);
    let (header, version) = (module.header(), module.version());
    ensure!(
        header.version == version.word() && (Version::V1_0..=Version::LATEST).contains(&version),
        "the header's version word, {:#010x}, is no version of SPIR-V",
        header.version
    );
    ensure!(
        version <= env.max_version(),
        "the module is SPIR-V {version}, but {env} takes at most {}",
        env.max_version()
    );
    let (bound, limit) = (header.bound, cx.options.limits.id_bound);
    ensure!(bound <= limit, "the header's id bound, {bound}, is over the limit of {limit}");

    // Only the id 0 and those from the bound on can be wrong, unless the module has numbers of its own.
    let count = module.id_count() as u32;
    let first = if module.is_renumbered() { 1 } else { bound };
    let is_out_of_range = |&id: &Id| cx.def(id).exists() && !(1..bound).contains(&module.original_id(id));
    if let Some(id) = [0].into_iter().chain(first..count).map(Id).find(is_out_of_range) {
        return Err(fault!("an id must be above 0 and below the header's bound, {bound}"))
            .at(cx.def(id).index);
    }
    if let Some(&index) = cx.redefinitions.first() {
        return Err(fault!("this id is already defined")).at(index);
    }
    if let Some(index) = cx.decorations.overflow {
        let limit = spiracle_support::limits::GROUP_DECORATIONS;
        return Err(fault!("the decoration groups expand to more than {limit} decorations")).at(index);
    }
    Ok(())
}

pub fn sections(cx: &Context<'_>) -> Check {
    let mut order = Order { cx, section: Section::Capabilities, previous: Op::Nop };
    let mut functions = cx.functions.iter();
    let mut next = 0;
    while next < cx.module.instruction_count() {
        let instruction = cx.module.instruction(InstructionIndex(next));
        let function = if instruction.op() == Op::Function { functions.next() } else { None };
        order.place(instruction, function).at(instruction.index())?;
        next = function.map_or(next + 1, |function| function.range.end);
    }
    ensure!(order.section >= Section::MemoryModel, "the module has no OpMemoryModel");
    forbid!(
        cx.has(Capability::BindlessTextureNV) && cx.handle_width == 0,
        "a module with the capability BindlessTextureNV needs an OpSamplerImageAddressingModeNV"
    );
    Ok(())
}

struct Order<'c> {
    cx: &'c Context<'c>,
    section: Section,
    previous: Op,
}

impl Order<'_> {
    fn place(&mut self, instruction: Instruction<'_>, function: Option<&Function>) -> Check {
        let cx = self.cx;
        let op = instruction.op();
        let section = match (Section::of(op), function) {
            (_, Some(function)) if function.block_count() == 0 => Section::Prototypes,
            (_, Some(_)) => Section::Functions,
            (Some(section), _) => section,
            _ if op.entry().is_none() => fail!("{} is not a known opcode", op.0),
            // What a graph holds is checked with the graphs.
            _ if self.section == Section::Graphs => Section::Graphs,
            _ if matches!(op, Op::Line | Op::NoLine) => self.section.max(Section::Declarations),
            _ if cx.is_debug_info(instruction) && !is_local_debug_info(cx, instruction) => {
                Section::Declarations
            }
            _ if cx.is_non_semantic(instruction) && !cx.is_debug_info(instruction) => {
                self.section.max(Section::Declarations)
            }
            _ if is_variable(op) || matches!(op, Op::Undef | Op::PoisonKHR) => Section::Declarations,
            _ => fail!("this instruction must be in a block of a function"),
        };
        forbid!(
            section == Section::Prototypes && self.section > section,
            "a function without a body must come before those with one"
        );
        ensure!(section >= self.section, "this instruction must come before the {} above it", self.previous);
        forbid!(
            section > Section::MemoryModel && self.section < Section::MemoryModel,
            "OpMemoryModel must come before this instruction"
        );
        match op {
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => {
                forbid!(self.previous == op, "a module has only one of these");
            }
            Op::SourceContinued => ensure!(
                matches!(self.previous, Op::Source | Op::SourceContinued),
                "this must follow an OpSource or another OpSourceContinued"
            ),
            _ => {}
        }
        (self.section, self.previous) = (section, op);
        Ok(())
    }
}

/// Whether a debug instruction describes code rather than a declaration. The sets share their numbers.
fn is_local_debug_info(cx: &Context<'_>, instruction: Instruction<'_>) -> bool {
    use ShaderDebugOp as D;
    match instruction.input(1) {
        D::DebugScope | D::DebugNoScope | D::DebugDeclare | D::DebugValue => true,
        D::DebugLine | D::DebugNoLine | D::DebugFunctionDefinition => {
            cx.extended_set(instruction) == Some(ExtInstSet::ShaderDebug)
        }
        _ => false,
    }
}

/// What may still come at a point in a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Parameters,
    Variables,
    Phis,
    Body,
    Label,
}

/// Checks the order of a function's instructions, and says whether its blocks are clear.
pub fn outline(cx: &Context<'_>, function: &Function, faults: &mut Faults) -> bool {
    let mut outline = Outline { cx, next: Next::Parameters, previous: Op::Function, variables: 0 };
    for instruction in cx.module.instructions_in(function.range.start + 1..function.range.end) {
        let check = outline.place(instruction, faults);
        if !faults.at(instruction.index(), check) {
            return false;
        }
        outline.previous = instruction.op();
    }
    let (count, limit) = (outline.variables, cx.options.limits.local_variables);
    let check = || {
        ensure!(outline.previous == Op::FunctionEnd, "the module ends before this function's OpFunctionEnd");
        ensure!(count <= limit, "the function has {count} variables, over the limit of {limit}");
        Ok(())
    };
    faults.at(InstructionIndex(function.range.start), check())
}

struct Outline<'c> {
    cx: &'c Context<'c>,
    next: Next,
    previous: Op,
    variables: u32,
}

impl Outline<'_> {
    /// An error ends the outline. A misplaced instruction that leaves the blocks clear goes to `faults`.
    #[inline]
    fn place(&mut self, instruction: Instruction<'_>, faults: &mut Faults) -> Check {
        let cx = self.cx;
        let op = instruction.op();
        let index = instruction.index();
        let is_in_block = !matches!(self.next, Next::Parameters | Next::Label);
        match self.previous {
            Op::LoopMerge => ensure!(
                matches!(op, Op::Branch | Op::BranchConditional),
                "OpLoopMerge must be followed by OpBranch or OpBranchConditional"
            ),
            Op::SelectionMerge => ensure!(
                matches!(op, Op::BranchConditional | Op::Switch),
                "OpSelectionMerge must be followed by OpBranchConditional or OpSwitch"
            ),
            _ => {}
        }
        match op {
            // Most instructions only compute, which the rest of this would find out more slowly.
            _ if self.next == Next::Body && is_computation(op) => {}
            Op::Line | Op::NoLine => {}
            Op::Function => fail!("the function before this one has no OpFunctionEnd"),
            Op::FunctionParameter => {
                ensure!(self.next == Next::Parameters, "parameters must come right after their OpFunction");
            }
            Op::Label | Op::FunctionEnd => {
                forbid!(is_in_block, "the block before this has no terminator, such as OpBranch or OpReturn");
                self.next = if self.next == Next::Parameters { Next::Variables } else { Next::Phis };
            }
            _ if is_extended(op) && cx.is_debug_info(instruction) => {
                ensure!(is_local_debug_info(cx, instruction), "this must come before the first function");
                if self.next == Next::Phis && cx.is_non_semantic(instruction) && !is_line(instruction) {
                    self.next = Next::Body;
                }
            }
            _ if !is_in_block => fail!("this instruction must be in a block, after an OpLabel"),
            Op::Phi if self.next != Next::Phis => {
                faults.at(index, Err(fault!("this must be at the start of a block other than the first")));
            }
            Op::Phi => {}
            Op::Variable | Op::UntypedVariableKHR => {
                self.variables += 1;
                if self.next != Next::Variables {
                    faults.at(
                        index,
                        Err(fault!("variables must be at the start of the function's first block")),
                    );
                }
            }
            _ if is_terminator(op) => self.next = Next::Label,
            _ => {
                ensure!(Section::of(op).is_none(), "this instruction cannot be in a function");
                self.next = Next::Body;
            }
        }
        Ok(())
    }
}

#[inline]
fn is_computation(op: Op) -> bool {
    (Op::Load..=Op::InBoundsPtrAccessChain).contains(&op)
        || (Op::VectorExtractDynamic..=Op::AtomicXor).contains(&op)
}

fn is_line(instruction: Instruction<'_>) -> bool {
    use ShaderDebugOp as D;
    matches!(instruction.input(1), D::DebugLine | D::DebugNoLine | D::DebugScope | D::DebugNoScope)
}
