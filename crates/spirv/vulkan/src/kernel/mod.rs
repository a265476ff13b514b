//! OpenCL's kernels as compute shaders. `docs/vulkan.md` has the calling convention.

mod arguments;
mod empty_structs;
mod entry_points;
mod groups;
mod images;
mod launch;
mod printf;
mod program_scope;
mod record;
mod vector_access;
mod work_items;

use spiracle_grammar::{
    AddressingModel, Decoration, ExecutionModel, ExtInstSet, LinkageType, Op, OpClass, OpenClOp, class_of,
};
use spiracle_ssa::{Function, Global, Globals, Inst, Module, Operand, Type, string_of};
use spiracle_support::{Diagnostic, ErrorKind, Place};

use self::work_items::{Launch, copy_built_ins, loaded_built_in};
use crate::calls::open_up;
use crate::rewrite::{Change, Imports, Old, Result, rewrite};
use crate::{Source, expand_math, finish, keep_special_values, memory, synchronization};

/// The descriptor sets.
const HANDLES: u32 = 0;
const LARGE_ARGUMENTS: u32 = 1;
const PROGRAM_SCOPE: u32 = 2;

/// Makes a compute shader of each kernel, and drops what no kernel reaches. The module's version is the newest
/// that the result may need. Returns the warnings.
pub(crate) fn fit_kernels(module: &mut Module) -> Result<Vec<Diagnostic>, Diagnostic> {
    let refuse = |why: &str| Err(Diagnostic::error(Place::Whole, why).of_kind(ErrorKind::Unsupported));
    if module.addressing == AddressingModel::Physical32 {
        return refuse("a kernel for Vulkan must have pointers of 64 bits, as buffer device addresses do");
    }
    if module.entry_points.is_empty() {
        return refuse(
            "the module has no kernel, and Vulkan links nothing; `--kernel NAME` makes a function one",
        );
    }
    if module.is_opaque() {
        return refuse(
            "the module has an instruction that is unknown here, so it cannot be compiled for Vulkan",
        );
    }
    for head in
        module.functions.iter().filter(|it| !it.order.is_empty()).map(|it| it.head).collect::<Vec<_>>()
    {
        let decorations = module.globals.get(head).attached.decorations;
        module.attached_mut(head).decorations =
            module.globals.without_decoration(decorations, Decoration::LinkageAttributes);
    }
    count_events_as_numbers(module);
    open_up(module, Source::Kernel)?;
    let warnings = entry_points::left_to_host(module);
    entry_points::separate(module);

    let mut record = record::Record::new(module);
    let launches = launch::declare(module, &mut record)?;
    keep_special_values(module);
    arguments::declare(module, &mut record)?;
    let samplers = images::Samplers::declare(module, &mut record);
    let context = Context { opencl: Imports::of(module, ExtInstSet::OpenCl), samplers };
    let job = |globals: &mut Globals, function: &mut Function| {
        let launch = launches.of(function.head);
        copy_built_ins(globals, function);
        rewrite(
            globals,
            function,
            |globals, function, inst| context.is_for_opencl(globals, function, inst),
            |old| context.expand(old, &launch),
        )
    };
    module.map_functions(job).into_iter().collect::<Result<(), _>>()?;
    context.samplers.replace_constants(module);
    expand_math(module);

    let mut variables = memory::survey(module, Source::Kernel);
    program_scope::declare(module, &mut variables, &mut record, context.samplers.count())?;
    memory::lower(module, &variables)?;
    empty_structs::fill(module);
    module.entry_points.iter_mut().for_each(|entry| entry.model = ExecutionModel::GLCompute);
    module.epilogue = record.finish();
    finish::finish(module)?;
    Ok(warnings)
}

/// A copy is done when it returns, so its event says nothing.
fn count_events_as_numbers(module: &mut Module) {
    let events =
        module.declarations.iter().copied().find(|&global| module.globals.get(global).op == Op::TypeEvent);
    if let Some(events) = events {
        let Type(number) = module.globals.int_type(64);
        module.replace_globals(|global| if global == events { number } else { global });
    }
}

struct Context {
    opencl: Imports,
    samplers: images::Samplers,
}

fn is_import(globals: &Globals, global: Global) -> bool {
    matches!(globals.get(global).op, Op::Function | Op::Variable)
        && globals.linkage(globals.get(global)) == Some(LinkageType::Import)
}

impl Context {
    fn is_for_opencl(&self, globals: &Globals, function: &Function, inst: Inst) -> bool {
        let instruction = function.get(inst);
        let op = instruction.op;
        let is_special = |operand: &Operand| {
            operand
                .as_global()
                .is_some_and(|it| !globals.get(it).attached.decorations.is_empty() && is_import(globals, it))
        };
        matches!(class_of(op), OpClass::Group | OpClass::Image)
            || matches!(op, Op::FRem | Op::FMod)
            || missing(op).is_some()
            || finish::differs_on_vulkan(op)
            || synchronization::synchronizes(op)
            || self
                .opencl
                .number_of(instruction)
                .is_some_and(|op| (OpenClOp::vloadn..=OpenClOp::prefetch).contains(&OpenClOp(op)))
            || loaded_built_in(globals, op, instruction.operands).is_some()
            || instruction.operands.iter().any(is_special)
    }

    fn expand(&self, old: &Old<'_>, launch: &Launch) -> Result<Change> {
        let built_in = loaded_built_in(old.code.borrow().globals, old.op, &old.operands);
        if let Some(built_in) = built_in {
            return launch.load(old, built_in);
        }
        let import = old
            .operands
            .iter()
            .filter_map(|it| it.as_global())
            .find(|&it| is_import(old.code.borrow().globals, it));
        if let Some(import) = import {
            let globals = &*old.code.borrow().globals;
            let name = globals
                .decoration(globals.get(import).attached.decorations, Decoration::LinkageAttributes)
                .unwrap_or_default();
            return Err(format!(
                "nothing defines `{}`, and Vulkan links nothing; `--kernel NAME` leaves the other kernels out",
                String::from_utf8_lossy(&string_of(name))
            ));
        }
        if let Some(what) = missing(old.op) {
            return Err(format!("Vulkan has no {what}"));
        }
        match (old.op, class_of(old.op)) {
            (Op::ExtInst, _) if old.literal(1) == Some(OpenClOp::printf) => printf::expand(old),
            (Op::ExtInst, _) => vector_access::expand(old),
            (Op::FRem | Op::FMod, _) => {
                let (x, y) = (old.term(0)?, old.term(1)?);
                let rest =
                    x.with(old.code.extended(ExtInstSet::OpenCl, OpenClOp::fmod, x.ty, &[x.value, y.value]));
                Ok(if old.op == Op::FRem {
                    rest
                } else {
                    rest.unless(rest.differs(0) & (rest.has_sign() ^ y.has_sign()), rest + y)
                }
                .into())
            }
            (_, OpClass::Group) => groups::expand(old, launch),
            (_, OpClass::Image) => images::expand(old, &self.samplers),
            (op, _) if synchronization::synchronizes(op) => synchronization::expand(old),
            _ => finish::expand_core(old),
        }
    }
}

/// What an instruction stands for, if nothing on Vulkan can.
fn missing(op: Op) -> Option<&'static str> {
    Some(match (op, class_of(op)) {
        (_, OpClass::Pipe) => "pipes",
        (_, OpClass::DeviceSideEnqueue) => "way for a kernel to enqueue another",
        (Op::FunctionPointerCallINTEL, _) => "function pointers",
        (Op::AsmCallINTEL, _) => "inline assembly",
        (Op::VariableLengthArrayINTEL, _) => "arrays of variable length",
        (Op::ImageQueryFormat | Op::ImageQueryOrder, _) => "way to ask for the format of an image",
        _ => return None,
    })
}
