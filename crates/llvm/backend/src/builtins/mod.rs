//! The functions that a module declares and the compiler defines.
//!
//! [`classify`] turns a declaration into a [`Lowering`], once, by its row in [`table`] or by the
//! pattern of its name in [`families`], if its types fit that row's [`signature`]. Most lowerings only say
//! which instruction to write and where its operands come from; [`instruction`] then follows the grammar to
//! write it.

mod atomics;
mod demangle;
mod enqueue;
mod families;
mod gpus;
mod handles;
mod images;
mod instruction;
mod math;
mod shaders;
mod signature;
mod special;
mod table;

use std::ops::RangeInclusive;

pub(crate) use demangle::name as plain_name;
use demangle::{Kind, Mangled, Number, demangle};
pub(crate) use handles::{handle_names, handle_type};
use spiracle_grammar::{
    BuiltIn, Enumerant, ExtInstSet, FPRoundingMode, GlslOp, GroupOperation, Op, OpenClOp, Scope,
};
use spiracle_llvm::{Attribute, Global, GlobalData, Type, TypeData, Value};
use table::Row;

use crate::lower::{Lowerer, Typed};

/// One thing for floats, one for signed and one for unsigned integers.
type ByKind<T> = [T; 3];

#[derive(Clone, Copy)]
enum Lowering {
    /// An instruction, with its operands.
    Instruction(Op, &'static [Input]),
    /// A comparison, whose lanes are -1 where they are true.
    Relational(Op),
    /// An instruction of OpenCL.std on the arguments.
    Extended(ByKind<OpenClOp>),
    /// An instruction of GLSL.std.450 on the arguments.
    Glsl(GlslOp),
    /// A built-in variable. If it is a vector, this is the value of the dimensions past its end.
    Variable(BuiltIn, u8),
    /// One dimension of a built-in variable.
    Dimension(BuiltIn, u8),
    /// A collective of a scope, on the arguments.
    Group(ByKind<Op>, Scope, Option<GroupOperation>),
    /// An atomic on an address and this many values, and the memory order if the call names none.
    Atomic(ByKind<Op>, u8, atomics::Order),
    /// A conversion from one kind of number, unless the mangled name is to say which, to another.
    Convert(Option<Kind>, Kind, Modifiers),
    /// An instruction that `__spirv_` names, on the arguments.
    Spirv(Op, Modifiers),
    /// One of the `vload` and `vstore` functions.
    Vector(OpenClOp, Option<FPRoundingMode>),
    Custom(fn(&mut Lowerer, &Call) -> Typed),
}

/// Where an operand of an instruction comes from.
#[derive(Clone, Copy)]
enum Input {
    /// The argument at an index.
    At(u8),
    /// The arguments from an index on.
    From(u8),
    Number(u32),
}

/// What the suffixes of a name say: `_Ruint` of the result, and `_sat`, `_rte` and the like of a conversion.
#[derive(Clone, Copy, Default)]
struct Modifiers {
    result: Option<Kind>,
    saturates: bool,
    rounding: Option<FPRoundingMode>,
}

#[derive(Clone)]
pub(crate) struct Builtin {
    lowering: Lowering,
    arity: RangeInclusive<usize>,
    /// The number that each of the first parameters is or points to, as far as the mangled name says.
    numbers: [Option<Number>; 4],
    result_kind: Option<Kind>,
}

/// An operand on its way to an instruction. Whether it becomes an id or a literal is the grammar's call.
#[derive(Clone, Copy)]
enum Argument {
    Source(Value),
    Computed(Typed),
    Number(u32),
}

/// A call of a builtin, with as many arguments as its row allows.
struct Call<'a> {
    callee: Global,
    result: Type,
    arguments: &'a [Value],
    numbers: &'a [Option<Number>],
    result_kind: Option<Kind>,
}

/// The builtin that a function is: one without a body whose name is reserved, or whose mangled name and
/// parameter types are OpenCL C's.
pub(crate) fn classify(global: &GlobalData) -> Option<Builtin> {
    let function = global.function().filter(|function| function.body.is_none())?;
    let Mangled { name, parameters, result, is_overload } = demangle(&global.name);
    let is_reserved = name.starts_with("__spirv_") || name.starts_with("llvm.");
    let is_declared_as = |row: &Row| {
        if name.starts_with("__") || name == &*global.name {
            return (name.starts_with("__") || needs_no_mangling(name, row))
                && row.arity.contains(&function.signature.parameters.len());
        }
        is_overload
            && row.arity.contains(&(parameters.len() + usize::from(has_result_first(global))))
            && (parameters.is_empty() || row.forms.iter().any(|form| signature::fits(form, &parameters)))
    };
    let Row { arity, lowering, .. } = match row_named(name).or_else(|| families::find(name)) {
        Some(row) if is_reserved || is_declared_as(&row) => row,
        None if is_reserved => {
            Row::untyped(0..=usize::MAX, Lowering::Custom(|l, call| l.refuse_call(call, "is not supported")))
        }
        _ => return None,
    };
    let numbers = std::array::from_fn(|at| parameters.get(at)?.number);
    Some(Builtin { lowering, arity, numbers, result_kind: result.and_then(|it| Some(it.number?.kind)) })
}

fn row_named(name: &str) -> Option<Row> {
    table::find(name).or_else(|| shaders::find(name))
}

/// Whether a struct comes back through a first argument, which a mangled name leaves out.
fn has_result_first(global: &GlobalData) -> bool {
    let first = global.function().and_then(|function| function.parameter_attributes.first());
    first.is_some_and(|it| it.has(Attribute::StructReturn))
}

/// The few that front ends also call by their plain names, and that no C program would define.
fn needs_no_mangling(name: &str, row: &Row) -> bool {
    let is_query = matches!(row.lowering, Lowering::Variable(..)) && row.arity == (0..=0);
    is_query
        || matches!(name, "printf" | "to_global" | "to_local" | "to_private" | "atomic_load" | "atomic_store")
}

/// The built-in variable that a global such as `@__spirv_BuiltInWorkDim` is.
pub(crate) fn variable_named(name: &str) -> Option<BuiltIn> {
    BuiltIn::from_name(name.strip_prefix("__spirv_BuiltIn")?)
}

impl Call<'_> {
    fn sources(&self) -> impl Iterator<Item = Argument> {
        self.arguments.iter().copied().map(Argument::Source)
    }
}

impl Lowerer {
    /// Lowers a call of `callee`, if that is a builtin.
    pub fn builtin_call(&mut self, callee: Global, result: Type, arguments: &[Value]) -> Option<Typed> {
        let data = &self.program.module.globals[callee];
        let builtin = self.builtins.entry(callee).or_insert_with(|| classify(data)).clone()?;
        let mut call =
            Call { callee, result, arguments, numbers: &builtin.numbers, result_kind: builtin.result_kind };
        if !builtin.arity.contains(&arguments.len()) {
            return Some(self.refuse_call(&call, "is called with the wrong number of arguments"));
        }
        if let (Lowering::Spirv(..), [address, rest @ ..]) = (builtin.lowering, arguments)
            && has_result_first(data)
            && let Some(declared) = data.function()?.parameter_attributes[0].pointee
        {
            (call.result, call.arguments) = (declared, rest);
            let (value, address) = (self.lower_builtin(builtin.lowering, &call), self.value(*address));
            let address = self.pointing_to(address, value.ty);
            return Some(self.statement(Op::Store, &[address.id, value.id]));
        }
        let value = self.lower_builtin(builtin.lowering, &call);
        let is_opaque =
            |ty| matches!(self.program.module.types[ty], TypeData::Pointer { .. } | TypeData::Target(_));
        let is_usable = result == Type::VOID || is_opaque(result) && is_opaque(value.ty);
        Some(if is_usable { value } else { Typed { id: self.coerce(value, result), ty: result } })
    }

    fn lower_builtin(&mut self, lowering: Lowering, call: &Call) -> Typed {
        match lowering {
            Lowering::Instruction(op, inputs) => {
                let mut arguments = instruction::Arguments::new();
                for &input in inputs {
                    match input {
                        Input::At(at) => arguments.push(Argument::Source(call.arguments[usize::from(at)])),
                        Input::From(at) => arguments.extend(call.sources().skip(at.into())),
                        Input::Number(number) => arguments.push(Argument::Number(number)),
                    }
                }
                self.write(op, call.result, arguments)
            }
            Lowering::Relational(op) => self.relational(op, call),
            Lowering::Extended(ops) => self.write_extended(ops[self.kind(call, 0) as usize], call, None),
            Lowering::Glsl(op) => {
                let mut inputs = vec![self.builder.import(ExtInstSet::Glsl.import_name()).0, op.0];
                inputs.extend(call.arguments.iter().map(|&argument| self.value(argument).id.0));
                self.op(Op::ExtInst, call.result, &inputs)
            }
            Lowering::Variable(builtin, beyond) => {
                self.work_item(builtin, beyond, call.sources().next(), call)
            }
            Lowering::Dimension(builtin, at) => {
                self.work_item(builtin, 0, Some(Argument::Number(at.into())), call)
            }
            Lowering::Group(ops, scope, operation) => {
                let leading =
                    [Some(scope.0), operation.map(u32::from)].into_iter().flatten().map(Argument::Number);
                self.write(ops[self.kind(call, 0) as usize], call.result, leading.chain(call.sources()))
            }
            Lowering::Atomic(ops, values, order) => {
                self.atomic(ops[self.kind(call, 0) as usize], values.into(), order, call)
            }
            Lowering::Convert(from, to, modifiers) => {
                self.convert_number(from.unwrap_or_else(|| self.kind(call, 0)), to, modifiers, call)
            }
            Lowering::Spirv(op, modifiers) => self.named_instruction(op, modifiers, call),
            Lowering::Vector(op, rounding) => self.write_extended(op, call, rounding),
            Lowering::Custom(lower) => lower(self, call),
        }
    }

    #[cold]
    fn refuse_call(&mut self, call: &Call, why: &str) -> Typed {
        self.refuse(format!("the builtin `{}` {why}", self.callee_name(call)))
    }

    fn callee_name(&self, call: &Call) -> &str {
        demangle::name(&self.program.module.globals[call.callee].name)
    }

    /// The kind of number that an argument is or points to. Without mangling, integers are signed.
    fn kind(&self, call: &Call, at: usize) -> Kind {
        let ty = call.arguments.get(at).map(|&argument| self.declared_type(argument));
        let ty = ty.filter(|&ty| !self.program.module.types.is_pointer(ty)).unwrap_or(call.result);
        match call.numbers.get(at) {
            _ if self.program.module.types.float_kind(ty).is_some() => Kind::Float,
            Some(Some(number)) => number.kind,
            _ => Kind::Signed,
        }
    }

    /// An argument that is a pointer, to what the mangled name says if it says anything.
    fn typed_pointer(&mut self, call: &Call, at: usize) -> Typed {
        let pointer = self.value(call.arguments[at]);
        let Some(&Some(Number { kind, bits, lanes })) = call.numbers.get(at) else { return pointer };
        let lane = match (kind, bits) {
            (Kind::Float, 16) => Type::HALF,
            (Kind::Float, 32) => Type::FLOAT,
            (Kind::Float, _) => Type::DOUBLE,
            _ => self.types().int(bits),
        };
        let pointee = lanes.filter(|&lanes| lanes > 1).map_or(lane, |lanes| self.types().vector(lane, lanes));
        self.pointing_to(pointer, pointee)
    }

    fn handle(&mut self, name: &'static str) -> Type {
        *self
            .handles
            .entry(name)
            .or_insert_with(|| handle_type(&mut self.program.module.types, name).unwrap_or(Type::VOID))
    }

    fn evaluate(&mut self, argument: Argument) -> Typed {
        match argument {
            Argument::Source(value) => self.value(value),
            Argument::Computed(value) => value,
            Argument::Number(number) => Typed { id: self.number(Type::I32, number.into()), ty: Type::I32 },
        }
    }

    /// The value of an argument that is known now.
    fn known(&self, argument: Argument) -> Option<u32> {
        match argument {
            Argument::Source(value) => self.program.module.bits(value).map(|bits| bits as u32),
            Argument::Computed(_) => None,
            Argument::Number(number) => Some(number),
        }
    }
}
