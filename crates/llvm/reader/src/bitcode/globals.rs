//! The records of the module itself: its triple, variables, aliases and function headers.

use super::{Fields, Reader, SPIR_KERNEL, attributes, entry, malformed, text, unsupported};
use crate::{
    Align, ConstantData, Definition, Function, GlobalData, Linkage, Origin, Result, TypeData, Variable,
};

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const ASSEMBLY: u64 = 4;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const ALIAS: u64 = 14;
const INDIRECT_FUNCTION: u64 = 15;

const HIDDEN: u64 = 1;

fn linkage(code: u64) -> Linkage {
    match code {
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => Linkage::External,
    }
}

impl Reader<'_> {
    pub(super) fn module_record(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        match code {
            VERSION if fields.next()? != 2 => return Err(unsupported("bitcode from before LLVM 5")),
            TRIPLE => self.module.triple = Some(text(fields.0).into()),
            ASSEMBLY if !fields.0.is_empty() => return Err(unsupported("module-level assembly")),
            INDIRECT_FUNCTION => return Err(unsupported("`ifunc`")),
            VARIABLE | FUNCTION | ALIAS => self.global(code, fields)?,
            _ => {}
        }
        Ok(())
    }

    fn global(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let [start, length, ty] = fields.array()?;
        let name = self.names.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        let name =
            String::from_utf8_lossy(name.ok_or_else(|| malformed("a name lies outside the string table"))?);
        let (global, ty) = (self.module.globals.next_key(), self.ty(ty)?);
        let (definition, space, linkage_code, visibility) = match code {
            VARIABLE => {
                let [bits, initializer, linkage, align, _section] = fields.array()?;
                let visibility = fields.optional();
                if fields.optional() != 0 {
                    return Err(unsupported("a thread-local variable"));
                }
                self.initializers.extend(initializer.checked_sub(1).map(|value| (global, value)));
                let variable = Variable {
                    ty,
                    is_constant: bits & 1 == 1,
                    align: Align::from_code(align),
                    initializer: None,
                };
                (Definition::Variable(variable), bits >> 2, linkage, visibility)
            }
            ALIAS => {
                let [space, aliasee, linkage] = fields.array()?;
                self.initializers.push((global, aliasee));
                (Definition::Absent, space, linkage, fields.optional())
            }
            _ => {
                let [convention, is_declaration, linkage, list, _align, _section, visibility] =
                    fields.array()?;
                let TypeData::Function(signature) = &self.module.types[ty] else {
                    return Err(malformed("a function does not have a function type"));
                };
                let list = self.attributes(list);
                let function = Function {
                    signature: (**signature).clone(),
                    is_kernel: convention == SPIR_KERNEL,
                    attributes: list.get(attributes::FUNCTION),
                    result_attributes: list.get(0),
                    parameter_attributes: (1..=signature.parameters.len())
                        .map(|slot| list.get(slot as u32))
                        .collect(),
                    body: None,
                };
                self.bodiless.extend((is_declaration == 0).then_some(global));
                (
                    Definition::Function(Box::new(function)),
                    fields.0.get(8).copied().unwrap_or(0),
                    linkage,
                    visibility,
                )
            }
        };
        let (linkage, hidden, space) = (linkage(linkage_code), visibility == HIDDEN, space as u32);
        let origin = Origin::default();
        self.module.globals.push(GlobalData {
            name: name.into(),
            linkage,
            hidden,
            space,
            origin,
            definition,
        });
        let pointer = self.module.types.pointer(space);
        self.values.push(self.module.constants.intern(pointer, ConstantData::Global(global)).into());
        Ok(())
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
