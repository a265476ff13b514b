//! Global variables, and the addresses of globals.

use spiracle_grammar::{BuiltIn, Decoration, Extension, Op, StorageClass};
use spiracle_llvm::{ConstantData, Definition, Global, Module, Type, Variable};
use spiracle_support::{Diagnostic, HashSet};

use super::shaders::Buffer;
use super::{Lowerer, Typed};
use crate::pointees::pointer_to;
use crate::target::space;
use crate::{builtins, reach};

/// Each variable or alias, paired with each global whose address is in its constant.
pub(super) fn initializer_references(module: &Module) -> Vec<(Global, Global)> {
    let mut references = Vec::new();
    let holds_address = module.constants.containing(|constant| module.global_at(constant.into()).is_some());
    for (holder, data) in module.globals.iter() {
        let mut pending = match data.definition {
            Definition::Variable(Variable { initializer: Some(constant), .. })
            | Definition::Alias(constant) => vec![constant],
            _ => continue,
        };
        let mut seen = HashSet::default();
        while let Some(constant) = pending.pop() {
            references.extend(module.global_at(constant.into()).map(|held| (holder, held)));
            let parts = module.constants.parts(constant).iter();
            pending.extend(parts.filter(|&&part| holds_address.contains(part) && seen.insert(part)));
        }
    }
    references
}

impl Lowerer {
    /// Declares every variable, each after those that its initializer refers to.
    pub(super) fn variables(&mut self, references: &[(Global, Global)]) -> Result<(), Diagnostic> {
        // An alias needs a value here only if a variable holds it, perhaps through other aliases.
        let module = &self.program.module;
        let variables = module.globals.iter().filter_map(|(global, data)| data.variable().map(|_| global));
        let variables: Vec<Global> = variables.collect();
        for global in reach::postorder(module, references.iter().copied(), variables.into_iter()) {
            let data = &self.program.module.globals[global];
            let origin = data.origin;
            match data.definition {
                Definition::Variable(variable) if builtins::variable_named(&data.name).is_none() => {
                    self.start(global, origin);
                    self.globals[global] = self.variable(global, variable);
                }
                Definition::Alias(target) => {
                    self.is_in_constant = true;
                    self.globals[global] = self.constant_operand(target);
                    self.is_in_constant = false;
                }
                _ => {}
            }
            self.check(global, origin)?;
        }
        Ok(())
    }

    fn variable(&mut self, global: Global, variable: Variable) -> Typed {
        let module = &self.program.module;
        let space = match module.globals[global].space {
            _ if !self.program.target.is_shader => self.private.space(module, global),
            space::PRIVATE if variable.is_constant => space::CONSTANT,
            space::PRIVATE => space::STATIC,
            space::UNIFORM => return Typed::VOID,
            space::STORAGE_BUFFER => {
                return self.block_variable(global, variable.ty, StorageClass::StorageBuffer);
            }
            space::PUSH_CONSTANT => {
                return self.block_variable(global, variable.ty, StorageClass::PushConstant);
            }
            space => space,
        };
        let initializer = variable.initializer.filter(|&it| module.constants[it] != ConstantData::Undefined);
        let initializer = initializer.map(|initializer| self.initializer(initializer, variable.ty));
        let address = self.declare_variable(space, variable.ty, initializer);
        self.describe_global(global, address.id, variable.initializer.is_some());
        self.align(address.id, variable.align);
        if variable.is_constant {
            self.decorate_once(address.id, Decoration::Constant, &[]);
        }
        address
    }

    /// Its address is a constant cast of it, which has a type of LLVM's.
    fn block_variable(&mut self, global: Global, content: Type, class: StorageClass) -> Typed {
        let pointer = self.block_pointer(Buffer { content, class, is_writable: true });
        let variable = self.builder.declare_distinct(Op::Variable, Some(pointer), &[class.0]);
        self.describe_global(global, variable, true);
        let ty = self.types().pointer(space::GENERIC);
        let type_id = self.type_id(ty);
        Typed {
            id: self.builder.declare(Op::SpecConstantOp, Some(type_id), &[Op::Bitcast.0, variable.0]),
            ty,
        }
    }

    pub fn declare_variable(
        &mut self,
        space: u32,
        content: Type,
        initializer: Option<spiracle_binary::Id>,
    ) -> Typed {
        let ty = pointer_to(self.types(), space, content);
        let inputs: Vec<u32> =
            std::iter::once(self.storage_class(space).0).chain(initializer.map(u32::from)).collect();
        let type_id = self.type_id(ty);
        Typed { id: self.builder.declare_distinct(Op::Variable, Some(type_id), &inputs), ty }
    }

    /// A copy in constant storage of a constant that lives elsewhere.
    pub fn constant_copy(&mut self, global: Global) -> Option<Typed> {
        let variable =
            self.program.module.globals[global].variable().filter(|variable| variable.is_constant)?;
        let initializer = self.initializer(variable.initializer?, variable.ty);
        Some(self.declare_variable(space::CONSTANT, variable.ty, Some(initializer)))
    }

    /// The value of a built-in variable, as a `content` if it can be one.
    pub fn read_builtin(&mut self, builtin: BuiltIn, content: Type) -> Typed {
        let known = self.builtin_variables.get(&(builtin, content)).copied();
        let variable = known.unwrap_or_else(|| self.declare_builtin(builtin, content));
        let value = self.op(Op::Load, self.pointee_of(variable), &[variable.id]);
        self.resize(value, content, false)
    }

    /// Integers get the width that OpenCL gives them, so that all uses share one variable.
    #[cold]
    fn declare_builtin(&mut self, builtin: BuiltIn, content: Type) -> Typed {
        use BuiltIn as B;
        let lane = match builtin {
            _ if self.types().int_bits(content).is_none_or(|bits| bits == 1) => self.types().scalar(content),
            B::GlobalInvocationId
            | B::LocalInvocationId
            | B::WorkgroupId
            | B::NumWorkgroups
            | B::WorkgroupSize
            | B::EnqueuedWorkgroupSize
            | B::GlobalSize
            | B::GlobalOffset
            | B::GlobalLinearId
            | B::LocalInvocationIndex => self.program.target.count_type(),
            B::WorkDim
            | B::SubgroupSize
            | B::SubgroupMaxSize
            | B::NumSubgroups
            | B::NumEnqueuedSubgroups
            | B::SubgroupId
            | B::SubgroupLocalInvocationId => Type::I32,
            _ => self.types().scalar(content),
        };
        let declared = self.types().shaped_like(content, lane);
        let ty = pointer_to(self.types(), space::INPUT, declared);
        let type_id = Some(self.type_id(ty));
        let (id, is_new) =
            self.builder.declare_once(Some(builtin.0), Op::Variable, type_id, &[StorageClass::Input.0]);
        if is_new {
            self.name(id, &format!("__spirv_BuiltIn{builtin}"));
            self.builder.decorate(id, Decoration::BuiltIn).word(builtin);
            self.builder.decorate(id, Decoration::Constant);
        }
        *self.builtin_variables.entry((builtin, content)).or_insert(Typed { id, ty })
    }

    /// The address of a global, to which LLVM gives the type `ty`.
    pub(super) fn address(&mut self, global: Global, ty: Type) -> Typed {
        if let Some(&(buffer, index)) =
            self.constant_buffer_members.get(&global).filter(|_| !self.is_in_constant)
        {
            return self.constant_buffer_member(buffer, index);
        }
        let data = &self.program.module.globals[global];
        match (&data.definition, builtins::variable_named(&data.name)) {
            (Definition::Function(_), _) => self.function_address(global, ty),
            // Input storage allows no casts, so the function gets a copy to point into.
            (Definition::Variable(variable), Some(builtin)) if !self.is_in_constant => {
                let value = self.read_builtin(builtin, variable.ty);
                let copy = self.local_variable(value.ty);
                self.statement(Op::Store, &[copy.id, value.id]);
                copy
            }
            _ if self.globals[global] == Typed::VOID => {
                self.refuse(format!("SPIR-V cannot refer to `{}` here, before it is declared", data.name))
            }
            _ => self.globals[global],
        }
    }

    fn function_address(&mut self, global: Global, ty: Type) -> Typed {
        let name = &self.program.module.globals[global].name;
        if self.program.findings.has_uncalled_addresses {
            // It need only differ from null and from the others.
            let size = self.program.target.size_type();
            let number = self.number(size, 16 * (i64::from(global.as_u32()) + 1));
            self.op(Op::ConvertUToPtr, ty, &[number])
        } else if self.program.target.allows(Extension::SPV_INTEL_function_pointers) {
            let function = self.function_id(global);
            let ty = pointer_to(self.types(), space::CODE, function.ty);
            let type_id = self.type_id(ty);
            let id = self.builder.declare(Op::ConstantFunctionPointerINTEL, Some(type_id), &[function.id.0]);
            self.late_constants.insert(id);
            Typed { id, ty }
        } else if name.contains("_block_invoke") {
            // OpenCL's blocks record their function, but are always called by its name.
            Typed { id: self.null(ty), ty }
        } else {
            let what = format!("taking the address of the function `{name}`");
            self.refuse_without(Extension::SPV_INTEL_function_pointers, &what)
        }
    }
}
