//! The names of values and blocks, either of which may be used before it is defined.

use cranelift_entity::EntityRef;
use spiracle_support::{Diagnostic, HashMap, Span};

use super::{Parsed, Parser};
use crate::{Block, Region, Type, Value};

/// A value's name. Most are numbers, which index a table with no hashing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Key(u32);

impl Key {
    /// Numbers and other names alternate in one table.
    fn numbered(number: u32) -> Self {
        Self(2 * number)
    }

    fn named(index: usize) -> Self {
        Self(2 * index as u32 + 1)
    }
}

/// A mention of a value, whose type is not known yet.
#[derive(Clone, Copy, Default)]
pub struct Use {
    key: Key,
    /// The number after `#`, in a group of results.
    index: u32,
    offset: u32,
}

impl Use {
    pub fn offset(self) -> usize {
        self.offset as usize
    }

    /// Whether both name one value.
    pub(super) fn is_of(self, other: Self) -> bool {
        self.key == other.key && self.index == other.index
    }
}

/// What a name stands for: consecutive values.
#[derive(Clone, Copy, Default)]
struct Binding {
    first: u32,
    count: u32,
    /// How many isolated regions are around the definition. It is visible only at that level.
    isolation: u32,
    offset: u32,
}

/// The uses before their definitions in one isolated region.
#[derive(Default)]
struct Forward {
    /// Those not yet defined, by name and index, with the offset of the first use.
    waiting: HashMap<(Key, u32), (Value, u32)>,
    had_any: bool,
}

struct OpenRegion<'a> {
    trail_length: usize,
    /// Each block, with the offset of its first mention until it is defined.
    blocks: HashMap<&'a str, (Block, Option<usize>)>,
    /// For an isolated region, the forward uses outside it.
    outer_forward: Option<Forward>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    keys: HashMap<&'a str, Key>,
    bindings: Vec<Binding>,
    /// What each definition in the open regions replaced.
    trail: Vec<(Key, Binding)>,
    regions: Vec<OpenRegion<'a>>,
    isolation: u32,
    forward: Forward,
}

impl Scopes<'_> {
    /// Forgets the names of the innermost region. Returns where it first names a block that it lacks, and
    /// its forward uses if it is isolated.
    fn leave_region(&mut self) -> (Option<usize>, Option<Forward>) {
        let region = self.regions.pop().expect("a region is open");
        for (key, old) in self.trail.drain(region.trail_length..).rev() {
            self.bindings[key.0 as usize] = old;
        }
        self.isolation -= u32::from(region.outer_forward.is_some());
        let forward = region.outer_forward.map(|outer| std::mem::replace(&mut self.forward, outer));
        (region.blocks.values().filter_map(|&(_, undefined)| undefined).min(), forward)
    }
}

impl<'a> Parser<'a> {
    /// `%name`, without the `#index` that a use may have.
    #[inline]
    pub(super) fn value_name(&mut self) -> Parsed<Use> {
        let (name, length) =
            self.value_name_at(self.at).ok_or_else(|| self.error("expected a name after '%'"))?;
        self.advance(length);
        Ok(name)
    }

    /// The name after the `%` at `offset`, and how long both are.
    #[inline(always)]
    pub(super) fn value_name_at(&mut self, offset: usize) -> Option<(Use, usize)> {
        let after = &self.text.as_bytes()[offset + 1..];
        let mut number = 0usize;
        let mut digits = 0;
        while let Some(digit @ b'0'..=b'9') = after.get(digits) {
            number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
            digits += 1;
        }
        let is_plain_number = digits == 1 || ((2..10).contains(&digits) && after[0] != b'0');
        // The bound keeps the table in proportion to the text.
        let (key, length) = if is_plain_number && number <= self.text.len() / 16 {
            (Key::numbered(number as u32), digits)
        } else {
            self.named_key(offset)?
        };
        Some((Use { key, index: 0, offset: offset as u32 }, 1 + length))
    }

    fn named_key(&mut self, offset: usize) -> Option<(Key, usize)> {
        let name = Some(self.sigil_name_at(offset)).filter(|name| !name.is_empty())?;
        let unused = Key::named(self.scopes.keys.len());
        Some((*self.scopes.keys.entry(name).or_insert(unused), name.len()))
    }

    #[inline]
    pub fn operand(&mut self) -> Parsed<Use> {
        if self.peek() != b'%' {
            return Err(self.expected("SSA operand"));
        }
        let mut operand = self.value_name()?;
        if self.peek() == b'#' && self.byte(self.at + 1).is_ascii_digit() {
            self.at += 1;
            operand.index = self.integer()?;
        }
        Ok(operand)
    }

    fn name_at(&self, offset: u32) -> &'a str {
        let text = &self.text[offset as usize..];
        let length = text[1..].find(|c: char| !c.is_ascii_alphanumeric() && !"_$.-".contains(c));
        &text[..length.map_or(text.len(), |length| length + 1)]
    }

    #[inline]
    fn binding(&self, key: Key) -> Option<Binding> {
        self.scopes
            .bindings
            .get(key.0 as usize)
            .copied()
            .filter(|binding| binding.isolation == self.scopes.isolation)
    }

    /// The value of an operand that is already defined.
    #[inline]
    pub fn defined_value(&self, operand: Use) -> Option<Value> {
        let binding = self.binding(operand.key).filter(|binding| operand.index < binding.count)?;
        Some(Value::new((binding.first + operand.index) as usize))
    }

    /// The value of an operand, which the text says has type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: Use, ty: Type) -> Parsed<Value> {
        match self.defined_value(operand) {
            Some(value) if self.ir.type_of(value) == ty => Ok(value),
            defined => self.resolve_slowly(operand, ty, defined),
        }
    }

    #[cold]
    fn resolve_slowly(&mut self, operand: Use, ty: Type, defined: Option<Value>) -> Parsed<Value> {
        let (value, prior) = match (defined, self.binding(operand.key)) {
            (Some(value), Some(binding)) => (value, binding.offset),
            (None, Some(_)) => {
                return Err(self.error_at(operand.offset(), "reference to invalid result number"));
            }
            _ => {
                self.scopes.forward.had_any = true;
                let entry = self.scopes.forward.waiting.entry((operand.key, operand.index));
                *entry.or_insert_with(|| (self.ir.placeholder(ty), operand.offset))
            }
        };
        self.learn_type(value, ty);
        if self.ir.type_of(value) == ty {
            return Ok(value);
        }
        let name = self.name_at(operand.offset);
        let here = self.ir.show(ty);
        let before = self.ir.show(self.ir.type_of(value));
        let message =
            format!("use of value '{name}' expects different type than prior uses: '{here}' vs '{before}'");
        Err(two_places(operand.offset, message, prior, "prior use here").into())
    }

    /// Binds a name to `count` consecutive values.
    #[inline]
    pub(super) fn define(&mut self, name: Use, first: Value, count: u32) -> Parsed {
        if let Some(old) = self.binding(name.key) {
            let message = format!("redefinition of SSA value '{}'", self.name_at(name.offset));
            return Err(two_places(name.offset, message, old.offset, "previously defined here").into());
        }
        let scopes = &mut self.scopes;
        let slot = name.key.0 as usize;
        if scopes.bindings.len() <= slot {
            scopes.bindings.resize(slot + 64, Binding::default());
        }
        let binding =
            Binding { first: first.as_u32(), count, isolation: scopes.isolation, offset: name.offset };
        scopes.trail.push((name.key, std::mem::replace(&mut scopes.bindings[slot], binding)));
        if scopes.forward.waiting.is_empty() { Ok(()) } else { self.settle_forward_uses(name, first, count) }
    }

    fn settle_forward_uses(&mut self, name: Use, first: Value, count: u32) -> Parsed {
        for index in 0..count {
            let Some((placeholder, used_at)) = self.scopes.forward.waiting.remove(&(name.key, index)) else {
                continue;
            };
            let value = Value::new(first.index() + index as usize);
            let [defined, used] = [value, placeholder].map(|value| self.ir.type_of(value));
            if defined != used {
                let message = format!(
                    "definition of SSA value '{}#{index}' has type '{}'",
                    self.name_at(name.offset),
                    self.ir.show(defined)
                );
                let note = format!("previously used here with type '{}'", self.ir.show(used));
                return Err(two_places(name.offset, message, used_at, &note).into());
            }
            self.ir.replace(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn open_region(&mut self, is_isolated: bool) {
        let scopes = &mut self.scopes;
        scopes.isolation += u32::from(is_isolated);
        let outer_forward = is_isolated.then(|| std::mem::take(&mut scopes.forward));
        scopes.regions.push(OpenRegion {
            trail_length: scopes.trail.len(),
            blocks: HashMap::default(),
            outer_forward,
        });
    }

    pub(super) fn close_region(&mut self, closed: Region) -> Parsed {
        let (undefined_block, forward) = self.scopes.leave_region();
        if let Some(offset) = undefined_block {
            return Err(self.error_at(offset, "reference to an undefined block"));
        }
        if let Some(forward) = forward {
            if let Some(offset) = forward.waiting.values().map(|&(_, offset)| offset).min() {
                return Err(self.error_at(offset as usize, "use of undeclared SSA value name"));
            }
            if forward.had_any {
                self.ir.apply_replacements(closed);
            }
        }
        Ok(())
    }

    pub(super) fn open_regions(&self) -> usize {
        self.scopes.regions.len()
    }

    /// Leaves the regions that an error has left open, but for the first `kept`.
    pub(super) fn abandon_regions(&mut self, kept: usize) {
        while self.scopes.regions.len() > kept {
            self.scopes.leave_region();
        }
    }

    fn block_entry(&mut self) -> Parsed<&mut (Block, Option<usize>)> {
        if self.peek() != b'^' {
            return Err(self.expected("block name"));
        }
        let offset = self.at;
        let name = self.sigil_name()?;
        let region = self.scopes.regions.last_mut().expect("a region is open");
        Ok(region.blocks.entry(name).or_insert_with(|| (self.ir.new_block(), Some(offset))))
    }

    /// `^name`, as the target of a branch.
    pub fn block_use(&mut self) -> Parsed<Block> {
        Ok(self.block_entry()?.0)
    }

    /// `^name`, as a label.
    pub(super) fn block_definition(&mut self) -> Parsed<Block> {
        let offset = self.at;
        let (block, undefined) = self.block_entry()?;
        match undefined.take() {
            Some(_) => Ok(*block),
            None => {
                Err(self.error_at(offset, format!("redefinition of block '{}'", self.name_at(offset as u32))))
            }
        }
    }
}

fn two_places(offset: u32, message: String, other: u32, note: &str) -> Diagnostic {
    Diagnostic::error(Span::at(offset as usize), message).with_note(Span::at(other as usize), note)
}
