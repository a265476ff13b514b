//! The decorations that buffers, push constants and other resources must have.

use spiracle_binary::Id;
use spiracle_grammar::{Capability as C, Decoration as D, Op, StorageClass as S};
use spiracle_rules::Api;

use crate::fault::{Check, Faults};
use crate::model::{Context, Stages, is_variable};

pub fn check(cx: &Context<'_>, uses: &[Vec<Id>], faults: &mut Faults) {
    for (&variable, stages) in cx.globals.iter().zip(cx.stages_of_globals(uses)) {
        if is_variable(cx.op_of(variable)) {
            faults.at(cx.def(variable).index, resource(cx, variable, stages != Stages::NONE));
        }
    }
}

fn resource(cx: &Context<'_>, variable: Id, is_used: bool) -> Check {
    let (class, data) = (cx.type_of(variable).input(0), cx.data_type(variable));
    let (block, has) = (data.without_array(), |decoration| cx.decorations.has(variable, decoration));
    match (class, cx.options.target_env.api()) {
        (S::Workgroup, _) if cx.is_shader => {
            let is_laid_out = cx.has(C::WorkgroupMemoryExplicitLayoutKHR);
            forbid!(
                cx.op_of(variable) == Op::UntypedVariableKHR && is_laid_out && !data.has(D::Block),
                "an untyped Workgroup variable must hold a Block"
            );
            forbid!(
                is_used && data.has(D::Block) && !is_laid_out,
                ["None-10684"],
                "a Workgroup block needs the capability WorkgroupMemoryExplicitLayoutKHR"
            );
        }
        (S::PushConstant | S::StorageBuffer, Api::Vulkan(..)) if block.is_struct() => {
            ensure!(
                block.has(D::Block),
                ["PushConstant-06675"],
                "in {class}, {block} must be decorated Block"
            );
        }
        (S::Uniform, Api::Vulkan(..)) if block.is_struct() => {
            ensure!(
                block.is_block(),
                ["Uniform-06676"],
                "in Uniform, {block} must be decorated Block or BufferBlock"
            );
        }
        (S::Uniform | S::StorageBuffer, Api::OpenGl(..)) if is_used && data.is_block() => {
            ensure!(has(D::Binding), "in OpenGL, a block needs a Binding");
        }
        _ => {}
    }
    if cx.is_vulkan
        && is_used
        && matches!(class, S::Uniform | S::StorageBuffer | S::UniformConstant)
        && !has(D::BuiltIn)
    {
        for decoration in [D::DescriptorSet, D::Binding] {
            ensure!(has(decoration), ["UniformConstant-06677"], "this resource needs a {decoration}");
        }
    }
    Ok(())
}
