//! Bridges an import and a definition that differ only in what their pointers point to.
//!
//! LLVM's pointers have no pointee, so a compiler guesses one from the uses that it sees, and two
//! modules that agree in LLVM IR may disagree in SPIR-V. With physical addressing a cast mends that.

use spiracle_grammar::{Decoration, FunctionControl, Op};
use spiracle_ssa::{
    Attached, BlockData, Function, Global, Globals, Inst, Instruction, Module, Notes, Operand, Type,
};
use spiracle_support::limits;

use crate::unify::Unifier;

fn are_castable(globals: &Globals, from: Type, to: Type) -> bool {
    globals.storage_class(from).is_some_and(|class| globals.storage_class(to) == Some(class))
}

/// Makes the variable `import` a constant cast of `definition`.
pub fn variable(module: &mut Module, import: Global, definition: Global) -> Option<()> {
    let Instruction { ty, attached, .. } = module.globals.get(import);
    are_castable(&module.globals, module.globals.get(definition).ty?, ty?).then(|| {
        let operands = [Operand::literal(Op::Bitcast), definition.into()];
        module.set(
            import,
            Instruction { op: Op::SpecConstantOp, ty, operands: &operands, attached: attached.place() },
        );
    })
}

/// Gives the function at `position` a body that casts its parameters and calls `definition`.
pub fn function(
    module: &mut Module,
    unifier: &mut Unifier,
    position: usize,
    definition: Global,
) -> Option<()> {
    let old = &module.functions[position];
    let globals = &mut module.globals;
    let Instruction { op, ty: result, operands, mut attached } = globals.get(old.head);
    let own_signature = *operands.get(1)?;
    let signature: Vec<Type> = globals.get(globals.get(definition).global(1)?).globals().map(Type).collect();
    let (&returned, wanted) = signature.split_first()?;
    if wanted.len() != old.parameters.len() {
        return None;
    }

    let mut bridge = Bridge {
        globals,
        unifier,
        function: Function::new(old.head),
        insts: Vec::new(),
        place: attached.place(),
    };
    let mut call = vec![Operand::from(definition)];
    for (&parameter, &wanted) in old.parameters.iter().zip(wanted) {
        let parameter = bridge.function.add(Instruction { attached: bridge.place, ..old.get(parameter) });
        bridge.function.parameters.push(parameter);
        call.push(bridge.convert(parameter, wanted, 0)?.into());
    }
    let call = bridge.emit(Op::FunctionCall, Some(returned), &call);
    let value = bridge.convert(call, result?, 0)?;
    if bridge.globals.get(returned).op == Op::TypeVoid {
        bridge.emit(Op::Return, None, &[]);
    } else {
        bridge.emit(Op::ReturnValue, None, &[value.into()]);
    }
    let Bridge { mut function, insts, .. } = bridge;
    function.order.push(function.blocks.push(BlockData { insts, ..BlockData::default() }));

    attached.decorations = globals.without_decoration(attached.decorations, Decoration::LinkageAttributes);
    attached.names = Notes::default();
    let operands = [Operand::literal(FunctionControl::Inline), own_signature];
    module.set(function.head, Instruction { op, ty: result, operands: &operands, attached });
    module.functions[position] = function;
    Some(())
}

struct Bridge<'a> {
    globals: &'a Globals,
    unifier: &'a mut Unifier,
    function: Function,
    insts: Vec<Inst>,
    place: Attached,
}

impl Bridge<'_> {
    fn emit(&mut self, op: Op, ty: Option<Type>, operands: &[Operand]) -> Inst {
        let inst = self.function.add(Instruction { op, ty, operands, attached: self.place });
        self.insts.push(inst);
        inst
    }

    /// Casts a pointer, or rebuilds a struct that holds some.
    fn convert(&mut self, value: Inst, to: Type, depth: usize) -> Option<Inst> {
        let globals = self.globals;
        let from = self.function.get(value).ty?;
        if self.unifier.unify(globals, from, to) {
            return Some(value);
        } else if are_castable(globals, from, to) {
            return Some(self.emit(Op::Bitcast, Some(to), &[value.into()]));
        }
        let [old, new] = [from, to].map(|ty| globals.get(ty));
        let are_alike = [old.op, new.op] == [Op::TypeStruct; 2] && old.operands.len() == new.operands.len();
        if !are_alike || depth > limits::NESTING || self.insts.len() > limits::LINK_CASTS {
            return None;
        }
        let mut members = Vec::new();
        for (index, (old, new)) in (0..).zip(old.globals().zip(new.globals())) {
            let member =
                self.emit(Op::CompositeExtract, Some(Type(old)), &[value.into(), Operand::Literal(index)]);
            members.push(self.convert(member, Type(new), depth + 1)?.into());
        }
        Some(self.emit(Op::CompositeConstruct, Some(to), &members))
    }
}
