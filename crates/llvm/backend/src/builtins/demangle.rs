//! Reads as much of an Itanium-mangled name as builtins need: the name, and what LLVM's types no
//! longer say of the parameters.

use spiracle_support::limits;

/// A number, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub kind: Kind,
    pub bits: u32,
    pub lanes: Option<u32>,
}

/// Selects among the forms of an instruction, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Passed {
    #[default]
    Value,
    Pointer,
    /// As a pointer to an `_Atomic` type.
    Atomic,
    Reference,
}

/// The type of a parameter, or of what it points to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Parameter<'a> {
    pub number: Option<Number>,
    /// The name of a type such as `ocl_sampler` or `void`, or `...`.
    pub name: Option<&'a str>,
    pub passed: Passed,
    is_atomic: bool,
}

#[derive(Default)]
pub(super) struct Mangled<'a> {
    pub name: &'a str,
    /// Those up to the first that cannot be read. A plain name has none.
    pub parameters: Vec<Parameter<'a>>,
    /// Only a template spells its result.
    pub result: Option<Parameter<'a>>,
    /// Whether it is an overloaded function, not a template, and all its parameters were read.
    pub is_overload: bool,
}

pub(super) fn demangle(symbol: &str) -> Mangled<'_> {
    let plain = read(symbol, false);
    if plain.is_overload || !symbol.contains('S') {
        return plain;
    }
    Some(read(symbol, true)).filter(|it| it.is_overload).unwrap_or(plain)
}

fn read(symbol: &str, counts_private: bool) -> Mangled<'_> {
    let Some((name, mut reader)) = start(symbol) else {
        return Mangled { name: symbol, ..Mangled::default() };
    };
    reader.counts_private = counts_private;
    let is_template = reader.eat("I");
    let mut result = None;
    if is_template {
        reader.substitutions.push(Parameter::default());
        reader.arguments = reader.template_arguments(0).unwrap_or_default();
        result = reader.ty(0);
    }
    let mut parameters = Vec::new();
    let mut is_whole = reader.rest == "v";
    while !is_whole && let Some(parameter) = reader.ty(0) {
        parameters.push(parameter);
        is_whole = reader.rest.is_empty();
    }
    Mangled { name, parameters, result, is_overload: is_whole && !is_template }
}

/// The name of a function without its mangling, unless it is in a namespace.
pub(crate) fn name(symbol: &str) -> &str {
    start(symbol).map_or(symbol, |(name, _)| name)
}

/// The name in a mangled symbol, and a reader of the rest.
fn start(symbol: &str) -> Option<(&str, Reader<'_>)> {
    let mut reader = Reader {
        rest: symbol.strip_prefix("_Z")?,
        substitutions: Vec::new(),
        arguments: Vec::new(),
        counts_private: false,
    };
    reader.eat("L");
    Some((reader.name()?, reader))
}

const NUMBERS: [(&str, Kind, u32); 16] = [
    ("f", Kind::Float, 32),
    ("d", Kind::Float, 64),
    ("Dh", Kind::Float, 16),
    ("DF16_", Kind::Float, 16),
    ("DF16b", Kind::Float, 16),
    ("c", Kind::Signed, 8),
    ("a", Kind::Signed, 8),
    ("s", Kind::Signed, 16),
    ("i", Kind::Signed, 32),
    ("l", Kind::Signed, 64),
    ("x", Kind::Signed, 64),
    ("h", Kind::Unsigned, 8),
    ("t", Kind::Unsigned, 16),
    ("j", Kind::Unsigned, 32),
    ("m", Kind::Unsigned, 64),
    ("y", Kind::Unsigned, 64),
];

impl Parameter<'_> {
    /// A pointer or a reference to this.
    fn behind(self, passed: Passed) -> Self {
        match self.passed {
            Passed::Value if self.is_atomic && passed == Passed::Pointer => {
                Self { passed: Passed::Atomic, ..self }
            }
            Passed::Value => Self { passed, ..self },
            _ => Self { passed, ..Self::default() },
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
    /// The types so far that `S_`, `S0_` and so on can repeat.
    substitutions: Vec<Parameter<'a>>,
    /// The template's arguments, which `T_`, `T0_` and so on stand for.
    arguments: Vec<Parameter<'a>>,
    /// For OpenCL, clang counts the private address space as a substitution, though it spells nothing.
    counts_private: bool,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self, radix: u32) -> Option<usize> {
        let (digits, rest) =
            self.rest.split_at(self.rest.find(|c: char| !c.is_digit(radix)).unwrap_or(self.rest.len()));
        self.rest = rest;
        usize::from_str_radix(digits, radix).ok()
    }

    fn name(&mut self) -> Option<&'a str> {
        let length = self.digits(10)?;
        let (name, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(name)
    }

    /// `_` is the first, `0_` the second.
    fn reference(&mut self) -> Option<usize> {
        let index = self.digits(36).map_or(0, |number| number.saturating_add(1));
        self.eat("_").then_some(index)
    }

    fn template_arguments(&mut self, depth: usize) -> Option<Vec<Parameter<'a>>> {
        let mut arguments = Vec::new();
        while !self.eat("E") {
            let is_literal = self.eat("L");
            arguments.push(self.ty(depth + 1)?);
            if is_literal {
                self.rest = self.rest.split_once('E')?.1;
            }
        }
        Some(arguments)
    }

    fn ty(&mut self, depth: usize) -> Option<Parameter<'a>> {
        if depth > limits::NESTING {
            return None;
        } else if let Some(&(_, kind, bits)) = NUMBERS.iter().find(|row| self.eat(row.0)) {
            return Some(Parameter {
                number: Some(Number { kind, bits, lanes: None }),
                ..Parameter::default()
            });
        } else if let Some(&(_, name)) =
            [("v", "void"), ("b", "bool"), ("z", "...")].iter().find(|row| self.eat(row.0))
        {
            return Some(Parameter { name: Some(name), ..Parameter::default() });
        } else if self.eat("S") {
            let index = self.reference()?;
            return self.substitutions.get(index).copied();
        }
        let ty = if self.eat("P") {
            let is_private = self.counts_private && !self.rest.starts_with(['U', 'r', 'V', 'K']);
            let pointee = self.ty(depth + 1)?;
            self.substitutions.extend(is_private.then_some(pointee));
            pointee.behind(Passed::Pointer)
        } else if self.eat("R") {
            self.ty(depth + 1)?.behind(Passed::Reference)
        } else if self.eat("Dv") {
            let lanes = self.digits(10)?.try_into().ok();
            let lane = self.eat("_").then(|| self.ty(depth + 1))??;
            Parameter { number: lane.number.map(|number| Number { lanes, ..number }), ..lane }
        } else if self.eat("T") {
            let index = self.reference()?;
            *self.arguments.get(index)?
        } else if self.eat("U7_Atomic") {
            Parameter { is_atomic: true, ..self.ty(depth + 1)? }
        } else if self.qualifiers() {
            self.ty(depth + 1)?
        } else if self.eat("u6__bf16") {
            Parameter {
                number: Some(Number { kind: Kind::Float, bits: 16, lanes: None }),
                ..Parameter::default()
            }
        } else if self.eat("N") {
            self.nested_name(depth)?
        } else {
            self.eat("u");
            Parameter { name: Some(self.name()?), ..Parameter::default() }
        };
        self.substitutions.push(ty);
        Some(ty)
    }

    /// An address space, `restrict`, `volatile` and `const`, which together make one substitution.
    fn qualifiers(&mut self) -> bool {
        let before = self.rest.len();
        if self.eat("U") {
            self.name();
        }
        ["r", "V", "K"].iter().for_each(|qualifier| _ = self.eat(qualifier));
        self.rest.len() < before
    }

    /// A name such as `__spv::Scope::Flag`. Each proper prefix of it is a substitution.
    fn nested_name(&mut self, depth: usize) -> Option<Parameter<'a>> {
        if self.eat("S") {
            self.reference()?;
        }
        loop {
            if self.eat("I") { self.template_arguments(depth).map(drop) } else { self.name().map(drop) }?;
            if self.eat("E") {
                return Some(Parameter::default());
            }
            self.substitutions.push(Parameter::default());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(symbol: &str) -> String {
        let Mangled { name, parameters, .. } = demangle(symbol);
        let parameter = |it: &Parameter| {
            let number = it.number.map(|n| format!("{:?}{}x{}", n.kind, n.bits, n.lanes.unwrap_or(1)));
            format!(
                "{}{}",
                number.as_deref().or(it.name).unwrap_or("?"),
                if it.passed == Passed::Value { "" } else { "*" }
            )
        };
        format!("{name}({})", parameters.iter().map(parameter).collect::<Vec<_>>().join(", "))
    }

    #[test]
    fn substitutions_qualifiers_and_templates_are_followed() {
        assert_eq!(summary("printf"), "printf()");
        assert_eq!(summary("_Z5clampDv4_jS_S_"), "clamp(Unsigned32x4, Unsigned32x4, Unsigned32x4)");
        assert_eq!(summary("_Z1fPU3AS4VU7_AtomicmS1_"), "f(Unsigned64x1*, Unsigned64x1*)");
        assert_eq!(summary("_Z1fPU3AS3Dv2_DhPU3AS1KS_9ocl_event"), "f(Float16x2*, Float16x2*, ocl_event)");
        assert_eq!(summary("_Z1fIDv2_isET_T0_PS0_"), "f(Signed16x1, Signed32x2*)");
        assert_eq!(summary("_Z1fN5__spv5Scope4FlagEDv2_cS2_"), "f(?, Signed8x2, Signed8x2)");
        assert_eq!(summary("_Z1fPi5orderS1_"), "f(Signed32x1*, order, order)");
        assert_eq!(summary("_Z99f"), "_Z99f()");
    }
}
