//! The table of types.

use super::stream::Block;
use super::{Fields, Reader, malformed, text, unsupported};
use crate::{FloatKind, Result, Signature, StructType, TargetType, Type, TypeData};

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE_STRUCT: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const X86_MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const X86_AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;

impl<'a> Reader<'a> {
    pub(super) fn type_block(&mut self, block: Block<'a>) -> Result<()> {
        // A name is a record of its own, before the type that bears it.
        let mut name = Box::default();
        self.records(block, |reader, code, mut fields| {
            let ty = match code {
                COUNT => return Ok(()),
                NAME => {
                    name = text(fields.0);
                    return Ok(());
                }
                // Some writers list these though nothing uses them. A use is refused, as of a type with no size.
                X86_MMX => reader.module.types.named_struct("x86_mmx".into()),
                X86_AMX => reader.module.types.named_struct("x86_amx".into()),
                OPAQUE_STRUCT => reader.module.types.named_struct(std::mem::take(&mut name)),
                NAMED_STRUCT => {
                    let (packed, members) = (fields.next()? != 0, reader.type_list(fields.0)?);
                    let ty = reader.module.types.named_struct(std::mem::take(&mut name));
                    reader.module.types.define_struct(ty, members, packed);
                    ty
                }
                _ => {
                    let data = reader.type_record(code, fields, &mut name)?;
                    reader.module.types.try_intern(data).map_err(|why| malformed(&why))?
                }
            };
            reader.types.push(ty);
            Ok(())
        })
    }

    fn type_list(&self, fields: &[u64]) -> Result<Vec<Type>> {
        fields.iter().map(|&field| self.ty(field)).collect()
    }

    fn type_record(&self, code: u64, mut fields: Fields, name: &mut Box<str>) -> Result<TypeData> {
        let narrow = |field: u64| u32::try_from(field).unwrap_or(u32::MAX);
        Ok(match code {
            VOID => TypeData::Void,
            LABEL => TypeData::Label,
            METADATA => TypeData::Metadata,
            TOKEN => TypeData::Token,
            HALF => TypeData::Float(FloatKind::Half),
            BFLOAT => TypeData::Float(FloatKind::BFloat),
            FLOAT => TypeData::Float(FloatKind::Float),
            DOUBLE => TypeData::Float(FloatKind::Double),
            X86_FP80 => TypeData::Float(FloatKind::X86Fp80),
            FP128 => TypeData::Float(FloatKind::Fp128),
            PPC_FP128 => TypeData::Float(FloatKind::PpcFp128),
            INTEGER => TypeData::Int(narrow(fields.next()?)),
            POINTER => TypeData::Pointer { space: narrow(fields.next()?), pointee: None },
            TYPED_POINTER => TypeData::Pointer { space: narrow(fields.array::<2>()?[1]), pointee: None },
            ARRAY => TypeData::Array { length: fields.next()?, element: self.ty(fields.next()?)? },
            VECTOR if fields.0.get(2).is_some_and(|&scalable| scalable != 0) => {
                return Err(unsupported("a scalable vector"));
            }
            VECTOR => TypeData::Vector { length: narrow(fields.next()?), element: self.ty(fields.next()?)? },
            LITERAL_STRUCT => {
                let (packed, members) = (fields.next()? != 0, self.type_list(fields.0)?);
                TypeData::Struct(Box::new(StructType { members, packed, ..StructType::default() }))
            }
            FUNCTION => {
                let (variadic, result) = (fields.next()? != 0, self.ty(fields.next()?)?);
                TypeData::Function(Box::new(Signature {
                    result,
                    parameters: self.type_list(fields.0)?,
                    variadic,
                }))
            }
            TARGET => {
                let count = fields.next()?;
                let types = self.type_list(fields.take(count)?)?;
                let integers = fields.0.iter().copied().map(narrow).collect();
                TypeData::Target(Box::new(TargetType { name: std::mem::take(name), types, integers }))
            }
            _ => return Err(unsupported(&format!("the type with code {code}"))),
        })
    }
}
