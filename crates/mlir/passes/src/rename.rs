//! Finds and changes the references to symbols, in attributes and in types.

use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::types::{Decorated, Member, Struct};
use spiracle_ir::{LocationData, TypeData};

use crate::prelude::*;

/// The symbols that the attributes of `root` and of the ops inside it name, in order, with repeats.
pub fn symbols_used(ir: &Ir, root: Op) -> Vec<Name> {
    fn collect(ir: &Ir, attr: Attr, found: &mut Vec<Name>) {
        match ir.attr_data(attr) {
            AttrData::Symbol(name) => found.push(*name),
            AttrData::NestedSymbol(path) => found.extend(path.iter()),
            AttrData::Array(parts) => parts.iter().for_each(|&part| collect(ir, part, found)),
            AttrData::Dictionary(entries) => entries.iter().for_each(|entry| collect(ir, entry.1, found)),
            _ => {
                let operands =
                    ir.dialect_attr::<Instruction>(attr).into_iter().flat_map(|found| &found.operands);
                found.extend(operands.filter_map(|operand| {
                    if let Operand::Symbol(name) = *operand { Some(name) } else { None }
                }));
            }
        }
    }
    let mut found = Vec::new();
    ir.walk(root, &mut |op| collect(ir, ir.dictionary(op), &mut found));
    found
}

/// New names for symbols. Anything else keeps its name.
pub type Renaming = HashMap<Name, Name>;

/// Changes every reference inside `root`. The names that ops give themselves are the caller's to set.
pub fn apply(ir: &mut Ir, root: Op, renaming: &Renaming) {
    if renaming.is_empty() {
        return;
    }
    let ops = scope::deep_ops(ir, root);
    let mut mapper =
        Mapper { ir, renaming, types: HashMap::default(), attrs: HashMap::default(), named: Vec::new() };
    ops.into_iter().for_each(|op| mapper.op(op));
    while let Some(named) = mapper.named.pop() {
        if let Some(body) = mapper.ir.type_body(named).map(|body| mapper.ty(body)) {
            mapper.ir.set_type_body(named, body);
        }
    }
}

/// After several variables got one name, an entry point may list that more than once.
pub fn drop_repeated_interface_variables(ir: &mut Ir, module: Op) {
    for entry_point in scope::children_of_kind(ir, module, Opcode::EntryPoint.into()) {
        let mut interface = ir.array_of(entry_point, key::INTERFACE).to_vec();
        let mut seen = HashSet::default();
        interface.retain(|&variable| seen.insert(variable));
        let interface = ir.array_attr(&interface);
        ir.set_attr(entry_point, key::INTERFACE, interface);
    }
}

struct Mapper<'a> {
    ir: &'a mut Ir,
    renaming: &'a Renaming,
    types: HashMap<Type, Type>,
    attrs: HashMap<Attr, Attr>,
    /// Named structs whose bodies are still to do. They may hold themselves.
    named: Vec<Type>,
}

impl Mapper<'_> {
    fn op(&mut self, op: Op) {
        let dictionary = self.attr(self.ir.dictionary(op));
        self.ir.set_dictionary(op, dictionary);
        if self.ir.code(op) == Pseudo::Module.into() {
            self.debug_names(op);
        }
        let ir = &*self.ir;
        let arguments = scope::blocks(ir, op).flat_map(|block| ir.arguments(block));
        for value in arguments.copied().chain(ir.results(op)).collect::<SmallVec<[Value; 4]>>() {
            let ty = self.ty(self.ir.type_of(value));
            self.ir.set_type(value, ty);
        }
    }

    /// A module's location lists the debug names of types, each under its type.
    fn debug_names(&mut self, module: Op) {
        let location = self.ir.location(module);
        let data = location.attr().and_then(|attr| self.ir.as_location(attr));
        let Some(&LocationData::Fused { metadata: Some(names), ref parts }) = data else { return };
        let parts = parts.clone();
        let metadata = Some(self.attr(names));
        let fused = self.ir.location_attr(LocationData::Fused { metadata, parts });
        self.ir.set_location(module, location.with_attr(Some(fused)));
    }

    fn symbol(&self, name: Name) -> Name {
        self.renaming.get(&name).copied().unwrap_or(name)
    }

    fn attr(&mut self, attr: Attr) -> Attr {
        if let Some(&known) = self.attrs.get(&attr) {
            return known;
        }
        let mapped = match self.ir.attr_data(attr) {
            &AttrData::Symbol(name) => self.ir.symbol_attr(self.symbol(name)),
            &AttrData::Type(ty) => {
                let ty = self.ty(ty);
                self.ir.type_attr(ty)
            }
            AttrData::Array(parts) => {
                let parts = parts.clone().into_iter().map(|part| self.attr(part)).collect();
                self.ir.make_attr(AttrData::Array(parts))
            }
            AttrData::Dictionary(entries) => {
                let entries =
                    entries.clone().into_iter().map(|(name, value)| (name, self.attr(value))).collect();
                self.ir.make_attr(AttrData::Dictionary(entries))
            }
            _ => self.ir.dialect_attr::<Instruction>(attr).cloned().map_or(attr, |mut instruction| {
                self.instruction(&mut instruction);
                self.ir.make_dialect_attr(instruction)
            }),
        };
        self.attrs.insert(attr, mapped);
        mapped
    }

    fn instruction(&mut self, instruction: &mut Instruction) {
        for operand in &mut instruction.operands {
            match operand {
                Operand::Symbol(name) => *name = self.symbol(*name),
                Operand::Type(ty) => *ty = self.ty(*ty),
                _ => {}
            }
        }
    }

    fn decorations(&mut self, decorations: &mut [Decorated]) {
        decorations.iter_mut().for_each(|decorated| decorated.value = self.attr(decorated.value));
    }

    fn ty(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let mapped = if let TypeData::Function { inputs, results } = self.ir.type_data(ty) {
            let [inputs, results] = [inputs.to_vec(), results.to_vec()]
                .map(|types| types.into_iter().map(|ty| self.ty(ty)).collect::<Vec<_>>());
            self.ir.function_type(&inputs, &results)
        } else if let Some(mut data) = self.ir.spirv_type(ty).cloned() {
            self.parts(&mut data);
            let is_named = matches!(data, SpirvType::Named(_));
            let mapped = self.ir.make_dialect_type(data);
            self.named.extend(is_named.then_some(ty));
            mapped
        } else {
            ty
        };
        self.types.insert(ty, mapped);
        mapped
    }

    fn parts(&mut self, data: &mut SpirvType) {
        match data {
            SpirvType::Array { element: part, .. }
            | SpirvType::RuntimeArray { element: part, .. }
            | SpirvType::Pointer { pointee: part, .. } => *part = self.ty(*part),
            SpirvType::Struct(Struct { members, decorations, .. }) => {
                for Member { ty, decorations, .. } in members {
                    *ty = self.ty(*ty);
                    self.decorations(decorations);
                }
                self.decorations(decorations);
            }
            SpirvType::Generic { instruction, decorations, .. } => {
                self.instruction(instruction);
                self.decorations(decorations);
            }
            // These hold only scalars and vectors.
            _ => {}
        }
    }
}
