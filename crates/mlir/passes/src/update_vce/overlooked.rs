//! The requirements that MLIR's pass misses: decorations, built-ins, interfaces and typed atomics.

use spiracle_dialect::decorations;
use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::types::{Decorated, push_parts};
use spiracle_grammar::{
    BuiltIn, Capability as C, Category, Decoration, Dim, Enumerant, Extension, ImageFormat, MemoryModel,
    OpClass, Scope, StorageClass, Version,
};
use spiracle_ir::SymbolTable;
use spiracle_rules::{Features, Requirement, instructions};

use crate::availability::{of_enumerant, of_instruction, opcode_of, shape};
use crate::prelude::*;

pub struct Scan<'a> {
    ir: &'a Ir,
    symbols: SymbolTable,
    memory_model: Option<MemoryModel>,
    seen_types: HashSet<Type>,
    seen_dictionaries: HashSet<Attr>,
    found: Vec<Requirement>,
}

impl<'a> Scan<'a> {
    pub fn new(ir: &'a Ir, module: Op) -> Self {
        Self {
            ir,
            symbols: SymbolTable::new(ir, module),
            memory_model: ir.enum_of(module, key::MEMORY_MODEL),
            seen_types: HashSet::default(),
            seen_dictionaries: HashSet::default(),
            found: Vec::new(),
        }
    }

    /// Leaves out some of what earlier ops required.
    pub fn requirements(&mut self, op: Op, allowed: &Features) -> Vec<Requirement> {
        let ir = self.ir;
        self.dictionary(ir.dictionary(op), ir.def(op).map_or(&[], |def| def.form.attributes));
        for &argument in ir.array_of(op, key::ARGUMENT_ATTRIBUTES) {
            let single = ir.entry(argument, key::ARGUMENT_DECORATION).and_then(|attr| ir.as_enum(attr));
            single
                .into_iter()
                .for_each(|decoration| self.decoration(Decorated { decoration, value: Attr::UNIT }));
            ir.entry(argument, key::ARGUMENT_DECORATIONS)
                .into_iter()
                .for_each(|many| self.dictionary(many, &[]));
        }
        super::types_of(ir, op).for_each(|ty| self.types(ty, allowed));
        let by_operands = self.by_operands(op);
        self.found.extend(by_operands);
        // Whether a pointer is variable may depend on the callers, so this is no reason to refuse a module.
        self.found
            .extend(variable_pointers(ir, op).filter(|requirement| allowed.meets_capabilities(requirement)));
        std::mem::take(&mut self.found)
    }

    fn dictionary(&mut self, dictionary: Attr, own: &[spiracle_ir::AttrSpec]) {
        if !self.seen_dictionaries.insert(dictionary) {
            return;
        }
        for &(name, value) in self.ir.entries(dictionary) {
            let name = self.ir.text(name);
            // An op's own attribute may share a decoration's name, as `alignment` does.
            let is_decoration =
                [key::BUILT_IN, key::LINKAGE].contains(&name) || own.iter().all(|spec| spec.name != name);
            if let Some(decoration) = is_decoration.then(|| decorations::from_attribute_name(name)).flatten()
            {
                self.decoration(Decorated { decoration, value });
            } else if name == "memory_scope"
                && self.memory_model == Some(MemoryModel::Vulkan)
                && self.ir.as_enum(value) == Some(Scope::Device)
            {
                self.found.push(Requirement::any_of(&[C::VulkanMemoryModelDeviceScope]));
            }
        }
    }

    fn decoration(&mut self, Decorated { decoration, value }: Decorated) {
        self.found.push(Requirement::of_value(decoration));
        let parameter = decoration.entry().and_then(|entry| entry.operands().first());
        if parameter.is_some_and(|parameter| parameter.kind.category() == Category::Id) {
            self.found.push(Requirement::of_value(Opcode::DecorateId));
        } else if let Some(namespace) = parameter.map(|parameter| parameter.kind.namespace())
            && let Some(number) = self.enumerant(namespace, value)
        {
            of_enumerant(namespace, number, &mut self.found);
        }
    }

    /// A decoration's operand is an enum attribute, a name or a number.
    fn enumerant(&self, namespace: spiracle_grammar::Namespace, value: Attr) -> Option<u32> {
        let ir = self.ir;
        let by_name = || Some(namespace.named(ir.text(ir.as_name(value)?))?.value);
        ir.as_enum(value).or_else(by_name).or_else(|| ir.int_value(value)?.try_into().ok())
    }

    fn types(&mut self, root: Type, allowed: &Features) {
        let (ir, mut pending) = (self.ir, vec![root]);
        while let Some(ty) = pending.pop() {
            if !self.seen_types.insert(ty) {
                continue;
            }
            push_parts(ir, ty, &mut pending);
            if let Some(SpirvType::Generic { instruction, .. }) = ir.spirv_type(ty) {
                self.found.push(Requirement::of_value(instruction.opcode));
                of_instruction(instruction, &mut self.found);
            }
            let Some(body) = ir.as_struct(ty) else { continue };
            for &decorated in
                body.members.iter().flat_map(|member| &member.decorations).chain(&body.decorations)
            {
                // The block of per-vertex outputs names these whether or not the shader uses them.
                let built_in = (decorated.decoration == Decoration::BuiltIn)
                    .then(|| self.enumerant(BuiltIn::NAMESPACE, decorated.value).map(BuiltIn));
                match built_in.flatten() {
                    Some(BuiltIn::ClipDistance) if !allowed.has(C::ClipDistance) => {}
                    Some(BuiltIn::CullDistance) if !allowed.has(C::CullDistance) => {}
                    _ => self.decoration(decorated),
                }
            }
        }
    }

    fn by_operands(&self, op: Op) -> Option<Requirement> {
        let ir = self.ir;
        let opcode = opcode_of(ir, op)?;
        let first_type = || Some(ir.type_of(*ir.operands(op).first()?));
        match opcode {
            _ if opcode.entry()?.class == OpClass::Atomic => {
                Some(instructions::atomic(opcode, shape(ir, ir.pointee(first_type()?)?)))
            }
            Opcode::EntryPoint => {
                let is_resource = |&listed: &Attr| {
                    let ty = ir.as_name(listed).and_then(|name| ir.symbol_type(self.symbols.get(name)?));
                    let pointer = ty.and_then(|ty| ir.as_pointer(ty));
                    !matches!(pointer, Some((_, StorageClass::Input | StorageClass::Output)))
                };
                let lists_resources = ir.array_of(op, key::INTERFACE).iter().any(is_resource);
                lists_resources.then_some(Requirement::version(Version::V1_4))
            }
            Opcode::ImageRead | Opcode::ImageSparseRead | Opcode::ImageWrite => {
                let image =
                    ir.as_image(first_type()?).filter(|_| self.memory_model != Some(MemoryModel::OpenCL))?;
                let capability: &[C] = match opcode {
                    Opcode::ImageWrite => &[C::StorageImageWriteWithoutFormat],
                    _ => &[C::StorageImageReadWithoutFormat],
                };
                (image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData)
                    .then_some(Requirement::any_of(capability))
            }
            Opcode::ExtInst => {
                let is_non_semantic = |operand: &Operand| matches!(*operand, Operand::Import(set) if ir.text(set).starts_with("NonSemantic."));
                let requirement =
                    Requirement::version(Version::V1_6).or_extension(&[Extension::SPV_KHR_non_semantic_info]);
                Instruction::of(ir, op)?.operands.iter().any(is_non_semantic).then_some(requirement)
            }
            _ => None,
        }
    }
}

/// What it takes for an op to choose, pass or compare pointers under logical addressing.
fn variable_pointers(ir: &Ir, op: Op) -> impl Iterator<Item = Requirement> {
    let opcode = opcode_of(ir, op).unwrap_or(Opcode::Nop);
    let chooses = matches!(opcode, Opcode::Select | Opcode::Load | Opcode::FunctionCall);
    let compares = matches!(opcode, Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff);
    let blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
    let values = (blocks.flat_map(|&block| ir.arguments(block)).copied())
        .chain(ir.results(op).filter(move |_| chooses))
        .chain(ir.operands(op).iter().copied().filter(move |_| compares));
    let is_parameter = move |value| opcode == Opcode::Function && ir.defining_block(value) == ir.body(op);
    values.flat_map(move |value| {
        let storage = ir.as_pointer(ir.type_of(value)).map(|(_, storage)| storage);
        let is_in_buffer = storage == Some(StorageClass::StorageBuffer);
        let may_cross_objects =
            !is_parameter(value) && (is_in_buffer || storage == Some(StorageClass::Workgroup));
        let needs: [(bool, &[C]); 2] = [
            (may_cross_objects, &[C::VariablePointers]),
            (is_in_buffer, &[C::VariablePointersStorageBuffer]),
        ];
        needs.into_iter().filter(|need| need.0).map(|need| Requirement::any_of(need.1))
    })
}
