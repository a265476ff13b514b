//! What a file is made of: variables, aliases, and the headers of functions.

use super::Parser;
use super::function::Parameter;
use super::lexer::{Kind, Token};
use crate::module::in_function;
use crate::{
    Attributes, DataLayout, Definition, Function, Global, GlobalData, Linkage, Obstacle, Origin, Result,
    Signature, Type, Variable,
};

/// Room for the parameters of most kernels.
const USUAL_PARAMETERS: usize = 12;

impl<'a> Parser<'a> {
    pub(super) fn top_level_entity(&mut self) -> Result<()> {
        match (self.token.kind, self.token.text) {
            (Kind::Word, b"define" | b"declare") => self.function_definition(),
            (Kind::Global, _) => self.variable_or_alias(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Metadata, _) => self.metadata_definition(),
            (Kind::Word, b"attributes") => self.attribute_group(),
            (Kind::Word, b"target") => self.target(),
            (Kind::Word, b"source_filename") => {
                self.advance();
                self.expect(b'=')?;
                self.string().map(drop)
            }
            (Kind::Comdat, _) => {
                self.advance();
                self.expect(b'=')?;
                self.expect_word("comdat")?;
                self.expect_kind(Kind::Word, "a selection kind").map(drop)
            }
            // A summary for link-time optimization.
            (Kind::Punctuation(b'^'), _) => {
                self.advance();
                self.unsigned::<u64>()?;
                self.expect(b'=')?;
                self.expect_kind(Kind::Label, "the kind of a summary")?;
                if self.at(b'(') { self.skip_parentheses() } else { self.unsigned::<u64>().map(drop) }
            }
            (Kind::Word, b"uselistorder" | b"uselistorder_bb") => self.skip_use_list_order(),
            (Kind::Word, b"module") => {
                let origin = self.blank_global().origin;
                let mut is_empty = true;
                while self.eat_word("module") {
                    self.expect_word("asm")?;
                    is_empty &= self.string()?.text.is_empty();
                }
                if !is_empty {
                    self.module.add_assembly(origin);
                }
                Ok(())
            }
            _ => Err(self.expected("a function, a global, a type or metadata")),
        }
    }

    /// `target triple = "..."` or `target datalayout = "..."`
    fn target(&mut self) -> Result<()> {
        self.advance();
        let is_triple = self.eat_word("triple");
        if !is_triple {
            self.expect_word("datalayout")?;
        }
        self.expect(b'=')?;
        let value = self.string()?;
        if is_triple {
            self.module.triple = Some(value.name().into());
        } else {
            self.module.data_layout =
                DataLayout::parse(&value.name()).map_err(|why| self.error(&value, why))?;
            self.function_pointer = self.module.types.pointer(self.module.named_space("P").unwrap_or(0));
        }
        Ok(())
    }

    /// Since LLVM 21, text need not declare the intrinsics that it calls.
    pub(super) fn declare_intrinsics(&mut self) {
        for named in self.globals.values_mut() {
            let global = &mut self.module.globals[named.handle];
            if global.name.starts_with("llvm.") && named.pending.take().is_some() {
                let signature = Signature { result: Type::VOID, parameters: Vec::new(), variadic: true };
                global.definition = Definition::Function(Box::new(Function {
                    signature,
                    is_kernel: false,
                    attributes: Attributes::default(),
                    result_attributes: Attributes::default(),
                    parameter_attributes: Vec::new(),
                    body: None,
                }));
            }
        }
    }

    pub(super) fn skip_use_list_order(&mut self) -> Result<()> {
        while !matches!(self.token.kind, Kind::End | Kind::Punctuation(b'}')) {
            self.advance();
        }
        self.expect(b'}')
    }

    /// Linkage, visibility and the like. Returns whether the linkage is that of a declaration.
    fn qualifiers(&mut self, data: &mut GlobalData) -> Result<bool> {
        let mut is_declaration = false;
        loop {
            match self.word() {
                b"hidden" => data.hidden = true,
                b"addrspace" => {
                    data.space = self.address_space()?;
                    continue;
                }
                b"thread_local" => {
                    data.obstacle = Some(Obstacle::ThreadLocal);
                    self.advance();
                    if self.at(b'(') {
                        self.skip_parentheses()?;
                    }
                    continue;
                }
                b"dso_local"
                | b"dso_preemptable"
                | b"default"
                | b"protected"
                | b"dllimport"
                | b"dllexport"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
                | b"externally_initialized" => {}
                word => {
                    let Some(linkage) = Linkage::from_keyword(word) else { return Ok(is_declaration) };
                    is_declaration = matches!(linkage, Linkage::External | Linkage::ExternWeak);
                    data.linkage = linkage;
                }
            }
            self.advance();
        }
    }

    /// Skips one of the clauses that place a global in an object file, if one starts here.
    fn skip_placement(&mut self) -> Result<bool> {
        match self.word() {
            b"section" | b"partition" | b"gc" | b"code_model" => {
                self.advance();
                self.string()?;
            }
            b"comdat" => {
                self.advance();
                if self.at(b'(') {
                    self.skip_parentheses()?;
                }
            }
            b"prefix" | b"prologue" | b"personality" => {
                self.advance();
                self.typed_constant()?;
            }
            b"no_sanitize_address"
            | b"no_sanitize_hwaddress"
            | b"sanitize_address_dyninit"
            | b"sanitize_memtag" => _ = self.advance(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn define_global(&mut self, name: Token<'a>) -> Result<Global> {
        let named = self.global(name);
        let (global, was_pending) = (named.handle, named.pending.take().is_some());
        if was_pending { Ok(global) } else { Err(self.redefined(&name)) }
    }

    fn store_global(&mut self, global: Global, data: GlobalData) {
        let slot = &mut self.module.globals[global];
        *slot = GlobalData { name: std::mem::take(&mut slot.name), ..data };
    }

    fn blank_global(&self) -> GlobalData {
        GlobalData::absent("".into(), Origin { offset: self.token.start as u32, ..Origin::default() })
    }

    fn variable_or_alias(&mut self) -> Result<()> {
        let mut data = self.blank_global();
        let name = self.advance();
        let global = self.define_global(name)?;
        self.expect(b'=')?;
        let is_declaration = self.qualifiers(&mut data)?;
        let is_indirect_function = self.eat_word("ifunc");
        data.definition = if is_indirect_function || self.eat_word("alias") {
            self.ty()?;
            self.expect(b',')?;
            let aliasee = self.aliasee()?;
            data.space = self.module.types.space(self.module.constants.type_of(aliasee)).unwrap_or(0);
            Definition::Alias(aliasee)
        } else {
            let is_constant = self.eat_word("constant");
            if !is_constant {
                self.expect_word("global")?;
            }
            let ty = self.ty()?;
            let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
            Definition::Variable(Variable { ty, is_constant, align: Default::default(), initializer })
        };
        if is_indirect_function {
            data = data.obstructed_by(Obstacle::IndirectFunction);
        }
        while self.eat(b',') {
            if self.token.kind == Kind::Metadata {
                self.attachment(&mut data.origin)?;
            } else if let (b"align", Definition::Variable(variable)) = (self.word(), &mut data.definition) {
                self.advance();
                variable.align = self.alignment()?;
            } else if !self.skip_placement()? {
                return Err(self.expected("a property of a global"));
            }
        }
        self.function_attributes(|_, _| {})?;
        self.store_global(global, data);
        Ok(())
    }

    fn function_definition(&mut self) -> Result<()> {
        let mut data = self.blank_global();
        data.space = self.module.types.space(self.function_pointer).unwrap_or(0);
        let has_body = self.advance().text == b"define";
        while self.token.kind == Kind::Metadata {
            self.attachment(&mut data.origin)?;
        }
        self.qualifiers(&mut data)?;
        let convention = self.calling_convention()?;
        let is_kernel = self.module.note_convention(convention);
        let result_attributes = self.attributes()?;
        let mut signature = Signature { result: self.ty()?, parameters: Vec::new(), variadic: false };
        let name = self.expect_kind(Kind::Global, "the name of a function")?;
        let global = self.define_global(name)?;
        let mut parameters = Vec::with_capacity(USUAL_PARAMETERS);
        let mut parameter_attributes = Vec::with_capacity(USUAL_PARAMETERS);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.eat_word("...") {
                signature.variadic = true;
                return Ok(());
            }
            let ty = parser.ty()?;
            parameter_attributes.push(parser.attributes()?);
            parameters.push(((parser.token.kind == Kind::Local).then(|| parser.advance()), ty));
            Ok(())
        })?;
        signature.parameters = parameters.iter().map(|(_, ty)| *ty).collect();
        self.qualifiers(&mut data)?;
        let attributes =
            self.function_attributes(|parser, group| parser.group_users.push((global, group)))?;
        while self.skip_placement()? {
            self.attributes()?;
        }
        while has_body && self.token.kind == Kind::Metadata {
            self.attachment(&mut data.origin)?;
        }
        let mut body = None;
        if has_body {
            let spelled = |(name, _): &Parameter| name.filter(|it| it.number().is_none()).map(|it| it.name());
            let names = parameters.iter().map(spelled).collect();
            self.module.metadata.name_parameters(&mut data.origin.attachments, names);
            if self.skipped.is_some() {
                self.skip_body(global, parameters)?;
            } else {
                let read = self.body(data.origin.offset, &parameters);
                body = Some(read.map_err(|error| in_function(&name.name(), error))?);
            }
        }
        let function =
            Function { signature, is_kernel, attributes, result_attributes, parameter_attributes, body };
        self.store_global(
            global,
            GlobalData { definition: Definition::Function(Box::new(function)), ..data },
        );
        Ok(())
    }
}
