//! Attributes of the shape `#spirv.name<field = value, ...>`, read and printed from a table.

use spiracle_grammar::Decoration;
use spiracle_ir::parse::{Parsed, Parser};
use spiracle_ir::print::Printer;
use spiracle_ir::{Attr, AttrData, DialectAttr, Enum, Ir, Type};

use crate::enums;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    EntryPointAbi,
    Linkage,
    LoadCacheControl,
    StoreCacheControl,
    ResourceLimits,
    MatrixPropertiesKhr,
    MatrixPropertiesNv,
}

#[derive(Clone, Copy)]
enum Shape {
    Number,
    /// `[1, 2, 3]`, stored as `array<i32: 1, 2, 3>`.
    Numbers,
    /// `Name`.
    Keyword(&'static Enum),
    /// `<Name>`.
    Bracketed(&'static Enum),
    Any,
}

#[derive(Clone, Copy)]
enum Presence {
    Required,
    Optional,
    /// Left out when it is this `i32`, or an array of these.
    Default(&'static [i64]),
}

struct Layout {
    kind: RecordKind,
    mnemonic: &'static str,
    title: &'static str,
    fields: &'static [(&'static str, Shape, Presence)],
}

static LAYOUTS: [Layout; 7] = {
    use Presence::{Default, Optional, Required};
    use Shape::{Any, Bracketed, Keyword, Number, Numbers};
    macro_rules! matrix_properties {
        ($($more:expr),*) => {
            &[
                ("m_size", Number, Required), ("n_size", Number, Required), ("k_size", Number, Required),
                ("a_type", Any, Required), ("b_type", Any, Required), ("c_type", Any, Required), ("result_type", Any, Required),
                $($more,)* ("scope", Bracketed(&enums::SCOPE), Required),
            ]
        };
    }
    [
        Layout {
            kind: RecordKind::EntryPointAbi,
            mnemonic: "entry_point_abi",
            title: "EntryPointABI",
            fields: &[
                ("workgroup_size", Numbers, Optional),
                ("subgroup_size", Number, Optional),
                ("target_width", Number, Optional),
            ],
        },
        Layout {
            kind: RecordKind::Linkage,
            mnemonic: "linkage_attributes",
            title: "LinkageAttributes",
            fields: &[
                ("linkage_name", Any, Required),
                ("linkage_type", Bracketed(&enums::LINKAGE_TYPE), Required),
            ],
        },
        Layout {
            kind: RecordKind::LoadCacheControl,
            mnemonic: "cache_control_load_intel",
            title: "CacheControlLoadINTEL",
            fields: &[
                ("cache_level", Number, Required),
                ("load_cache_control", Keyword(&enums::LOAD_CACHE_CONTROL), Required),
            ],
        },
        Layout {
            kind: RecordKind::StoreCacheControl,
            mnemonic: "cache_control_store_intel",
            title: "CacheControlStoreINTEL",
            fields: &[
                ("cache_level", Number, Required),
                ("store_cache_control", Keyword(&enums::STORE_CACHE_CONTROL), Required),
            ],
        },
        Layout {
            kind: RecordKind::ResourceLimits,
            mnemonic: "resource_limits",
            title: "ResourceLimits",
            fields: &[
                ("max_compute_shared_memory_size", Number, Default(&[16384])),
                ("max_compute_workgroup_invocations", Number, Default(&[128])),
                ("max_compute_workgroup_size", Any, Default(&[128, 128, 64])),
                ("subgroup_size", Number, Default(&[32])),
                ("min_subgroup_size", Number, Optional),
                ("max_subgroup_size", Number, Optional),
                ("cooperative_matrix_properties_khr", Any, Optional),
                ("cooperative_matrix_properties_nv", Any, Optional),
            ],
        },
        Layout {
            kind: RecordKind::MatrixPropertiesKhr,
            mnemonic: "coop_matrix_props_khr",
            title: "CooperativeMatrixPropertiesKHR",
            fields: matrix_properties!(("acc_sat", Any, Required)),
        },
        Layout {
            kind: RecordKind::MatrixPropertiesNv,
            mnemonic: "coop_matrix_props_nv",
            title: "CooperativeMatrixPropertiesNV",
            fields: matrix_properties!(),
        },
    ]
};

impl RecordKind {
    fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    /// The record whose fields are the operands of `decoration`.
    pub fn of_decoration(decoration: Decoration) -> Option<Self> {
        match decoration {
            Decoration::LinkageAttributes => Some(Self::Linkage),
            Decoration::CacheControlLoadINTEL => Some(Self::LoadCacheControl),
            Decoration::CacheControlStoreINTEL => Some(Self::StoreCacheControl),
            _ => None,
        }
    }

    pub(super) fn by_mnemonic(mnemonic: &str) -> Option<Self> {
        LAYOUTS.iter().find(|layout| layout.mnemonic == mnemonic).map(|layout| layout.kind)
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Record {
    pub kind: RecordKind,
    /// In the order in which they are printed. A number is an `i32`.
    pub fields: Box<[Option<Attr>]>,
}

impl Record {
    pub fn of(ir: &Ir, attr: Attr, kind: RecordKind) -> Option<&Self> {
        ir.dialect_attr::<Self>(attr).filter(|record| record.kind == kind)
    }

    pub fn field(&self, name: &str) -> Option<Attr> {
        self.fields[self.kind.layout().fields.iter().position(|field| field.0 == name)?]
    }

    pub(super) fn parse(parser: &mut Parser<'_>, kind: RecordKind) -> Parsed<Self> {
        let layout = kind.layout();
        let mut fields = vec![None; layout.fields.len()];
        if parser.peek() != b'>' {
            parser.separated(|parser| {
                let start = parser.offset();
                let name = parser.word()?;
                let at =
                    layout.fields.iter().position(|field| field.0 == name).filter(|&at| fields[at].is_none());
                let at = at.ok_or_else(|| {
                    parser.error_at(start, format!("duplicate or unknown struct parameter name: {name}"))
                })?;
                parser.expect(b'=')?;
                let (_, shape, _) = layout.fields[at];
                fields[at] = Some(shape.parse(parser).map_err(|refusal| {
                    let wanted = if matches!(shape, Shape::Numbers) {
                        " which is to be a `DenseI32ArrayAttr`"
                    } else {
                        ""
                    };
                    refusal.and(parser.error(format!(
                        "failed to parse SPIRV_{}Attr parameter '{name}'{wanted}",
                        layout.title
                    )))
                })?);
                Ok(())
            })?;
        }
        for (value, &(name, _, presence)) in fields.iter_mut().zip(layout.fields) {
            match presence {
                Presence::Required if value.is_none() => {
                    return Err(parser.error(format!("struct is missing required parameter: {name}")));
                }
                Presence::Default(numbers) => {
                    *value = value.filter(|&value| !holds(parser.ir, value, numbers))
                }
                _ => {}
            }
        }
        Ok(Self { kind, fields: fields.into() })
    }
}

/// Whether `attr` is an array of these numbers, or the one number, as `i32`.
fn holds(ir: &Ir, attr: Attr, numbers: &[i64]) -> bool {
    let elements = ir.as_array(attr).unwrap_or(std::slice::from_ref(&attr));
    let as_i32 = |&element: &Attr| ir.int_value(element).filter(|_| ir.attr_type(element) == Some(Type::I32));
    elements.iter().map(as_i32).eq(numbers.iter().copied().map(Some))
}

impl Shape {
    fn parse(self, parser: &mut Parser<'_>) -> Parsed<Attr> {
        Ok(match self {
            Self::Number => parser.integer().map(|value: i32| parser.ir.int_attr(Type::I32, value.into()))?,
            Self::Numbers => {
                let numbers: Vec<i32> = parser.list(b"[]", Parser::integer)?;
                parser.ir.dense_array_attr(Type::I32, numbers.into_iter().map(i64::from))
            }
            Self::Keyword(&enumeration) => enums::keyword(parser, enumeration)
                .map(|value: u32| parser.ir.enum_attr(enumeration, value))?,
            Self::Bracketed(&enumeration) if parser.peek() != b'#' => {
                parser.bracketed_enum(enumeration).map(|value| parser.ir.enum_attr(enumeration, value))?
            }
            Self::Bracketed(_) | Self::Any => parser.attribute()?,
        })
    }
}

impl DialectAttr for Record {
    fn print(&self, printer: &mut Printer<'_>) {
        let ir = printer.ir;
        let layout = self.kind.layout();
        let present = layout
            .fields
            .iter()
            .zip(&self.fields)
            .filter_map(|(&(name, shape, _), &value)| Some((name, shape, value?)));
        printer.text("#spirv.").text(layout.mnemonic).text("<");
        printer.list(present, |printer, (name, shape, value)| {
            printer.text(name).text(" = ");
            match (shape, ir.attr_data(value)) {
                (Shape::Number, _) => printer.untyped_attribute(value),
                (Shape::Numbers, AttrData::DenseArray { elements, .. }) => {
                    printer.text("[").list(elements, |printer, &bits| printer.integer(bits as i32)).text("]")
                }
                (Shape::Keyword(_), &AttrData::Enum(enumeration, value)) => {
                    printer.enumerant(enumeration, value)
                }
                (Shape::Bracketed(_), &AttrData::Enum(enumeration, value)) => {
                    printer.text("<").enumerant(enumeration, value).text(">")
                }
                _ => printer.attribute(value),
            }
        });
        printer.text(">");
    }
}
