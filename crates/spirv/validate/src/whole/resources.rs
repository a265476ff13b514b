//! The decorations that buffers, push constants and other resources must have in Vulkan.

use spiracle_binary::Id;
use spiracle_grammar::{Decoration as D, StorageClass as S, is_variable};

use crate::Context;
use crate::fault::{Check, Faults};

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    if !cx.is_vulkan {
        return;
    }
    for &variable in cx.globals.iter().filter(|&&global| is_variable(cx.op_of(global))) {
        faults.at(cx.def(variable).index, resource(cx, variable));
    }
}

fn resource(cx: &Context<'_>, variable: Id) -> Check {
    let (class, data) = (cx.type_of(variable).input(0), cx.data_type(variable));
    let (block, has) = (data.without_array(), |decoration| cx.decorations.has(variable, decoration));
    match class {
        _ if !block.is_struct() => {}
        S::PushConstant | S::StorageBuffer => {
            ensure!(
                block.has(D::Block),
                ["PushConstant-06675"],
                "in {class}, {block} must be decorated Block"
            )
        }
        S::Uniform => {
            ensure!(
                block.is_block(),
                ["Uniform-06676"],
                "in Uniform, {block} must be decorated Block or BufferBlock"
            )
        }
        _ => {}
    }
    let is_bound = matches!(class, S::Uniform | S::StorageBuffer | S::UniformConstant) && !has(D::BuiltIn);
    if is_bound && !cx.options.before_hlsl_legalization {
        for decoration in [D::DescriptorSet, D::Binding] {
            ensure!(has(decoration), ["UniformConstant-06677"], "this resource needs a {decoration}");
        }
    }
    Ok(())
}
