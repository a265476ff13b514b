//! Entry points and their execution modes.

use spiracle_binary::operands::Operand;
use spiracle_binary::{Id, Instruction, decode_string};
use spiracle_dialect::{enums, key};
use spiracle_grammar::{Category, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_ir::{AttrData, Location, Name, Op};

use super::Importer;

pub(super) fn is_entry_point(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::EntryPoint | Opcode::GraphEntryPointARM)
}

impl<'a> Importer<'a> {
    /// Comes before any other symbol gets its name.
    pub(super) fn name_entry_points(&mut self) -> Checked {
        for entry_point in self.model.declarations().filter(|instruction| is_entry_point(instruction.op())) {
            let (function, name) = self.entry_point_name(entry_point)?;
            self.note_entry_point(function, name);
        }
        Ok(())
    }

    fn entry_point_name(&mut self, instruction: Instruction<'a>) -> Checked<(Id, Name)> {
        self.at = instruction.index();
        let at = usize::from(instruction.op() == Opcode::EntryPoint);
        let name = String::from_utf8(decode_string(instruction.inputs_from(at + 1)));
        let name = name.map_err(|_| self.error("its name is not UTF-8"))?;
        Ok((instruction.input(at), self.ir.name(&name)))
    }

    /// An entry point or an execution mode.
    pub(super) fn mode(&mut self, instruction: Instruction<'a>) -> Checked<Op> {
        self.at = instruction.index();
        let opcode = instruction.op();
        let is_literal = |operand: &Operand<'_>| operand.at == 0 || operand.kind.category() != Category::Id;
        let entries = if is_entry_point(opcode) {
            let (function, name) = self.entry_point_name(instruction)?;
            let symbol = self.symbol(function)?;
            let interface =
                self.symbol_attrs(instruction.string(1 + usize::from(opcode == Opcode::EntryPoint)).1)?;
            let model = (opcode == Opcode::EntryPoint)
                .then(|| self.ir.enum_attr(enums::EXECUTION_MODEL, instruction.input::<u32>(0)));
            vec![
                (key::EXECUTION_MODEL, model),
                (key::FUNCTION, Some(self.ir.symbol_attr(symbol))),
                (key::INTERFACE, Some(self.ir.array_attr(&interface))),
                (key::ENTRY_POINT_NAME, (name != symbol).then(|| self.ir.make_attr(AttrData::String(name)))),
            ]
        } else if opcode == Opcode::ExecutionMode && self.operands(instruction).iter().all(is_literal) {
            vec![
                (key::FUNCTION, self.symbol_attrs(&instruction.inputs()[..1])?.pop()),
                (
                    key::EXECUTION_MODE,
                    Some(self.ir.enum_attr(enums::EXECUTION_MODE, instruction.input::<u32>(1))),
                ),
                (key::VALUES, Some(self.ir.i32_array_attr(instruction.inputs_from(2)))),
            ]
        } else {
            return self.generic_global(instruction);
        };
        let state = self.state(opcode, Location::default());
        let attributes = self.dictionary(entries);
        let op = self.ir.create(&state);
        self.ir.set_dictionary(op, attributes);
        Ok(op)
    }
}
