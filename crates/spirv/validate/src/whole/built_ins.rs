//! Checks each built-in against its row in the table.

use spiracle_binary::Id;
use spiracle_grammar::{
    BuiltIn as B, Capability as C, Decoration as D, ExecutionMode, ExecutionModel, Op, is_variable,
};
use spiracle_model::want::Want;
use spiracle_model::{Decorated, EntryPoint, Role, Stages, Ty};
use spiracle_rules::instructions::early_output;

use super::built_in_table::{self as table, Row, Rule};
use crate::Context;
use crate::fault::{Check, Faults, any_of};

pub fn check(cx: &Context<'_>, uses: &[Vec<Id>], faults: &mut Faults) {
    if !cx.is_vulkan {
        return;
    }
    for decorated in
        cx.decorations.of_kind(D::BuiltIn).filter(|row| cx.op_of(row.target) != Op::DecorationGroup)
    {
        faults.at(cx.def(decorated.target).index, declaration(cx, decorated));
    }
    let stages_of_globals = cx.stages_of_globals(uses);
    for (&global, &stages) in cx.globals.iter().zip(&stages_of_globals) {
        for decorated in cx.built_ins_of(global) {
            let Some(row) = table::row(decorated.value()) else { continue };
            let usage = Usage { cx, global, decorated, built_in: decorated.value(), stages };
            for check in [usage.storage_class(&row), usage.ty(&row), usage.stage(&row), usage.needs()] {
                faults.at(cx.def(global).index, check);
            }
        }
    }
    for entry_point in
        cx.entry_points.iter().filter(|entry_point| entry_point.model == ExecutionModel::MeshEXT)
    {
        let mut culls = 0;
        for variable in entry_point.interface() {
            let def = cx.def(variable);
            let is_used =
                def.role.any(Role::GLOBAL) && stages_of_globals[def.number as usize].any(Stages::MESH_EXT);
            for decorated in cx.built_ins_of(variable) {
                if is_used {
                    faults.at(def.index, mesh_output(cx, entry_point, variable, decorated));
                }
                culls += usize::from(decorated.value::<B>() == B::CullPrimitiveEXT);
            }
        }
        if culls > 1 {
            let vuid = Some("VUID-CullPrimitiveEXT-CullPrimitiveEXT-10591");
            faults.at(
                entry_point.index,
                Err(fault!([vuid], "the interface declares CullPrimitiveEXT more than once")),
            );
        }
    }
}

/// The type of what is decorated.
fn type_of<'c>(cx: &'c Context<'c>, decorated: &Decorated<'_>) -> Ty<'c> {
    match decorated.member {
        Some(member) => cx.ty(decorated.target).part(member as usize),
        None if is_variable(cx.op_of(decorated.target)) => cx.data_type(decorated.target),
        None => cx.type_of(decorated.target),
    }
}

fn declaration(cx: &Context<'_>, decorated: &Decorated<'_>) -> Check {
    let (built_in, ty) = (decorated.value(), type_of(cx, decorated));
    forbid!(built_in == B::VertexId, "Vulkan has VertexIndex in place of the built-in VertexId");
    let Some(row) = table::row(built_in) else { return Ok(()) };
    let is_variable_only =
        matches!(built_in, B::SubgroupSize | B::SubgroupId | B::NumSubgroups | B::SubgroupLocalInvocationId)
            || matches!(built_in, B::SamplerHeapEXT | B::ResourceHeapEXT)
            || (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in);
    forbid!(is_variable_only && decorated.member.is_some(), "the built-in {built_in} cannot be a member");
    if may_be_arrayed(built_in) { Ok(()) } else { has_type(built_in, row.ty, ty, false) }
}

/// Whether a variable may have one element for each vertex or primitive. The stage decides that, so
/// the type is judged where the built-in is used.
fn may_be_arrayed(built_in: B) -> bool {
    built_in <= B::CullDistance || table::per_primitive(built_in).is_some()
}

fn has_type(built_in: B, (want, vuid): Rule<Want>, ty: Ty<'_>, may_be_arrayed: bool) -> Check {
    ensure!(
        ty.is(want) || may_be_arrayed && ty.op == Op::TypeArray && ty.element().is(want),
        [vuid],
        "the built-in {built_in} must be {want}, but its type is {ty}"
    );
    Ok(())
}

/// A built-in in one variable or constant.
struct Usage<'c> {
    cx: &'c Context<'c>,
    global: Id,
    decorated: &'c Decorated<'c>,
    built_in: B,
    /// Of the functions that use the variable.
    stages: Stages,
}

impl Usage<'_> {
    fn storage_class(&self, row: &Row) -> Check {
        let (built_in, (classes, vuid)) = (self.built_in, row.classes);
        let Some(class) = self.cx.type_of(self.global).storage_class() else { return Ok(()) };
        forbid!(classes.is_empty(), [vuid], "the built-in {built_in} must be a constant");
        ensure!(
            classes.contains(&class),
            [vuid],
            "the built-in {built_in} must be in {}, not in {class}",
            any_of(classes)
        );
        let (refused, vuid) = table::wrong_direction(built_in, class);
        let stages = self.stages.only(refused);
        ensure!(
            stages == Stages::NONE,
            [vuid],
            "in a {stages} shader, the built-in {built_in} cannot be in {class}"
        );
        Ok(())
    }

    fn ty(&self, row: &Row) -> Check {
        let Self { cx, decorated, built_in, stages, .. } = *self;
        if !may_be_arrayed(built_in) || stages == Stages::NONE {
            return Ok(());
        }
        let (want, mut vuid) = row.ty;
        let mut arrayed = Stages::TESSELLATION | Stages::GEOMETRY | Stages::MESH;
        if let Some(vuids) = table::per_primitive(built_in) {
            arrayed = Stages::MESH;
            vuid = if stages.any(Stages::MESH_EXT) { vuids.ty } else { vuid };
        }
        forbid!(
            built_in == B::CullPrimitiveEXT
                && decorated.member.is_some()
                && !cx.ty(decorated.target).has(D::Block),
            [vuid],
            "a struct with the built-in {built_in} must be decorated Block"
        );
        let is_arrayed = decorated.member.is_none() && stages.outside(arrayed).is_none();
        has_type(built_in, (want, vuid), type_of(cx, decorated), is_arrayed)
    }

    fn stage(&self, row: &Row) -> Check {
        let (built_in, (allowed, vuid)) = (self.built_in, row.stages);
        match self.stages.outside(allowed) {
            Some(stages) => fail!(
                [vuid],
                "the built-in {built_in} is for {allowed} shaders, but a {stages} shader uses it"
            ),
            None => Ok(()),
        }
    }

    /// The modes, capabilities and decorations that go with some built-ins.
    fn needs(&self) -> Check {
        let cx = self.cx;
        let built_in = self.built_in;
        let stages = self.stages;
        let is_early = stages.any(Stages::VERTEX | Stages::TESS_EVALUATION);
        let (enough, vuid): (&[C], _) = match built_in {
            B::Layer if is_early => (early_output(built_in).capabilities, "VUID-Layer-Layer-04273"),
            B::ViewportIndex if is_early => {
                (early_output(built_in).capabilities, "VUID-ViewportIndex-ViewportIndex-04405")
            }
            B::PrimitiveId if stages.any(Stages::FRAGMENT) => (
                &[C::Geometry, C::Tessellation, C::MeshShadingEXT, C::MeshShadingNV],
                "VUID-PrimitiveId-Fragment-04333",
            ),
            B::FragDepth if stages.any(Stages::NO_DEPTH_REPLACING) => {
                fail!(
                    [Some("VUID-FragDepth-FragDepth-04216")],
                    "FragDepth needs the execution mode DepthReplacing"
                );
            }
            B::TessLevelInner | B::TessLevelOuter if !self.has(D::Patch) => {
                fail!(["TessLevelInner-10880"], "the built-in {built_in} must be decorated Patch");
            }
            _ => return Ok(()),
        };
        ensure!(
            cx.has_any(enough),
            [vuid],
            "in this shader, {built_in} needs the capability {}",
            any_of(enough)
        );
        Ok(())
    }

    fn has(&self, decoration: D) -> bool {
        has(self.cx, self.global, self.decorated, decoration)
    }
}

/// Whether a built-in, or the variable that holds it, has another decoration.
fn has(cx: &Context<'_>, variable: Id, decorated: &Decorated<'_>, decoration: D) -> bool {
    cx.decorations.find(decorated.target, decorated.member, decoration).is_some()
        || cx.decorations.has(variable, decoration)
}

fn mesh_output(
    cx: &Context<'_>,
    entry_point: &EntryPoint<'_>,
    variable: Id,
    decorated: &Decorated<'_>,
) -> Check {
    let (built_in, array) = (decorated.value(), cx.data_type(variable));
    let vuid = if let Some((mode, [with_mode, size])) = table::primitive_indices(built_in) {
        ensure!(
            cx.mode(entry_point.function, mode).is_some(),
            [with_mode],
            "{built_in} needs the execution mode {mode}"
        );
        size
    } else if let Some(vuids) = table::per_primitive(built_in) {
        let is_marked = has(cx, variable, decorated, D::PerPrimitiveEXT);
        ensure!(
            is_marked,
            [vuids.decoration],
            "in a mesh shader, {built_in} must be decorated PerPrimitiveEXT"
        );
        ensure!(array.is_array(), [vuids.ty], "in a mesh shader, {built_in} must be in an array");
        if decorated.member.is_some() { vuids.block_array_size } else { vuids.array_size }
    } else {
        return Ok(());
    };
    let primitives =
        cx.mode(entry_point.function, ExecutionMode::OutputPrimitivesEXT).map_or(0, |mode| mode.input(2));
    ensure!(
        array.may_have_length(primitives),
        [vuid],
        "{built_in} needs {primitives} elements, as OutputPrimitivesEXT says"
    );
    Ok(())
}
