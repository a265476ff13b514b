//! Names, linkage, attributes, flags and lines: what is said about a value, as opposed to what it is.

use spiracle_binary::{Id, Section, encode_string};
use spiracle_grammar::{
    Decoration, Enumerant, Extension, FPFastMathMode, FunctionParameterAttribute as Parameter, LinkageType,
    Op, OperandKind, Version,
};
use spiracle_llvm::{
    Align, Attachments, Attribute, Attributes, Flags, Global, Linkage, Metadata, Node, Type,
};

use super::Lowerer;

/// A string cannot hold a zero byte. A leading 1 tells LLVM not to mangle a name.
pub(super) fn printable(name: &str) -> &str {
    name.trim_start_matches('\u{1}').split('\0').next().unwrap_or_default()
}

const POINTER_ATTRIBUTES: [(Attribute, Parameter); 6] = [
    (Attribute::ByValue, Parameter::ByVal),
    (Attribute::StructReturn, Parameter::Sret),
    (Attribute::NoAlias, Parameter::NoAlias),
    (Attribute::NoCapture, Parameter::NoCapture),
    (Attribute::ReadOnly, Parameter::NoWrite),
    (Attribute::ReadNone, Parameter::NoReadWrite),
];
const INTEGER_ATTRIBUTES: [(Attribute, Parameter); 2] =
    [(Attribute::ZeroExtend, Parameter::Zext), (Attribute::SignExtend, Parameter::Sext)];

const FAST_MATH: [(Flags, FPFastMathMode); 4] = [
    (Flags::NO_NANS, FPFastMathMode::NotNaN),
    (Flags::NO_INFS, FPFastMathMode::NotInf),
    (Flags::NO_SIGNED_ZEROS, FPFastMathMode::NSZ),
    (Flags::ALLOW_RECIPROCAL, FPFastMathMode::AllowRecip),
];

impl Lowerer {
    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.builder.name(id, printable(name));
        }
    }

    /// Adds a decoration, unless the source's own `spirv.Decorations` gave it already.
    pub fn decorate_once(&mut self, id: Id, decoration: Decoration, parameters: &[u32]) {
        if !self.decorated.contains(&(id, decoration)) {
            self.builder.decorate(id, decoration).words(parameters);
        }
    }

    pub(super) fn align(&mut self, id: Id, align: Align) {
        if let Some(bytes) = align.bytes() {
            self.decorate_once(id, Decoration::Alignment, &[bytes]);
        }
    }

    /// The name, the listed decorations and the linkage of a function or a variable.
    pub(super) fn describe_global(&mut self, global: Global, id: Id, is_defined: bool) {
        let data = &self.program.module.globals[global];
        let (name, attachments) = (data.name.clone(), data.origin.attachments);
        let linkage = match data.linkage {
            _ if !is_defined => Some(LinkageType::Import),
            _ if name.is_empty() || data.function().is_some_and(|function| function.is_kernel) => None,
            Linkage::Internal | Linkage::Private => None,
            // Vulkan links nothing, so a shader exports only what a library must.
            _ if self.program.target.is_shader
                && (data.hidden
                    || data.linkage != Linkage::External
                    || self.program.options.environment.is_vulkan()) =>
            {
                None
            }
            Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::Weak | Linkage::WeakOdr
                if self.program.target.allows(Extension::SPV_KHR_linkonce_odr) =>
            {
                Some(LinkageType::LinkOnceODR)
            }
            _ => Some(LinkageType::Export),
        };
        self.name(id, &name);
        self.attached_decorations(id, attachments);
        if let Some(linkage) =
            linkage.filter(|_| !self.decorated.contains(&(id, Decoration::LinkageAttributes)))
        {
            self.builder.decorate(id, Decoration::LinkageAttributes).string(printable(&name)).word(linkage);
        }
    }

    /// The attributes of a parameter, or of a function's result.
    pub(super) fn attributes(&mut self, id: Id, ty: Type, attributes: Attributes) {
        let is_pointer = self.types().is_pointer(ty);
        let known: &[_] = match self.types().int_bits(ty) {
            Some(_) => &INTEGER_ATTRIBUTES,
            None if is_pointer => &POINTER_ATTRIBUTES,
            None => &[],
        };
        for (_, attribute) in known.iter().filter(|row| attributes.has(row.0)) {
            self.decorate_once(id, Decoration::FuncParamAttr, &[attribute.0]);
        }
        if is_pointer {
            self.align(id, attributes.align);
        }
    }

    pub(super) fn attached_decorations(&mut self, id: Id, attachments: Attachments) {
        if let Some(list) = self.program.module.metadata.attached(attachments, "spirv.Decorations") {
            self.listed_decorations(id, list);
        }
    }

    /// Each member of `list` is the number of a decoration, then its parameters.
    pub(super) fn listed_decorations(&mut self, id: Id, list: Metadata) {
        for entry in self.program.module.metadata.members(list).to_vec().into_iter().flatten() {
            let members = self.program.module.metadata.members(entry).to_vec();
            let number = members.first().and_then(|&first| self.metadata_number(first));
            let Some((decoration, specification)) =
                number.map(Decoration).and_then(|it| Some((it, it.entry()?)))
            else {
                self.refuse("an entry of `spirv.Decorations` does not start with the number of a decoration");
                return;
            };
            // A kernel can say this only of all its arithmetic.
            if decoration == Decoration::NoContraction {
                self.forbids_contraction = true;
                continue;
            }
            let (mut parameters, has_ids) = self.metadata_operands(specification.operands(), &members[1..]);
            // The leave to transform is valid only with the two that it includes.
            let included = FPFastMathMode::AllowContract.0 | FPFastMathMode::AllowReassoc.0;
            if let (Decoration::FPFastMathMode, [mode]) = (decoration, &mut parameters[..])
                && *mode & included != included
            {
                *mode &= !FPFastMathMode::AllowTransform.0;
            }
            let op = if has_ids { Op::DecorateId } else { Op::Decorate };
            self.builder.emit(Section::Annotations, op).word(id).word(decoration).words(&parameters);
            self.decorated.insert((id, decoration));
        }
    }

    pub(super) fn metadata_number(&self, node: Option<Metadata>) -> Option<u32> {
        let module = &self.program.module;
        module.constants.bits(module.metadata.constant(node?)?).map(|bits| bits as u32)
    }

    /// The words for parameters given as metadata, and whether they are ids.
    pub(super) fn metadata_operands(
        &mut self,
        expected: &[spiracle_grammar::OperandSpec],
        given: &[Option<Metadata>],
    ) -> (Vec<u32>, bool) {
        let (mut words, mut has_ids) = (Vec::new(), false);
        if given.len()
            < expected.iter().filter(|it| it.quantifier == spiracle_grammar::Quantifier::One).count()
        {
            self.refuse("a decoration or an execution mode in metadata lacks a parameter");
        }
        for (at, &member) in given.iter().enumerate() {
            let specification = expected.get(at).or(expected.last());
            let is_id = specification.is_some_and(|it| it.kind.category() == spiracle_grammar::Category::Id);
            has_ids |= is_id;
            match (
                specification,
                member.map(|node| self.program.module.metadata.node(node)),
                self.metadata_number(member),
            ) {
                (Some(it), Some(Node::String(text)), _) if it.kind == OperandKind::LiteralString => {
                    words.extend(encode_string(printable(text).as_bytes()));
                }
                (Some(it), Some(&Node::Constant(constant)), _) if it.name().contains("Type") && is_id => {
                    words.push(self.type_id(self.program.module.constants.type_of(constant)).0);
                }
                (Some(_), _, Some(number)) => {
                    words.push(if is_id { self.number(Type::I32, number.into()).0 } else { number })
                }
                _ => {
                    _ = self.refuse(
                        "a decoration or an execution mode in metadata has a parameter of the wrong kind",
                    )
                }
            }
        }
        (words, has_ids)
    }

    /// Passes on what the flags of an arithmetic instruction promise.
    pub(super) fn promises(&mut self, id: Id, flags: Flags) {
        // What `freeze` makes harmless in LLVM would be undefined in SPIR-V.
        if self.function.has_freeze || self.is_in_constant {
            return;
        }
        let target = &self.program.target;
        if target.max_version >= Version::V1_4 || target.allows(Extension::SPV_KHR_no_integer_wrap_decoration)
        {
            let wraps = [
                (Flags::NO_SIGNED_WRAP, Decoration::NoSignedWrap),
                (Flags::NO_UNSIGNED_WRAP, Decoration::NoUnsignedWrap),
            ];
            for (flag, decoration) in wraps {
                if flags.contains(flag) {
                    self.builder.decorate(id, decoration);
                }
            }
        }
        let finer = [
            (Flags::ALLOW_CONTRACT, FPFastMathMode::AllowContract),
            (Flags::ALLOW_REASSOCIATE, FPFastMathMode::AllowReassoc),
        ];
        let coarse = [(Flags::FAST, FPFastMathMode::Fast)];
        let more: &[_] = if target.allows(Extension::SPV_KHR_float_controls2) { &finer } else { &coarse };
        let mode = FAST_MATH
            .iter()
            .chain(more)
            .filter(|row| flags.contains(row.0))
            .fold(0, |mode, row| mode | row.1.0);
        if mode != 0 {
            self.builder.decorate(id, Decoration::FPFastMathMode).word(mode);
        }
    }

    /// The decorations that the metadata of an instruction asks for.
    pub(super) fn annotate(&mut self, id: Id, attachments: Attachments) {
        self.attached_decorations(id, attachments);
        let metadata = &self.program.module.metadata;
        if self.program.target.allows(Extension::SPV_INTEL_fp_max_error)
            && let Some(accuracy) = metadata.attached(attachments, "fpmath")
            && let Some(error) = metadata.members(accuracy).first().and_then(|&it| self.metadata_number(it))
        {
            self.decorate_once(id, Decoration::FPMaxErrorDecorationINTEL, &[error]);
        }
    }

    /// Says that the next instructions come from `location`, if the last did not.
    pub(super) fn line(&mut self, location: Option<Metadata>) {
        let metadata = &self.program.module.metadata;
        let line = location.and_then(|location| metadata.location(location)).and_then(|(file, position)| {
            let path = || metadata.file_path(file).map(|path| self.builder.string(printable(&path)));
            Some([(*self.files.entry(file).or_insert_with(path))?.0, position.line, position.column])
        });
        if std::mem::replace(&mut self.function.line, line) != line {
            self.statement(
                if line.is_some() { Op::Line } else { Op::NoLine },
                line.as_ref().map_or(&[][..], |line| line),
            );
        }
    }
}
