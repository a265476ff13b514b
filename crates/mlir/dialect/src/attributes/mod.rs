//! The dialect's attributes, other than its enumerations.

mod records;
mod target;

use spiracle_grammar::{Op as Opcode, StorageClass};
use spiracle_ir::parse::{Parsed, Parser};
use spiracle_ir::print::Printer;
use spiracle_ir::{Attr, AttrData, AttrSite, DialectAttr, Ir, NamedAttr, Op};

pub use records::{Record, RecordKind};
pub use target::{TargetEnv, Vce};

use crate::constraints::ALIGNMENT;
use crate::generic::Instruction;
use crate::{Code, Spirv, enums, key};

/// Where a function's argument is bound, until `--spirv-lower-abi-attrs` makes it a variable.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct InterfaceVariable {
    pub descriptor_set: u32,
    pub binding: u32,
    pub storage: Option<StorageClass>,
}

impl InterfaceVariable {
    fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        let number = |parser: &mut Parser<'_>, before, what| {
            parser.expect(before)?;
            if parser.is_at_number() {
                parser.integer()
            } else {
                Err(parser.error(format!("missing {what}")))
            }
        };
        let descriptor_set = number(parser, b'(', "descriptor set")?;
        let binding = number(parser, b',', "binding")?;
        parser.expect(b')')?;
        let storage = parser
            .eat(b',')
            .then(|| enums::keyword_or(parser, enums::STORAGE_CLASS, "unknown storage class"));
        Ok(Self { descriptor_set, binding, storage: storage.transpose()? })
    }
}

impl DialectAttr for InterfaceVariable {
    fn print(&self, printer: &mut Printer<'_>) {
        printer
            .text("#spirv.interface_var_abi<(")
            .integer(self.descriptor_set)
            .text(", ")
            .integer(self.binding)
            .text(")");
        if let Some(storage) = self.storage {
            printer.text(", ").enumerant(enums::STORAGE_CLASS, storage);
        }
        printer.text(">");
    }
}

pub(crate) fn parse(parser: &mut Parser<'_>, mnemonic: &str) -> Parsed<Attr> {
    fn bracketed<T: DialectAttr>(
        parser: &mut Parser<'_>,
        contents: impl FnOnce(&mut Parser<'_>) -> Parsed<T>,
    ) -> Parsed<Attr> {
        parser.expect(b'<')?;
        let data = contents(parser)?;
        parser.expect(b'>')?;
        Ok(parser.ir.make_dialect_attr(data))
    }
    match (mnemonic, enums::by_mnemonic(mnemonic), RecordKind::by_mnemonic(mnemonic)) {
        ("vce", ..) => bracketed(parser, Vce::parse),
        ("target_env", ..) => bracketed(parser, TargetEnv::parse),
        ("interface_var_abi", ..) => bracketed(parser, InterfaceVariable::parse),
        ("op", ..) => bracketed(parser, |parser| Instruction::parse(parser, None)),
        (_, Some(enumeration), _) => {
            parser.bracketed_enum(enumeration).map(|value| parser.ir.enum_attr(enumeration, value))
        }
        (_, _, Some(kind)) => bracketed(parser, |parser| Record::parse(parser, kind)),
        _ => Err(parser.error(format!("unknown SPIR-V attribute kind: {mnemonic}"))),
    }
}

/// Checks an attribute named `spirv.*`.
pub(crate) fn verify(ir: &Ir, op: Op, site: AttrSite, (name, value): NamedAttr) -> Result<(), String> {
    let name = ir.text(name);
    let may_bind = !matches!(site, AttrSite::Result(_)) || ir.code(op) == Code::Core(Opcode::GraphARM);
    let is_enum = |attr, wanted| matches!(*ir.attr_data(attr), AttrData::Enum(kind, _) if kind == wanted);
    let (is_valid, expectation) =
        match (site, name) {
            (AttrSite::Op, key::ENTRY_POINT_ABI) => (
                Record::of(ir, value, RecordKind::EntryPointAbi).is_some(),
                "attribute must be an entry point ABI attribute",
            ),
            (AttrSite::Op, key::TARGET_ENV) => {
                (ir.dialect_attr::<TargetEnv>(value).is_some(), "must be a spirv::TargetEnvAttr")
            }
            (AttrSite::Op, _) => return Err(format!("found unsupported '{name}' attribute on operation")),
            (AttrSite::Argument(ty) | AttrSite::Result(ty), key::INTERFACE_VARIABLE_ABI) if may_bind => {
                match ir.dialect_attr(value) {
                    Some(&InterfaceVariable { storage, .. }) => (
                        storage.is_none() || ir.is_scalar(ty) || ir.bit_width(ty).is_some(),
                        "attribute cannot specify storage class when attaching to a non-scalar value",
                    ),
                    None => (false, "must be a spirv::InterfaceVarABIAttr"),
                }
            }
            (AttrSite::Argument(_), key::ARGUMENT_DECORATION) => {
                (is_enum(value, enums::DECORATION), "must be a spirv::DecorationAttr")
            }
            (AttrSite::Argument(_), key::ARGUMENT_DECORATIONS) => {
                (matches!(ir.attr_data(value), AttrData::Dictionary(_)), "must be a dictionary")
            }
            (AttrSite::Argument(ty), key::ARGUMENT_ALIGNMENT) => (
                ir.as_pointer(ty).is_some() && (ALIGNMENT.accepts)(ir, value),
                "must be a power of two of type i32, on a pointer parameter",
            ),
            (AttrSite::Argument(_), key::PARAMETER_ATTRIBUTES) => (
                ir.as_array(value).is_some_and(|all| {
                    !all.is_empty() && all.iter().all(|&one| is_enum(one, enums::PARAMETER_ATTRIBUTE))
                }),
                "must be a non-empty array of spirv::FunctionParameterAttributeAttr",
            ),
            (AttrSite::Argument(_), _) => {
                return Err(format!("found unsupported '{name}' attribute on region argument"));
            }
            _ => return Err(
                "cannot attach SPIR-V attributes to region result which is not part of a spirv::GraphARMOp"
                    .to_owned(),
            ),
        };
    if is_valid { Ok(()) } else { Err(format!("'{name}' {expectation}")) }
}
