//! Gives each used element of an array or a struct of descriptors a variable and a binding of its own.
//!
//! The bindings count up from that of the whole, as if every element had one.

use std::collections::BTreeMap;

use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{
    Attached, Builder, Function, Global, Globals, Inst, Module, Note, Operand, Type, string_of,
};
use spiracle_support::{Diagnostic, HashMap};

use super::{expand_each, quoted_name, refusal_at, replace_variables};
use crate::Target;
use crate::memory::is_chain;
use crate::types::{part_count, part_type};

/// The kinds of aggregate to split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregates {
    All,
    Arrays,
    Structs,
}

struct Splitter<'a> {
    target: &'a Target,
    /// By variable to split, the variable of each element that is used.
    elements: HashMap<Global, BTreeMap<u32, Global>>,
    /// By type, how many bindings it takes.
    binding_counts: HashMap<Type, u32>,
}

/// One level at a time.
pub(super) fn split(module: &mut Module, target: &Target, which: Aggregates) -> Result<(), Diagnostic> {
    loop {
        let wholes = module
            .declarations
            .iter()
            .copied()
            .filter(|&global| is_candidate(&module.globals, global, which));
        let elements: HashMap<_, _> = wholes.map(|whole| (whole, BTreeMap::new())).collect();
        if elements.is_empty() {
            return Ok(());
        }
        let mut splitter = Splitter { target, elements, binding_counts: HashMap::default() };
        for function in &mut module.functions {
            splitter.rewrite(&mut module.globals, function)?;
        }
        let elements = splitter.elements;
        replace_variables(module, target, |whole| Some(elements.get(&whole)?.values().copied().collect()));
    }
}

fn is_candidate(globals: &Globals, global: Global, which: Aggregates) -> bool {
    let variable = globals.get(global);
    let has = |kind| globals.has_decoration(variable.attached.decorations, kind);
    let held = variable.ty.and_then(|ty| globals.pointee(ty)).filter(|_| variable.op == Op::Variable);
    let is_wanted = |ty: Type| match globals.get(ty).op {
        Op::TypeArray => which != Aggregates::Structs && part_count(globals, ty).is_some(),
        _ => which != Aggregates::Arrays && is_struct_of_descriptors(globals, ty),
    };
    has(Decoration::DescriptorSet) && has(Decoration::Binding) && held.is_some_and(is_wanted)
}

/// The struct of a buffer is one descriptor, and has a layout.
fn is_struct_of_descriptors(globals: &Globals, ty: Type) -> bool {
    let declaration = globals.get(ty);
    let mut kinds =
        globals.notes(declaration.attached.decorations).filter_map(Note::decoration).map(|(kind, _)| kind);
    declaration.op == Op::TypeStruct
        && !kinds.any(|kind| matches!(kind, Decoration::Offset | Decoration::Block | Decoration::BufferBlock))
}

impl Splitter<'_> {
    fn rewrite(&mut self, globals: &mut Globals, function: &mut Function) -> Result<(), Diagnostic> {
        // By load of a whole, its variable. Only what is extracted from it is loaded.
        let mut loaded: HashMap<Inst, Global> = HashMap::default();
        expand_each(globals, function, |builder, inst| {
            let instruction = builder.function.get(inst);
            let whole_at = |operand: &Operand| {
                let variable = operand.as_global().filter(|global| self.elements.contains_key(global));
                variable.or_else(|| loaded.get(&operand.as_inst()?).copied())
            };
            match instruction.operands.iter().find_map(whole_at) {
                None => builder.keep(inst),
                Some(_) if self.target.debug_set(instruction).is_some() => {}
                Some(whole) if instruction.op == Op::Load => _ = loaded.insert(inst, whole),
                Some(whole) => self.pick(builder, inst, whole).ok_or_else(|| {
                    let name = quoted_name(builder.globals, whole);
                    let message = format!(
                        "cannot split the descriptors of {name}: here no constant index picks one of them"
                    );
                    refusal_at(builder.globals, builder.attached, message)
                })?,
            }
            Ok(())
        })
    }

    /// Makes an access chain or an extraction start from an element.
    fn pick(&mut self, builder: &mut Builder<'_>, inst: Inst, whole: Global) -> Option<()> {
        let instruction = builder.function.get(inst);
        let (op, ty, attached) = (instruction.op, instruction.ty?, instruction.attached);
        let index = match op {
            Op::CompositeExtract => instruction.literal(1)?,
            _ if is_chain(op) => builder.globals.constant_bits(instruction.global(1)?)?.try_into().ok()?,
            _ => return None,
        };
        let mut operands = instruction.operands[1..].to_vec();
        let (element, held) = self.element(builder.globals, whole, index)?;
        let start =
            if is_chain(op) { element.into() } else { builder.emit(Op::Load, held, &[element.into()]) };
        operands[0] = start.into();
        builder.attached = attached;
        let picked = if operands.len() == 1 { start } else { builder.emit(op, ty, &operands) };
        builder.function.replace(inst, picked);
        Some(())
    }

    /// The variable for an element, and the type that it holds.
    fn element(&mut self, globals: &mut Globals, whole: Global, index: u32) -> Option<(Global, Type)> {
        let variable = globals.get(whole);
        let (class, attached) = (variable.literal(0)?, variable.attached);
        let ty = globals
            .pointee(variable.ty?)
            .filter(|&ty| part_count(globals, ty).is_some_and(|count| index < count))?;
        let held = part_type(globals, ty, index)?;
        if let Some(&known) = self.elements.get(&whole)?.get(&index) {
            return Some((known, held));
        }
        let first: u32 = globals.decoration_literal(attached.decorations, Decoration::Binding)?;
        let binding = [Operand::Literal(first.saturating_add(self.bindings_before(globals, ty, index)))];
        let mut decorations = globals.with_decoration(attached.decorations, Decoration::Binding, &binding);
        let of_member =
            globals.notes(globals.get(ty).attached.decorations).filter(|note| note.member() == Some(index));
        let of_member = of_member.filter(|note| note.op == Op::MemberDecorate).filter_map(Note::decoration);
        for (kind, parameters) in
            of_member.map(|(kind, parameters)| (kind, parameters.to_vec())).collect::<Vec<_>>()
        {
            decorations = globals.with_decoration(decorations, kind, &parameters);
        }
        let name = globals.name(attached.names).map(|name| name + &suffix(globals, ty, index));
        let names = name.map(|name| globals.names_of(&name)).unwrap_or_default();
        let element = globals.variable(class, held, Attached { decorations, names, ..attached });
        self.elements.get_mut(&whole)?.insert(index, element);
        Some((element, held))
    }

    /// How many bindings the parts of an aggregate before `index` take.
    fn bindings_before(&mut self, globals: &Globals, ty: Type, index: u32) -> u32 {
        let mut count_of =
            |index| part_type(globals, ty, index).map_or(1, |part| self.binding_count(globals, part));
        match globals.get(ty).op {
            Op::TypeArray => count_of(0).saturating_mul(index),
            _ => (0..index).map(count_of).fold(0, u32::saturating_add),
        }
    }

    fn binding_count(&mut self, globals: &Globals, ty: Type) -> u32 {
        let is_aggregate = globals.get(ty).op == Op::TypeArray || is_struct_of_descriptors(globals, ty);
        let Some(parts) = part_count(globals, ty).filter(|_| is_aggregate) else { return 1 };
        if let Some(&known) = self.binding_counts.get(&ty) {
            return known;
        }
        let count = self.bindings_before(globals, ty, parts);
        self.binding_counts.insert(ty, count);
        count
    }
}

/// `[2]` or `.member`.
fn suffix(globals: &Globals, ty: Type, index: u32) -> String {
    let declaration = globals.get(ty);
    if declaration.op == Op::TypeArray {
        return format!("[{index}]");
    }
    let member = globals.notes(declaration.attached.names).find(|note| note.member() == Some(index));
    let name = member.map(|note| String::from_utf8_lossy(&string_of(&note.operands[1..])).into_owned());
    format!(".{}", name.unwrap_or_else(|| index.to_string()))
}
