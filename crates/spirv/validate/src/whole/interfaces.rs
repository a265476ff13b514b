//! The variables that an entry point lists and uses.

use spiracle_binary::Id;
use spiracle_grammar::{
    BuiltIn, Capability as C, Decoration as D, ExecutionModel as Model, Op, StorageClass as S, Version,
    is_variable,
};
use spiracle_model::want::*;
use spiracle_model::{EntryPoint, Holds, Role};
use spiracle_support::HashSet;

use crate::Context;
use crate::fault::{Check, Faults};

pub fn check(cx: &Context<'_>, uses: &[Vec<Id>], faults: &mut Faults) {
    for (entry_point, used) in cx.entry_points.iter().zip(cx.variables_of_entry_points(uses)) {
        let interface = Interface { cx, entry_point };
        // A variable whose type disagrees with its storage class has a fault of its own.
        let is_coherent = |variable: Id| {
            let declared = cx.module.definition(variable).filter(|declared| is_variable(declared.op()));
            declared.is_none_or(|declared| cx.type_of(variable).storage_class() == Some(declared.input(0)))
        };
        if entry_point.interface().chain(used.iter().copied()).all(is_coherent)
            && faults.at(entry_point.index, interface.form())
        {
            interface.check(&used, faults);
        }
    }
}

struct Interface<'c> {
    cx: &'c Context<'c>,
    entry_point: &'c EntryPoint<'c>,
}

impl Interface<'_> {
    fn class(&self, variable: Id) -> S {
        self.cx.type_of(variable).input(0)
    }

    fn of_class(&self, class: S) -> impl Iterator<Item = Id> {
        self.entry_point.interface().filter(move |&variable| self.class(variable) == class)
    }

    fn must_be_listed(&self, variable: Id) -> bool {
        self.cx.since(Version::V1_4) || matches!(self.class(variable), S::Input | S::Output)
    }

    fn form(&self) -> Check {
        for id in self.entry_point.interface() {
            let def = self.cx.def(id);
            ensure!(
                is_variable(def.op()) && def.role.any(Role::GLOBAL),
                "{id} in the interface is not a global variable"
            );
            ensure!(
                self.must_be_listed(id),
                "before SPIR-V 1.4, the interface lists only Input and Output variables, not {id}"
            );
        }
        Ok(())
    }

    fn check(&self, used: &[Id], faults: &mut Faults) {
        let cx = self.cx;
        let index = self.entry_point.index;
        let mut listed = HashSet::default();
        for variable in self.entry_point.interface() {
            if listed.insert(variable) {
                faults.at(cx.def(variable).index, self.variable(variable));
            } else if cx.since(Version::V1_4) {
                faults.at(index, Err(fault!("the interface lists {variable} twice")));
            }
        }
        for variable in
            used.iter().filter(|&&variable| self.must_be_listed(variable) && !listed.contains(&variable))
        {
            faults.at(index, Err(fault!("the entry point uses {variable}, so its interface must list it")));
        }
        faults.at(index, self.workgroup_blocks());
        faults.at(index, self.built_ins());
        faults.at(index, self.singletons());
        let push_constants = used.iter().filter(|&&variable| self.class(variable) == S::PushConstant);
        if cx.is_vulkan && push_constants.count() > 1 && !cx.has(C::PushConstantBanksNV) {
            faults.at(
                index,
                Err(fault!(["OpEntryPoint-06674"], "the entry point uses more than one push constant block")),
            );
        }
    }

    fn singletons(&self) -> Check {
        let cx = self.cx;
        let rules = [
            (S::TaskPayloadWorkgroupEXT, true, None),
            (
                S::PushConstant,
                cx.is_vulkan && !cx.has(C::PushConstantBanksNV),
                Some(vuid!("OpVariable-06673")),
            ),
            (S::IncomingRayPayloadKHR, cx.is_vulkan, Some(vuid!("IncomingRayPayloadKHR-04700"))),
            (S::HitAttributeKHR, cx.is_vulkan, Some(vuid!("HitAttributeKHR-04702"))),
            (S::IncomingCallableDataKHR, cx.is_vulkan, Some(vuid!("IncomingCallableDataKHR-04706"))),
        ];
        for (class, applies, vuid) in rules {
            forbid!(
                applies && self.of_class(class).count() > 1,
                [vuid],
                "the interface has more than one {class} variable"
            );
        }
        Ok(())
    }

    /// Workgroup blocks overlay each other, so they cannot be mixed with ordinary variables.
    fn workgroup_blocks(&self) -> Check {
        let cx = self.cx;
        let blocks: Vec<_> =
            self.of_class(S::Workgroup).filter(|&variable| cx.data_type(variable).has(D::Block)).collect();
        if blocks.is_empty() {
            return Ok(());
        }
        ensure!(
            cx.has(C::WorkgroupMemoryExplicitLayoutKHR),
            "a Workgroup block needs the capability WorkgroupMemoryExplicitLayoutKHR"
        );
        if !cx.has(C::UntypedPointersKHR) {
            ensure!(
                blocks.len() == self.of_class(S::Workgroup).count(),
                "either every Workgroup variable is a Block or none is"
            );
            let are_aliased = blocks.iter().all(|&block| cx.decorations.has(block, D::Aliased));
            ensure!(
                blocks.len() == 1 || are_aliased,
                "several Workgroup blocks must all be decorated Aliased"
            );
        }
        Ok(())
    }

    fn built_ins(&self) -> Check {
        let cx = self.cx;
        for (class, vuid) in
            [(S::Input, vuid!("OpEntryPoint-09658")), (S::Output, vuid!("OpEntryPoint-09659"))]
        {
            let is_block = |&variable: &Id| {
                cx.data_type(variable).is_struct() && cx.data_type(variable).holds.any(Holds::BUILT_IN)
            };
            forbid!(
                self.of_class(class).filter(is_block).count() > 1,
                "the interface has more than one {class} block of built-ins"
            );
            let mut seen = HashSet::default();
            for variable in self.of_class(class).filter(|_| cx.is_vulkan) {
                for row in cx.built_ins_of(variable) {
                    let built_in: BuiltIn = row.value();
                    ensure!(seen.insert(built_in), [vuid], "the interface has {built_in} twice in {class}");
                }
            }
        }
        Ok(())
    }

    fn variable(&self, variable: Id) -> Check {
        let cx = self.cx;
        let class = self.class(variable);
        let model = self.entry_point.model;
        let (data, has) = (cx.data_type(variable), |decoration| cx.decorations.has(variable, decoration));
        if has(D::PerPrimitiveEXT) && cx.has(C::MeshShadingEXT) {
            let is_misplaced = model == Model::Fragment && class != S::Input
                || model == Model::MeshEXT && class != S::Output;
            let vuid = (model == Model::MeshEXT).then_some("VUID-PrimitiveId-PrimitiveId-04336");
            forbid!(
                is_misplaced,
                [vuid],
                "in a {model} shader, a {class} variable cannot be PerPrimitiveEXT"
            );
        }
        forbid!(
            class == S::Workgroup
                && cx.is_shader
                && cx.op_of(variable) == Op::UntypedVariableKHR
                && !data.has(D::Block),
            "an untyped Workgroup variable must hold a Block"
        );
        let has_built_in_members = data.is_struct() && data.holds.any(Holds::BUILT_IN);
        forbid!(
            has_built_in_members && !data.has(D::Block),
            ["Location-04919"],
            "a struct of built-ins must be decorated Block"
        );
        if !matches!(class, S::Input | S::Output) {
            return Ok(());
        }
        forbid!(
            model == Model::MeshEXT && class == S::Output && !data.is_array() && !has(D::BuiltIn),
            "each output of a MeshEXT shader must be an array"
        );
        // NVIDIA's task shaders pass on a block with a layout.
        if data.is_struct() && cx.decorations.has_within(data.id, D::Offset) && !cx.has(C::MeshShadingNV) {
            forbid!(
                class == S::Input,
                ["Offset-12509"],
                "the members of an Input variable cannot have an Offset"
            );
            ensure!(
                cx.has(C::TransformFeedback),
                ["Offset-04716"],
                "the members of an Output variable may have an Offset only for transform feedback"
            );
        }
        if !cx.is_vulkan {
            return Ok(());
        }
        forbid!(
            (has(D::BuiltIn) || has_built_in_members) && (has(D::Location) || has(D::Component)),
            ["Location-04915"],
            "a built-in cannot have a Location or a Component"
        );
        forbid!(
            data.holds.any(Holds::PHYSICAL_POINTER),
            ["Input-09557"],
            "an {class} variable cannot hold a pointer"
        );
        forbid!(
            has(D::Index) && model != Model::Fragment,
            "only the output of a fragment shader may have an Index"
        );
        if has(D::PerVertexKHR) {
            ensure!(
                model == Model::Fragment,
                ["PerVertexKHR-06777"],
                "PerVertexKHR is only for fragment shaders"
            );
            ensure!(data.is_array(), ["Input-06778"], "a PerVertexKHR variable must be an array");
        }
        let interpolation = [D::Flat, D::NoPerspective, D::Sample, D::Centroid]
            .into_iter()
            .find(|&decoration| has(decoration));
        match (model, class, interpolation) {
            (Model::Fragment, S::Output, Some(decoration)) => {
                fail!(["Flat-06201"], "a fragment output cannot be {decoration}")
            }
            (Model::Vertex, S::Input, Some(decoration)) => {
                fail!(["Flat-06202"], "a vertex input cannot be {decoration}")
            }
            (Model::Fragment, S::Input, _) if !has(D::Flat) && cx.op_of(variable) == Op::Variable => {
                let is_discrete = data.is(INTS) || data.is(FLOAT.bits(64));
                forbid!(is_discrete, ["Flat-04744"], "a fragment input of {data} must be decorated Flat");
            }
            _ => {}
        }
        Ok(())
    }
}
