//! The records of the module itself: its target, variables, aliases and function headers.

use super::{Fields, Reader, attributes, entry, malformed, refusal, text, unsupported};
use crate::{
    Align, ConstantData, DataLayout, Definition, Function, GlobalData, Linkage, Obstacle, Origin, Result,
    Type, TypeData, Variable,
};

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASSEMBLY: u64 = 4;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const OLD_ALIAS: u64 = 9;
const ALIAS: u64 = 14;
const INDIRECT_FUNCTION: u64 = 18;

const HIDDEN: u64 = 1;

/// Where a linkage has several codes, LLVM writes the last, and other writers the earlier ones.
fn linkage(code: u64) -> Linkage {
    match code {
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 | 13 | 14 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        1 | 16 => Linkage::Weak,
        10 | 17 => Linkage::WeakOdr,
        4 | 18 => Linkage::LinkOnce,
        11 | 19 => Linkage::LinkOnceOdr,
        _ => Linkage::External,
    }
}

impl Reader<'_> {
    pub(super) fn module_record(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        match code {
            VERSION if fields.next()? != 2 => return Err(unsupported("bitcode from before LLVM 5")),
            OLD_ALIAS => return Err(unsupported("an alias from before LLVM 5")),
            TRIPLE => self.module.triple = Some(text(fields.0).into()),
            DATA_LAYOUT => self.module.data_layout = DataLayout::parse(&text(fields.0)).map_err(refusal)?,
            ASSEMBLY if !fields.0.is_empty() => self.module.add_assembly(Origin::default()),
            VARIABLE | FUNCTION | ALIAS | INDIRECT_FUNCTION => self.global(code, fields)?,
            // The others name sections, comdats and files, and define no value.
            _ => {}
        }
        Ok(())
    }

    fn global(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let [start, length, ty] = fields.array()?;
        let name = self.names.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        let name = name.ok_or_else(|| malformed("a name lies outside the string table"))?;
        // Names may overlap, and then add up to more than the table.
        self.module.budget.spend(length.saturating_sub(self.unclaimed_name_bytes));
        self.unclaimed_name_bytes = self.unclaimed_name_bytes.saturating_sub(length);
        let blank = GlobalData::absent(String::from_utf8_lossy(name).into(), Origin::default());
        let data = match code {
            VARIABLE => self.variable(blank, self.ty(ty)?, fields)?,
            FUNCTION => self.function(blank, self.ty(ty)?, fields)?,
            ALIAS => {
                let (data, aliasee) = indirect_symbol(blank, fields)?;
                self.initializers.push((self.module.globals.next_key(), aliasee));
                data
            }
            _ => indirect_symbol(blank, fields)?.0.obstructed_by(Obstacle::IndirectFunction),
        };
        let pointer = self.module.types.pointer(data.space);
        let address = ConstantData::Global(self.module.globals.push(data));
        self.values.push(self.module.constants.intern(pointer, address).into());
        self.module.budget.check(0).map_err(refusal)
    }

    fn variable(&mut self, blank: GlobalData, ty: Type, mut fields: Fields) -> Result<GlobalData> {
        const IS_CONSTANT: u64 = 1;
        const HAS_OWN_TYPE: u64 = 2;
        let [bits, initializer, linkage_code, align, _section] = fields.array()?;
        if bits & HAS_OWN_TYPE == 0 {
            return Err(unsupported("a variable from before LLVM 5"));
        }
        if let Some(value) = initializer.checked_sub(1) {
            self.initializers.push((self.module.globals.next_key(), value));
        }
        let is_constant = bits & IS_CONSTANT != 0;
        let variable = Variable { ty, is_constant, align: Align::from_code(align), initializer: None };
        Ok(GlobalData {
            linkage: linkage(linkage_code),
            hidden: fields.optional() == HIDDEN,
            obstacle: (fields.optional() != 0).then_some(Obstacle::ThreadLocal),
            space: (bits >> 2) as u32,
            definition: Definition::Variable(variable),
            ..blank
        })
    }

    fn function(&mut self, blank: GlobalData, ty: Type, mut fields: Fields) -> Result<GlobalData> {
        /// How many fields lie between the visibility and the address space.
        const UNUSED_FIELDS: usize = 8;
        let [convention, is_declaration, linkage_code, list, _align, _section, visibility] =
            fields.array()?;
        let is_kernel = self.module.note_convention(convention);
        let TypeData::Function(signature) = &self.module.types[ty] else {
            return Err(malformed("a function does not have a function type"));
        };
        self.module.budget.spend_excess(signature.parameters.len() as u64);
        let list = self.attributes(list);
        let function = Function {
            signature: (**signature).clone(),
            is_kernel,
            attributes: list.get(attributes::FUNCTION),
            result_attributes: list.get(0),
            parameter_attributes: (1..=signature.parameters.len()).map(|it| list.get(it as u32)).collect(),
            body: None,
        };
        if is_declaration == 0 {
            self.bodiless.push_back(self.module.globals.next_key());
        }
        let space = fields.0.get(UNUSED_FIELDS).map(|&space| space as u32);
        Ok(GlobalData {
            linkage: linkage(linkage_code),
            hidden: visibility == HIDDEN,
            space: space.or(self.module.named_space("P")).unwrap_or(0),
            definition: Definition::Function(Box::new(function)),
            ..blank
        })
    }

    /// Gives variables and aliases their constants, which come after them in the file.
    pub(super) fn finish_globals(&mut self) -> Result<()> {
        for &(global, position) in &self.initializers {
            let constant = entry(&self.values, position, "value")?.as_constant();
            match &mut self.module.globals[global].definition {
                Definition::Variable(variable) => variable.initializer = constant,
                alias => *alias = constant.map_or(Definition::Absent, Definition::Alias),
            }
        }
        if self.bodiless.is_empty() { Ok(()) } else { Err(malformed("the body of a function is missing")) }
    }
}

/// An alias or an `ifunc`, and the position of the value that it stands for.
fn indirect_symbol(blank: GlobalData, mut fields: Fields) -> Result<(GlobalData, u64)> {
    let [space, value, linkage_code] = fields.array()?;
    let hidden = fields.optional() == HIDDEN;
    Ok((GlobalData { linkage: linkage(linkage_code), hidden, space: space as u32, ..blank }, value))
}
