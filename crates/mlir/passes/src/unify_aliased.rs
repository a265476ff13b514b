//! `--spirv-unify-aliased-resource`: the `aliased` buffers of one binding become one variable.
//!
//! Each buffer is a runtime array of scalars or vectors. The one with the smallest vectors stays, or
//! else the one with the smallest scalars, so that an element of any other is a whole number of pieces.

use spiracle_dialect::types::Member;
use spiracle_grammar::StorageClass;

use crate::prelude::*;
use crate::rename;

const ALIASED: &str = "aliased";
/// Decorations that stay true only if every view had them.
const PROMISES: [&str; 2] = ["non_writable", "non_readable"];
/// Decorations that the one variable needs if any view had them.
const DEMANDS: [&str; 2] = ["coherent", "volatile"];

/// One variable's view of a buffer.
#[derive(Clone, Copy)]
struct View {
    variable: Op,
    name: Name,
    pointer: Type,
    storage: StorageClass,
    element: Type,
    scalar: Type,
    /// The components of an element, and the bits of each.
    count: u32,
    width: u32,
}

impl View {
    fn of(ir: &Ir, variable: Op) -> Option<(Self, &Member)> {
        let pointer = ir.symbol_type(variable)?;
        let (pointee, storage) = ir.as_pointer(pointer)?;
        let [member] = &ir.as_struct(pointee)?.members[..] else { return None };
        let &SpirvType::RuntimeArray { element, stride } = ir.spirv_type(member.ty)? else { return None };
        let (count, scalar) = ir.components(element);
        let width = ir.bit_width(scalar).filter(|&width| width >= 8 && width.is_power_of_two())?;
        let view = Self {
            variable,
            name: ir.symbol_name(variable)?,
            pointer,
            storage,
            element,
            scalar,
            count,
            width,
        };
        let is_packed = count.is_power_of_two() && stride <= view.bits() / 8;
        is_packed.then_some((view, member))
    }

    fn bits(self) -> u32 {
        self.count * self.width
    }
}

/// The views of one binding and the one to keep, if they can be unified.
fn unifiable(ir: &Ir, variables: &[Op]) -> Option<(Vec<View>, View)> {
    let (views, members): (Vec<View>, Vec<&Member>) =
        variables.iter().map(|&variable| View::of(ir, variable)).collect::<Option<_>>()?;
    let kept = *views.iter().min_by_key(|view| (view.count == 1, view.bits()))?;
    let are_alike = members
        .iter()
        .all(|one| (one.offset, &one.decorations) == (members[0].offset, &members[0].decorations));
    let are_whole = views.iter().all(|view| view.storage == kept.storage && view.width >= kept.width);
    (are_alike && are_whole).then_some((views, kept))
}

/// The `aliased` variables of each binding, in the module's order.
fn aliased_by_binding(ir: &Ir, module: Op) -> Vec<Vec<Op>> {
    let mut bindings = Vec::<Vec<Op>>::new();
    let mut positions = HashMap::default();
    for variable in scope::children_of_kind(ir, module, Pseudo::GlobalVariable.into()) {
        if let [Some(_), Some(set), Some(binding)] =
            [ALIASED, key::DESCRIPTOR_SET, key::BINDING].map(|name| ir.attr(variable, name))
        {
            let position = *positions.entry((set, binding)).or_insert(bindings.len());
            if position == bindings.len() {
                bindings.push(Vec::new());
            }
            bindings[position].push(variable);
        }
    }
    bindings
}

pub fn run(ir: &mut Ir, module: Op) -> Outcome {
    let mut moves: HashMap<Name, Move> = HashMap::default();
    for variables in aliased_by_binding(ir, module) {
        if let [only] = variables[..] {
            ir.set_attr(only, ALIASED, None);
        } else if let Some((views, kept)) = unifiable(ir, &variables) {
            merge_decorations(ir, &variables, kept.variable);
            for view in views.into_iter().filter(|view| view.name != kept.name) {
                ir.detach(view.variable);
                moves.insert(view.name, Move { from: view, to: kept });
            }
        }
    }
    for function in scope::all(ir, module) {
        rewrite_accesses(ir, function, &moves).map_err(|error| vec![*error])?;
    }
    let renaming = moves.iter().map(|(&name, moved)| (name, moved.to.name)).collect();
    rename::apply(ir, module, &renaming);
    rename::drop_repeated_interface_variables(ir, module);
    Ok(())
}

fn merge_decorations(ir: &mut Ir, variables: &[Op], kept: Op) {
    let holders =
        |ir: &Ir, name| variables.iter().filter(|&&variable| ir.attr(variable, name).is_some()).count();
    ir.set_attr(kept, ALIASED, None);
    for (names, needed) in [(PROMISES, variables.len()), (DEMANDS, 1)] {
        for name in names {
            ir.set_attr(kept, name, (holders(ir, name) >= needed).then_some(Attr::UNIT));
        }
    }
}

#[derive(Clone, Copy)]
struct Move {
    from: View,
    to: View,
}

/// What a pointer into a removed variable has become.
#[derive(Clone, Copy)]
enum Pointer {
    Buffer(Move),
    /// It points to the first of the pieces that hold a value of this type.
    Pieces(Type),
}

fn rewrite_accesses(ir: &mut Ir, function: Op, moves: &HashMap<Name, Move>) -> Checked {
    let mut pointers: HashMap<Value, Pointer> = HashMap::default();
    for op in scope::ops_in_flow_order(ir, function) {
        if ir.code(op) == Pseudo::AddressOf.into()
            && let Some(&moved) = ir.attr(op, key::VARIABLE).and_then(|name| moves.get(&ir.as_name(name)?))
        {
            ir.set_type(ir.result(op), moved.to.pointer);
            if moved.from.pointer != moved.to.pointer {
                pointers.insert(ir.result(op), Pointer::Buffer(moved));
            }
        }
        // Only a pointer that is the first operand, and no later one, can be rewritten.
        let Some(at) = ir.operands(op).iter().rposition(|operand| pointers.contains_key(operand)) else {
            continue;
        };
        let builder = &mut Builder::before(ir, op);
        let is_done = match (builder.ir.code(op), at, pointers[&builder.ir.operands(op)[at]]) {
            (Code::Core(Opcode::AccessChain | Opcode::InBoundsAccessChain), 0, Pointer::Buffer(moved)) => {
                let wanted = builder.ir.pointee(builder.ir.result_type(op));
                let is_done = reindex(builder, op, moved).is_some();
                let changed =
                    wanted.filter(|&wanted| Some(wanted) != builder.ir.pointee(builder.ir.result_type(op)));
                pointers.extend(changed.map(|wanted| (builder.ir.result(op), Pointer::Pieces(wanted))));
                is_done
            }
            (Code::Core(Opcode::Load), 0, Pointer::Pieces(wanted)) => load(builder, op, wanted).is_some(),
            (Code::Core(Opcode::Store), 0, Pointer::Pieces(wanted)) => store(builder, op, wanted).is_some(),
            _ => false,
        };
        if !is_done {
            let name = ir.op_name(op);
            let reason = "it cannot be rewritten for the element type of the unified buffer";
            return Err(ir.error(op, format_args!("failed to legalize operation '{name}': {reason}")));
        }
    }
    scope::apply_replacements(ir, function);
    Ok(())
}

fn bits(ir: &Ir, ty: Type) -> Option<u32> {
    let (count, scalar) = ir.components(ty);
    Some(count * ir.bit_width(scalar)?)
}

fn with_number(builder: &mut Builder<'_>, opcode: Opcode, value: Value, number: u32) -> Value {
    let number = builder.splat(builder.ir.type_of(value), number.into());
    builder.binary(opcode, value, number)
}

fn scaled(builder: &mut Builder<'_>, index: Value, factor: u32) -> Value {
    if factor == 1 { index } else { with_number(builder, Opcode::IMul, index, factor) }
}

/// Makes a chain into the old variable point to the same byte of the new one.
fn reindex(builder: &mut Builder<'_>, chain: Op, Move { from, to }: Move) -> Option<()> {
    let mut operands = builder.ir.operands(chain).to_vec();
    let (index, size) = match operands[..] {
        [_, _, index] => (index, from.bits()),
        [_, _, _, _] if (from.count, from.width) == (to.count, to.width) => {
            let pointer = builder.ir.pointer_type(to.scalar, to.storage);
            builder.ir.set_type(builder.ir.result(chain), pointer);
            return Some(());
        }
        [_, _, index, component] if builder.ir.type_of(index) == builder.ir.type_of(component) => {
            let first = scaled(builder, index, from.count);
            (builder.binary(Opcode::IAdd, first, component), from.width)
        }
        _ => return None,
    };
    operands.truncate(2);
    let piece = if size >= to.bits() {
        operands.push(scaled(builder, index, size / to.bits()));
        to.element
    } else {
        let per_element = builder.splat(builder.ir.type_of(index), (to.bits() / size).into());
        operands.push(builder.binary(Opcode::SDiv, index, per_element));
        let within = builder.binary(Opcode::SMod, index, per_element);
        operands.push(scaled(builder, within, size / to.width));
        to.scalar
    };
    let pointer = builder.ir.pointer_type(piece, to.storage);
    builder.ir.set_operands(chain, &operands);
    builder.ir.set_type(builder.ir.result(chain), pointer);
    Some(())
}

/// Loads each piece of a `wanted`, and puts them together.
fn load(builder: &mut Builder<'_>, op: Op, wanted: Type) -> Option<()> {
    let first = builder.ir.operands(op)[0];
    let chain = builder.ir.defining_op(first)?;
    let piece = builder.ir.pointee(builder.ir.type_of(first))?;
    let count = Some(bits(builder.ir, wanted)? / bits(builder.ir, piece)?).filter(|&count| count <= 4)?;
    let mut pieces = Vec::new();
    for number in 0..count {
        let mut load = builder.ir.state_of(op);
        load.result_types[0] = piece;
        if number > 0 {
            let mut next = builder.ir.state_of(chain);
            let last = next.operands.last_mut()?;
            *last = with_number(builder, Opcode::IAdd, *last, number);
            let next = builder.insert(&next);
            load.operands[0] = builder.ir.result(next);
            if let Some(alignment) =
                builder.ir.attr(op, key::ACCESS.alignment).and_then(|attr| builder.ir.int_value(attr))
            {
                let bytes = i64::from(bits(builder.ir, piece)? / 8);
                let alignment = builder.ir.int_attr(Type::I32, alignment.min(bytes));
                load.set_attr(builder.ir, key::ACCESS.alignment, alignment);
            }
        }
        let load = builder.insert(&load);
        pieces.push(builder.ir.result(load));
    }
    let joined = join(builder, pieces, wanted)?;
    let value = builder.bitcast(joined, wanted);
    scope::replace_op(builder.ir, op, value);
    Some(())
}

/// One value of as many bits as `wanted`, with the first piece in its lowest.
fn join(builder: &mut Builder<'_>, mut pieces: Vec<Value>, wanted: Type) -> Option<Value> {
    let count = pieces.len() as u32;
    let (length, scalar) = builder.ir.components(builder.ir.type_of(pieces[0]));
    let (wanted_length, wanted_scalar) = builder.ir.components(wanted);
    let whole = match wanted_length / count {
        _ if count == 1 => return Some(pieces[0]),
        // Where each piece holds whole components of the result, no longer vector is needed.
        each @ 1.. if length > 1 => {
            let part = if each == 1 { wanted_scalar } else { builder.ir.vector_type(each, wanted_scalar) };
            pieces.iter_mut().for_each(|piece| *piece = builder.bitcast(*piece, part));
            wanted
        }
        _ if count * length <= 4 => builder.ir.vector_type(count * length, scalar),
        _ => return None,
    };
    Some(builder.value(Opcode::CompositeConstruct, &pieces, whole))
}

/// As in MLIR, a store is never split, since another invocation could see it half done.
fn store(builder: &mut Builder<'_>, op: Op, stored: Type) -> Option<()> {
    let piece = builder.ir.pointee(builder.ir.operand_type(op, 0))?;
    (bits(builder.ir, piece) == bits(builder.ir, stored)).then(|| {
        let value = builder.ir.resolve(builder.ir.operands(op)[1]);
        builder.ir.operands_mut(op)[1] = builder.bitcast(value, piece);
    })
}
