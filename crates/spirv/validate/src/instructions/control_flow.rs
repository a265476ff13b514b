//! Functions, calls and the operands of control-flow instructions.

use spiracle_binary::Id;
use spiracle_grammar::{
    AddressingModel, Capability as C, LoopControl, Op, StorageClass as S, Version, bits_of,
};
use spiracle_model::want::*;
use spiracle_model::{Stages, Ty};

use super::constants;
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let return_type = || cx.type_of(i.function.map_or(Id(0), |function| function.id));
    match i.op {
        Op::Label
        | Op::Branch
        | Op::SelectionMerge
        | Op::FunctionEnd
        | Op::FunctionParameter
        | Op::Unreachable => {}
        Op::Function => function(i)?,
        Op::FunctionCall => call(i)?,
        Op::Phi => phi(i)?,
        Op::LoopMerge => loop_merge(i)?,
        Op::BranchConditional => {
            i.takes(0, BOOL)?;
            ensure!(matches!(i.count(), 3 | 5), "there must be two branch weights or none");
            forbid!(
                i.inputs[1] == i.inputs[2]
                    && (cx.since(Version::V1_6) || i.stages().any(Stages::MAXIMALLY_RECONVERGES)),
                "in SPIR-V 1.6, or with MaximallyReconvergesKHR, the two targets must differ"
            );
        }
        Op::Switch => switch(i)?,
        Op::Return => ensure!(return_type().is_void(), "the function must return {}", return_type()),
        Op::ReturnValue => {
            let (found, expected) = (i.type_of(0), return_type());
            ensure!(
                found == expected && !found.is_void(),
                "it returns {found} from a function of {expected}"
            );
        }
        Op::LifetimeStart | Op::LifetimeStop => {
            i.takes(0, ANY.pointer(&[S::Function]))?;
            if i.input::<u32>(1) != 0 {
                i.needs(&[C::Addresses], "a lifetime with a size")?;
            }
        }
        Op::AbortKHR => ensure!(
            i.type_of(1).matches_logically(i.type_named(0), |_, _| true),
            "the message's type, {}, does not logically match {}",
            i.type_of(1),
            i.type_named(0)
        ),
        _ => super::by_opcode(i)?,
    }
    Ok(())
}

fn function(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let signature = i.type_named(1);
    i.refers_to(1, Op::TypeFunction)?;
    ensure!(
        signature.part(0) == i.ty,
        "it returns {}, but its function type returns {}",
        i.ty,
        signature.part(0)
    );
    let body = cx.module.instructions_in(i.raw.index().0 + 1..cx.module.instruction_count());
    let parameters = body.filter(|next| !matches!(next.op(), Op::Line | Op::NoLine | Op::ExtInst));
    let mut expected = signature.parts(1);
    for parameter in parameters.take_while(|next| next.op() == Op::FunctionParameter) {
        let id = parameter.result().unwrap_or_default();
        let Some(ty) = expected.next() else { fail!("its type has no place for the parameter {id}") };
        ensure!(cx.type_of(id) == ty, "the parameter {id} must be {ty}, but its type is {}", cx.type_of(id));
    }
    Ok(())
}

fn call(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let callee = i.input(0);
    i.refers_to(0, Op::Function)?;
    ensure!(cx.type_of(callee) == i.ty, "{callee} returns {}, not {}", cx.type_of(callee), i.ty);
    forbid!(cx.entry_models(callee) != Stages::NONE, "{callee} is an entry point, so it cannot be called");
    let parameters = cx.signature(callee).parts(1);
    ensure!(
        parameters.len() == i.count() - 1,
        "{callee} takes {} arguments, not {}",
        parameters.len(),
        i.count() - 1
    );
    for (at, parameter) in (1..).zip(parameters) {
        let argument = i.type_of(at);
        ensure!(
            argument == parameter
                || cx.options.before_hlsl_legalization && points_alike(i, argument, parameter),
            "the argument {} must be {parameter}, but its type is {argument}",
            i.input::<Id>(at)
        );
        if let Some(class) =
            parameter.storage_class().filter(|_| cx.is_logical() && !cx.options.relaxes_pointers())
        {
            pointer_argument(i, at, class)?;
        }
    }
    Ok(())
}

/// Whether an HLSL front end may pass one pointer type for the other.
fn points_alike(i: &Inst<'_>, argument: Ty<'_>, parameter: Ty<'_>) -> bool {
    let keeps_decorations = |from: Ty<'_>, to: Ty<'_>| {
        let decorations = &i.cx.decorations;
        decorations.within(to.id).iter().all(|wanted| {
            let found = decorations.find(from.id, wanted.member, wanted.kind);
            found.is_some_and(|found| found.parameters == wanted.parameters)
        })
    };
    argument.op == Op::TypePointer
        && parameter.op == Op::TypePointer
        && keeps_decorations(argument, parameter)
        && argument.pointee().matches_logically(parameter.pointee(), keeps_decorations)
}

fn pointer_argument(i: &Inst<'_>, at: usize, class: S) -> Check {
    let cx = i.cx;
    let argument: Id = i.input(at);
    let may_be_variable = match class {
        S::PhysicalStorageBuffer => return Ok(()),
        S::UniformConstant => true,
        S::Function | S::Private | S::AtomicCounter | S::TileImageEXT => false,
        S::Workgroup => cx.has(C::VariablePointers),
        S::StorageBuffer => {
            return i.needs(&[C::VariablePointersStorageBuffer], "passing a StorageBuffer pointer");
        }
        _ => fail!("{argument} points into {class}, so it cannot be an argument"),
    };
    ensure!(
        may_be_variable
            || matches!(i.op_of(at), Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter),
        "the pointer argument {argument} must be a variable or a parameter"
    );
    Ok(())
}

fn phi(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    forbid!(i.ty.is_void(), "the result cannot be void");
    if i.ty.is_pointer() && cx.addressing == AddressingModel::Logical {
        i.needs(&[C::VariablePointersStorageBuffer], "an OpPhi of pointers")?;
    }
    if matches!(i.ty.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
        && !cx.options.before_hlsl_legalization
    {
        i.needs(&[C::BindlessTextureNV], "an OpPhi of images or samplers")?;
    }
    for at in (0..i.count()).step_by(2) {
        i.takes(at, RESULT)?;
        i.refers_to(at + 1, Op::Label)?;
    }
    Ok(())
}

fn loop_merge(i: &Inst<'_>) -> Check {
    ensure!(i.inputs[0] != i.inputs[1], "the merge block and the continue target must differ");
    let control: LoopControl = i.input(2);
    let unrolling = LoopControl::Unroll | LoopControl::PeelCount | LoopControl::PartialCount;
    forbid!(
        control.contains(LoopControl::DontUnroll) && control.intersects(unrolling),
        "DontUnroll excludes {unrolling}"
    );
    if control.contains(LoopControl::IterationMultiple) {
        let with_parameters =
            LoopControl::DependencyLength | LoopControl::MinIterations | LoopControl::MaxIterations;
        let at = 3 + bits_of(control.0 & with_parameters.0).count();
        ensure!(i.input::<u32>(at) != 0, "IterationMultiple must be above 0");
    }
    Ok(())
}

fn switch(i: &Inst<'_>) -> Check {
    i.takes(0, INT)?;
    let selector = i.type_of(0);
    let words = selector.width.div_ceil(32).max(1) as usize;
    let mut cases = i.from(2).chunks_exact(words + 1);
    let limit = i.cx.options.limits.switch_branches;
    ensure!(cases.len() <= limit as usize, "it has {} cases, over the limit of {limit}", cases.len());
    cases.try_for_each(|case| constants::high_bits(case[words - 1], selector.width, !selector.is(UINT)))
}
