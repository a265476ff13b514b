//! `#spirv.vce` and `#spirv.target_env`: what a module declares, and what a device offers.

use spiracle_grammar::{Capability, Extension, Version};
use spiracle_ir::parse::{Parsed, Parser};
use spiracle_ir::print::Printer;
use spiracle_ir::{Attr, DialectAttr};
use spiracle_rules::Features;
use spiracle_support::suggest;

use super::{Record, RecordKind};
use crate::enums::{self, keyword_or};

/// A version, capabilities and extensions.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Vce {
    pub version: Version,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<Extension>,
}

impl Vce {
    pub fn features(&self) -> Features {
        let mut features = Features::new(self.version);
        self.capabilities.iter().for_each(|&capability| features.add_capability(capability));
        self.extensions.iter().for_each(|&extension| features.add_extension(extension));
        features
    }

    pub(super) fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        let start = parser.offset();
        let name = parser.word()?;
        let version = name.strip_prefix('v').and_then(Version::parse);
        let version = version.ok_or_else(|| parser.error_at(start, format!("unknown version: {name}")))?;
        parser.expect(b',')?;
        let capabilities =
            parser.list(b"[]", |parser| keyword_or(parser, enums::CAPABILITY, "unknown capability"))?;
        parser.expect(b',')?;
        let extensions = parser.list(b"[]", |parser| {
            let start = parser.offset();
            let name = parser.word()?;
            let hint =
                || suggest::did_you_mean(name, Extension::ALL.iter().map(|extension| extension.name()));
            Extension::from_name(name)
                .ok_or_else(|| parser.error_at(start, format!("unknown extension: {name}{}", hint())))
        })?;
        Ok(Self { version, capabilities, extensions })
    }
}

impl From<&Features> for Vce {
    fn from(features: &Features) -> Self {
        Self {
            version: features.version,
            capabilities: features.capabilities().to_vec(),
            extensions: features.extensions().to_vec(),
        }
    }
}

impl DialectAttr for Vce {
    fn print(&self, printer: &mut Printer<'_>) {
        printer.text("#spirv.vce<v").display(self.version).text(", [");
        printer
            .list(&self.capabilities, |printer, &capability| printer.enumerant(enums::CAPABILITY, capability))
            .text("], [");
        printer.list(&self.extensions, |printer, extension| printer.text(extension.name())).text("]>");
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct TargetEnv {
    pub vce: Vce,
    /// Values of [`enums::CLIENT_API`], [`enums::VENDOR`] and [`enums::DEVICE_TYPE`]; zero is unknown.
    pub api: u32,
    pub vendor: u32,
    pub device_type: u32,
    pub device_id: Option<u32>,
    /// A [`RecordKind::ResourceLimits`].
    pub limits: Attr,
}

impl TargetEnv {
    /// `#spirv.vce<...>, api=Api, Vendor:DeviceType:id, #spirv.resource_limits<...>`.
    pub(super) fn parse(parser: &mut Parser<'_>) -> Parsed<Self> {
        let wrong_kind =
            |parser: &Parser<'_>, start| parser.error_at(start, "invalid kind of attribute specified");
        let start = parser.offset();
        let vce = parser.attribute()?;
        let vce = parser.ir.dialect_attr::<Vce>(vce).cloned().ok_or_else(|| wrong_kind(parser, start))?;
        let mut env = Self { vce, api: 0, vendor: 0, device_type: 0, device_id: None, limits: Attr::UNIT };
        parser.expect(b',')?;
        if parser.eat_word("api") {
            parser.expect(b'=')?;
            env.api = keyword_or(parser, enums::CLIENT_API, "unknown client API")?;
            parser.expect(b',')?;
        }
        if !parser.peek_word().is_empty() {
            env.vendor = keyword_or(parser, enums::VENDOR, "unknown vendor")?;
            if parser.eat(b':') {
                env.device_type = keyword_or(parser, enums::DEVICE_TYPE, "unknown device type")?;
                env.device_id = parser.eat(b':').then(|| parser.integer()).transpose()?;
            }
            parser.expect(b',')?;
        }
        let start = parser.offset();
        env.limits = parser.attribute()?;
        Record::of(parser.ir, env.limits, RecordKind::ResourceLimits)
            .map(|_| env)
            .ok_or_else(|| wrong_kind(parser, start))
    }
}

impl DialectAttr for TargetEnv {
    fn print(&self, printer: &mut Printer<'_>) {
        self.vce.print(printer.text("#spirv.target_env<"));
        if self.api != 0 {
            printer.text(", api=").enumerant(enums::CLIENT_API, self.api);
        }
        if self.vendor != 0 {
            printer.text(", ").enumerant(enums::VENDOR, self.vendor);
            if self.device_type != 0 {
                printer.text(":").enumerant(enums::DEVICE_TYPE, self.device_type);
                if let Some(id) = self.device_id {
                    printer.text(":").integer(id);
                }
            }
        }
        printer.text(", ").attribute(self.limits).text(">");
    }
}
