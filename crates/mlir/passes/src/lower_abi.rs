//! `--spirv-lower-abi-attrs`: bound arguments become global variables, and `spirv.entry_point_abi`
//! becomes an entry point with its execution modes.

use spiracle_dialect::attributes::{InterfaceVariable, Record, RecordKind, Vce};
use spiracle_dialect::types::{Member, Struct};
use spiracle_dialect::{enums, new_op};
use spiracle_grammar::{Capability, ExecutionMode, ExecutionModel, StorageClass, Version};
use spiracle_ir::SymbolTable;
use spiracle_rules::Requirement;

use crate::decorate_layout::{Layouts, needs_layout};
use crate::prelude::*;
use crate::rename;

/// The fields of `spirv.entry_point_abi`, in order, and the mode that each becomes.
const MODES: [ExecutionMode; 3] =
    [ExecutionMode::LocalSize, ExecutionMode::SubgroupSize, ExecutionMode::SignedZeroInfNanPreserve];

struct Lowering<'a> {
    ir: &'a mut Ir,
    module: Op,
    symbols: SymbolTable,
    target: Vce,
    layouts: Layouts,
}

pub fn run(ir: &mut Ir, module: Op) -> Outcome {
    let Some(target) = scope::target_env(ir, module).map(|target| target.vce.clone()) else {
        return Err(vec![*ir.op_error(module, "missing SPIR-V target env attribute")]);
    };
    let ops: Vec<Op> = ir.children(module).collect();
    let mut lowering =
        Lowering { symbols: SymbolTable::new(ir, module), ir, module, target, layouts: Layouts::default() };
    let lower = |op| match lowering.ir.code(op) {
        Code::Core(Opcode::Function) => lowering.arguments(op).and_then(|()| lowering.entry_point(op)),
        Code::Core(Opcode::GraphARM) if lowering.ir.attr(op, key::ENTRY_POINT) == Some(Attr::TRUE) => {
            lowering.graph(op)
        }
        _ => Ok(()),
    };
    ops.into_iter().try_for_each(lower).map_err(|error| vec![*error])
}

/// Where each argument, or each result, is bound.
fn bindings(ir: &Ir, function: Op, attributes: &str) -> Vec<Option<InterfaceVariable>> {
    let binding = |&dictionary| ir.dialect_attr(ir.entry(dictionary, key::INTERFACE_VARIABLE_ABI)?).copied();
    ir.array_of(function, attributes).iter().map(binding).collect()
}

fn unbind(ir: &mut Ir, function: Op, attributes: &str) {
    let mut dictionaries = ir.array_of(function, attributes).to_vec();
    for dictionary in &mut dictionaries {
        *dictionary = ir.with_entry(*dictionary, key::INTERFACE_VARIABLE_ABI, None);
    }
    let has_others = dictionaries.iter().any(|&dictionary| dictionary != Attr::EMPTY_DICTIONARY);
    let rest = has_others.then(|| ir.array_attr(&dictionaries));
    ir.set_attr(function, attributes, rest);
}

/// The first of `Shader` and `Kernel` that the target names decides, or else the first that it implies.
fn execution_model(target: &Vce) -> Option<ExecutionModel> {
    let features = target.features();
    let implied = [Capability::Shader, Capability::Kernel].into_iter().filter(|&family| features.has(family));
    target.capabilities.iter().copied().chain(implied).find_map(|capability| match capability {
        Capability::Shader => Some(ExecutionModel::GLCompute),
        Capability::Kernel => Some(ExecutionModel::Kernel),
        _ => None,
    })
}

fn refusal(ir: &Ir, function: Op, reason: impl std::fmt::Display) -> Box<spiracle_support::Diagnostic> {
    ir.error(function, format_args!("failed to legalize operation '{}': {reason}", ir.op_name(function)))
}

impl Lowering<'_> {
    fn reference(&mut self, op: Op) -> Attr {
        self.ir.symbol_name(op).map_or(Attr::UNIT, |name| self.ir.symbol_attr(name))
    }

    /// Declares `@function_role_index` in front of the function.
    fn declare(
        &mut self,
        function: Op,
        role: &str,
        index: usize,
        ty: Type,
        binding: InterfaceVariable,
    ) -> Name {
        let ir = &mut *self.ir;
        let mut text =
            format!("{}_{role}_{index}", ir.symbol_name(function).map_or("", |name| ir.text(name)));
        while self.symbols.get(ir.name(&text)).is_some() {
            text.push('_');
        }
        let attributes = [
            (key::SYMBOL_NAME, ir.string_attr(&text)),
            (key::TYPE, ir.type_attr(ty)),
            (key::DESCRIPTOR_SET, ir.int_attr(Type::I32, binding.descriptor_set.into())),
            (key::BINDING, ir.int_attr(Type::I32, binding.binding.into())),
        ];
        let variable = Builder::before(ir, function).op(Pseudo::GlobalVariable, &[], None, &attributes);
        let name = ir.name(&text);
        self.symbols.insert(name, variable);
        name
    }

    /// The type of the variable for an argument. A scalar or a vector is wrapped in a struct.
    fn variable_type(&mut self, argument: Type, binding: InterfaceVariable) -> Option<Type> {
        let ir = &mut *self.ir;
        let (mut pointee, storage) = ir.as_pointer(argument).or_else(|| {
            let member = Member { ty: argument, offset: None, decorations: Box::default() };
            let wrapper = SpirvType::Struct(Struct { members: [member].into(), ..Struct::default() });
            Some((ir.make_dialect_type(wrapper), binding.storage?))
        })?;
        if needs_layout(ir, pointee, storage) {
            pointee = self.layouts.decorate(ir, pointee)?;
        }
        Some(ir.pointer_type(pointee, storage))
    }

    fn arguments(&mut self, function: Op) -> Checked {
        let bindings = bindings(self.ir, function, key::ARGUMENT_ATTRIBUTES);
        if bindings.iter().all(Option::is_none) {
            return Ok(());
        }
        let entry = self.ir.body(function).filter(|_| self.ir.attr(function, key::ENTRY_POINT_ABI).is_some());
        let Some((entry, first)) = entry.and_then(|entry| Some((entry, self.ir.first_op(entry)?))) else {
            return Err(refusal(
                self.ir,
                function,
                "it has bound arguments, but is no entry point with a body",
            ));
        };
        let used = scope::use_counts(self.ir, &scope::ops(self.ir, function));
        for (index, binding) in bindings.iter().enumerate() {
            let argument = self.ir.arguments(entry)[index];
            let declared = self.ir.type_of(argument);
            let refuse = |ir: &Ir, reason| refusal(ir, function, format_args!("argument #{index} {reason}"));
            let binding = binding.ok_or_else(|| refuse(self.ir, "has no 'spirv.interface_var_abi'"))?;
            let ty = self.variable_type(declared, binding);
            let ty =
                ty.ok_or_else(|| refuse(self.ir, "needs a storage class and a type that has a layout"))?;
            let variable = self.declare(function, "arg", index, ty, binding);
            let mut builder = Builder::before(self.ir, first);
            let mut value = builder.address_of(variable, ty);
            if let (None, Some(storage)) = (builder.ir.as_pointer(declared), binding.storage) {
                let zero = builder.splat(Type::I32, 0);
                let pointer = builder.ir.pointer_type(declared, storage);
                let member = builder.value(Opcode::AccessChain, &[value, zero], pointer);
                value = builder.value(Opcode::Load, &[member], declared);
            } else if used.contains_key(&argument) {
                value = builder.bitcast(value, declared);
            }
            self.ir.replace(argument, value);
        }
        let ir = &mut *self.ir;
        scope::apply_replacements(ir, function);
        (0..bindings.len()).rev().for_each(|index| ir.remove_argument(entry, index));
        let results = ir.signature(function).unwrap_or_default().1.to_vec();
        let signature = ir.function_type(&[], &results);
        let signature = ir.type_attr(signature);
        ir.set_attr(function, key::FUNCTION_TYPE, signature);
        ir.set_attr(function, key::ARGUMENT_ATTRIBUTES, None);
        Ok(())
    }

    /// The variables that a function uses, directly or through calls. Before SPIR-V 1.4, only inputs and
    /// outputs count.
    fn interface(&self, function: Op) -> Vec<Name> {
        let ir = &*self.ir;
        let mut reached = vec![function];
        let mut seen = HashSet::from_iter([function]);
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            let used = rename::symbols_used(ir, user).into_iter().filter_map(|name| self.symbols.get(name));
            reached.extend(used.filter(|&op| seen.insert(op)));
            next += 1;
        }
        let is_listed = |&op: &Op| {
            ir.symbol_type(op).and_then(|ty| ir.as_pointer(ty)).is_some_and(|(_, storage)| {
                ir.code(op) == Pseudo::GlobalVariable.into()
                    && (self.target.version >= Version::V1_4
                        || matches!(storage, StorageClass::Input | StorageClass::Output))
            })
        };
        reached.into_iter().filter(is_listed).filter_map(|op| ir.symbol_name(op)).collect()
    }

    fn symbol_list(&mut self, names: Vec<Name>) -> Attr {
        let symbols: Vec<Attr> = names.into_iter().map(|name| self.ir.symbol_attr(name)).collect();
        self.ir.array_attr(&symbols)
    }

    /// Adds an op about `function` at the end of the module.
    fn append(&mut self, opcode: Opcode, function: Op, attributes: [(&str, Attr); 2]) {
        let reference = self.reference(function);
        let location = self.ir.location(function).with_attr(None);
        let mut state = new_op(self.ir, opcode, location);
        for (name, value) in attributes.into_iter().chain([(key::FUNCTION, reference)]) {
            state.set_attr(self.ir, name, value);
        }
        let op = self.ir.create(&state);
        if let Some(body) = self.ir.body(self.module) {
            self.ir.append(body, op);
        }
    }

    fn entry_point(&mut self, function: Op) -> Checked {
        let abi = self.ir.attr(function, key::ENTRY_POINT_ABI);
        let Some(mut abi) = abi.and_then(|abi| Record::of(self.ir, abi, RecordKind::EntryPointAbi)).cloned()
        else {
            return Ok(());
        };
        let features = self.target.features();
        let Some(model) = execution_model(&self.target) else {
            let message =
                "lower entry point failure: could not select execution model based on 'spirv.target_env'";
            return Err(self.ir.error(function, message));
        };
        let model = self.ir.enum_attr(enums::EXECUTION_MODEL, model);
        let interface = self.symbol_list(self.interface(function));
        self.append(
            Opcode::EntryPoint,
            function,
            [(key::EXECUTION_MODEL, model), (key::INTERFACE, interface)],
        );

        // A field whose mode the target lacks stays, for whoever creates the pipeline.
        for (field, mode) in abi.fields.iter_mut().zip(MODES) {
            let Some(value) = field.take_if(|_| features.meets_capabilities(&Requirement::of_value(mode)))
            else {
                continue;
            };
            let values: Vec<u32> = match self.ir.attr_data(value) {
                AttrData::DenseArray { elements, .. } => elements.iter().map(|&bits| bits as u32).collect(),
                _ => self.ir.int_value(value).map(|number| number as u32).into_iter().collect(),
            };
            let mode = self.ir.enum_attr(enums::EXECUTION_MODE, mode);
            let values = self.ir.i32_array_attr(&values);
            self.append(
                Opcode::ExecutionMode,
                function,
                [(key::EXECUTION_MODE, mode), (key::VALUES, values)],
            );
        }
        let rest = abi.fields.iter().any(Option::is_some).then(|| self.ir.make_dialect_attr(abi));
        self.ir.set_attr(function, key::ENTRY_POINT_ABI, rest);
        Ok(())
    }

    /// A graph keeps its arguments and results, and its entry point lists a variable for each.
    fn graph(&mut self, graph: Op) -> Checked {
        let (inputs, results) = self.ir.signature(graph).unwrap_or_default();
        let sides = [
            ("arg", key::ARGUMENT_ATTRIBUTES, inputs.to_vec()),
            ("res", key::RESULT_ATTRIBUTES, results.to_vec()),
        ];
        if sides.iter().all(|side| bindings(self.ir, graph, side.1).iter().all(Option::is_none)) {
            return Ok(());
        }
        let mut interface = Vec::new();
        for (role, attributes, types) in sides {
            let bindings = bindings(self.ir, graph, attributes);
            for (index, ty) in types.into_iter().enumerate() {
                let Some(&Some(binding)) = bindings.get(index) else {
                    return Err(refusal(
                        self.ir,
                        graph,
                        "each argument and result needs a 'spirv.interface_var_abi'",
                    ));
                };
                let pointer =
                    self.ir.pointer_type(ty, binding.storage.unwrap_or(StorageClass::UniformConstant));
                interface.push(self.declare(graph, role, index, pointer, binding));
            }
            unbind(self.ir, graph, attributes);
        }
        let attributes =
            [(key::FUNCTION, self.reference(graph)), (key::INTERFACE, self.symbol_list(interface))];
        Builder::before(self.ir, graph).op(Opcode::GraphEntryPointARM, &[], None, &attributes);
        Ok(())
    }
}
