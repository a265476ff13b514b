//! Attributes, and the other keywords that qualify a function or a call.

use std::sync::LazyLock;

use spiracle_support::HashSet;

use super::Parser;
use super::lexer::{Kind, decimal};
use crate::module::KERNEL_CONVENTIONS;
use crate::{Align, Attribute, Attributes, Result};

/// Attributes that are read and not kept.
const IGNORED: &str = "noundef nonnull nounwind convergent mustprogress nofree norecurse nosync willreturn \
    memory nocallback speculatable writeonly immarg range nofpclass initializes returned alignstack \
    allocalign allocptr allockind allocsize argmemonly builtin cold coro_elide_safe \
    coro_only_destroy_when_complete dead_on_return dead_on_unwind denormal_fpenv dereferenceable \
    dereferenceable_or_null disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot \
    hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inalloca inlinehint inreg jumptable \
    minsize naked nest nobuiltin nocf_check nocreateundeforpoison nodivergencesource noduplicate noext \
    noimplicitfloat nomerge nonlazybind noprofile noredzone nosanitize_bounds nosanitize_coverage \
    null_pointer_is_valid optdebug optforfuzzing optsize preallocated presplitcoroutine returns_twice \
    safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
    shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync \
    swifterror swiftself uwtable vscale_range writable";

fn is_ignored(word: &[u8]) -> bool {
    static WORDS: LazyLock<HashSet<&[u8]>> =
        LazyLock::new(|| IGNORED.split(' ').map(str::as_bytes).collect());
    match word {
        b"noundef" => true,
        // What usually follows the attributes of a call.
        [b'i', b'0'..=b'9', ..] | b"" | b"float" | b"ptr" | b"void" | b"target" | b"store" | b"br" => false,
        _ => WORDS.contains(word),
    }
}

impl Parser<'_> {
    /// Any number of attributes. It stops at a reference to a group.
    pub(super) fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            if self.token.kind == Kind::String {
                let key = self.advance().text;
                let value = if self.eat(b'=') { self.advance().text } else { b"" };
                attributes.add_string(key, value);
            } else if self.token.kind != Kind::Word {
                return Ok(attributes);
            } else if self.advance_if(is_ignored(self.word())) {
                if self.at(b'(') {
                    self.skip_parentheses()?;
                }
            } else if let Some(attribute) = self.eat_keyword(Attribute::from_keyword) {
                attributes.add(attribute);
                if self.at(b'(') {
                    attributes.pointee = Some(self.parenthesized(Self::ty)?);
                }
            } else if self.eat_word("align") {
                self.eat(b'=');
                attributes.align =
                    if self.at(b'(') { self.parenthesized(Self::alignment) } else { self.alignment() }?;
            } else if self.eat_word("captures") {
                if self.peek().text == b"none" {
                    attributes.add(Attribute::NoCapture);
                }
                self.skip_parentheses()?;
            } else {
                return Ok(attributes);
            }
            if self.eat(b'=') {
                self.advance();
            }
        }
    }

    /// Attributes mixed with references to groups, each of which is passed to `group`.
    pub(super) fn function_attributes(
        &mut self,
        mut group: impl FnMut(&mut Self, u64),
    ) -> Result<Attributes> {
        let mut attributes = self.attributes()?;
        while let (Kind::Hash, Some(number)) = (self.token.kind, self.token.number()) {
            self.advance();
            group(self, number);
            attributes.add_all(self.attributes()?);
        }
        Ok(attributes)
    }

    /// `attributes #0 = { ... }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.advance();
        let name = self.expect_kind(Kind::Hash, "the number of an attribute group")?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let attributes = self.attributes()?;
        self.attribute_groups.extend(name.number().map(|number| (number, attributes)));
        self.expect(b'}')
    }

    pub(super) fn alignment(&mut self) -> Result<Align> {
        let token = self.token;
        let bytes: u64 = self.unsigned()?;
        if bytes.is_power_of_two() {
            Ok(Align::of(bytes))
        } else {
            Err(self.error(&token, "an alignment must be a power of two"))
        }
    }

    /// An optional calling convention, by its number. One that is spelled out and is no kernel's counts as 0.
    pub(super) fn calling_convention(&mut self) -> Result<u64> {
        let word = self.word();
        if self.eat_word("cc") {
            return self.unsigned();
        }
        if let Some(number) = word.strip_prefix(b"cc").and_then(decimal) {
            self.advance();
            return Ok(number);
        }
        let families = [&b"spir_"[..], b"amdgpu_", b"ptx_", b"aarch64_"];
        let is_convention = word.ends_with(b"cc") || families.iter().any(|family| word.starts_with(family));
        if self.advance_if(is_convention) && self.at(b'(') {
            self.skip_parentheses()?;
        }
        Ok(KERNEL_CONVENTIONS.iter().find(|(keyword, _)| keyword.as_bytes() == word).map_or(0, |it| it.1))
    }
}
