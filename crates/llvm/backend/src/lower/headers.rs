//! What comes before the code of a function: its id, its type, its controls and its parameters.

use cranelift_entity::{EntityRef, SecondaryMap};
use spiracle_binary::{Builder, Id, Section};
use spiracle_grammar::{Decoration, Extension, FunctionControl, FunctionParameterAttribute, Op};
use spiracle_llvm::{Attachments, Attribute, Attributes, Function, Global, Local, Module, Type, TypeData};
use spiracle_support::Diagnostic;

use super::{Lowerer, Typed};
use crate::pointees::pointer_to;
use crate::target::space;

/// An id for each function, those with a body first. That of a builtin stays unused.
pub(super) fn deal_ids(module: &Module, builder: &mut Builder) -> SecondaryMap<Global, Id> {
    let functions = module.globals.iter().filter(|(_, data)| data.function().is_some());
    let (defined, declared): (Vec<_>, Vec<_>) = functions.partition(|(_, data)| data.body().is_some());
    let mut ids = SecondaryMap::new();
    for (function, _) in defined.into_iter().chain(declared) {
        ids[function] = builder.fresh_id();
    }
    ids
}

impl Lowerer {
    /// The id of a function, and its type.
    pub fn function_id(&mut self, global: Global) -> Typed {
        if self.globals[global] != Typed::VOID {
            return self.globals[global];
        }
        let data = &self.program.module.globals[global];
        let Some(function) = data.function() else {
            return self.refuse(format!("`{}` is not a function", data.name));
        };
        if function.signature.variadic {
            return self.refuse(format!("SPIR-V has no variadic functions, such as `{}`", data.name));
        }
        let mut signature = function.signature.clone();
        // What a kernel takes by value is its own, even where address space 0 is generic.
        if function.is_kernel {
            let own = self.variable_space();
            for ty in &mut signature.parameters {
                if let TypeData::Pointer { space: space::PRIVATE, pointee } = self.types()[*ty] {
                    *ty = pointer_to(self.types(), own, pointee.unwrap_or(Type::I8));
                }
            }
        }
        let ty = self.types().intern(TypeData::Function(Box::new(signature)));
        self.globals[global] = Typed { id: self.function_ids[global], ty };
        self.globals[global]
    }

    pub(super) fn header(&mut self, global: Global, section: Section) -> Result<(), Diagnostic> {
        let origin = self.program.module.globals[global].origin;
        self.start(global, origin);
        let Typed { id, ty } = self.function_id(global);
        let Some(function) = self.program.module.globals[global].function().cloned() else { return Ok(()) };
        let control = self.function_control(function.attributes);
        let inputs = [self.type_id(function.signature.result).0, id.0, control.0, self.type_id(ty).0];
        self.emit(section, Op::Function, &inputs);
        self.describe_global(global, id, section == Section::Functions);
        if self.types().int_bits(function.signature.result).is_some() {
            self.attributes(id, function.signature.result, function.result_attributes);
        }
        self.parameters(&function, ty, origin.attachments, section);
        self.check(global, origin)
    }

    fn function_control(&self, attributes: Attributes) -> FunctionControl {
        let inlining = if attributes.has(Attribute::NoInline) {
            FunctionControl::DontInline
        } else if attributes.has(Attribute::AlwaysInline) {
            FunctionControl::Inline
        } else {
            FunctionControl(0)
        };
        let target = &self.program.target;
        let has_optnone =
            target.allows(Extension::SPV_EXT_optnone) || target.allows(Extension::SPV_INTEL_optnone);
        if has_optnone && attributes.has(Attribute::OptimizeNone) {
            inlining | FunctionControl::OptNoneEXT
        } else {
            inlining
        }
    }

    /// `signature` is the type that [`Self::function_id`] gave the function.
    fn parameters(
        &mut self,
        function: &Function,
        signature: Type,
        attachments: Attachments,
        section: Section,
    ) {
        let metadata = &self.program.module.metadata;
        let members = |list: Option<_>| list.map_or(Vec::new(), |list| metadata.members(list).to_vec());
        // A host sees the parameters of a kernel, so those keep the names that the IR has for them.
        let own_names = || metadata.parameter_names(attachments).filter(|_| function.is_kernel);
        let names = members(metadata.attached(attachments, "kernel_arg_name").or_else(own_names));
        let decorations = members(metadata.attached(attachments, "spirv.ParameterDecorations"));
        let types: Vec<Type> = self.program.module.types.parts(signature).skip(1).collect();
        for (at, (ty, &attributes)) in types.into_iter().zip(&function.parameter_attributes).enumerate() {
            let type_id = self.type_id(ty);
            let id = self.builder.fresh_id();
            self.emit(section, Op::FunctionParameter, &[type_id.0, id.0]);
            self.function.values[Local::new(at)] = Typed { id, ty };
            let name = names.get(at).and_then(|&name| self.program.module.metadata.string(name?));
            if let Some(name) = name.map(str::to_owned) {
                self.name(id, &name);
            }
            if let Some(&Some(list)) = decorations.get(at) {
                self.listed_decorations(id, list);
            }
            self.attributes(id, ty, attributes);
            if function.is_kernel && attributes.has(Attribute::ByReference) {
                self.decorate_once(id, Decoration::FuncParamAttr, &[FunctionParameterAttribute::ByVal.0]);
            }
        }
    }
}
