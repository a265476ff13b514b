//! Affine expressions, and the maps and sets made of them.
//!
//! An expression is simplified as it is built, by the local rules that show in what `mlir-opt` prints.

use crate::{Attr, AttrData, Ir, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    Add,
    Mul,
    /// Never negative, for a positive divisor.
    Mod,
    FloorDiv,
    CeilDiv,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    Constant(i64),
    Dim(u32),
    Symbol(u32),
    Binary(AffineOp, Box<[AffineExpr; 2]>),
}

/// `(dims)[symbols] -> (results)`. An op passes the values of the dimensions, then those of the symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dims: u32,
    pub symbols: u32,
    pub results: Vec<AffineExpr>,
}

/// The points at which each result of `map` is at least zero, or is zero if it is an equality.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet {
    pub map: AffineMap,
    pub is_equality: Vec<bool>,
}

use AffineExpr::{Binary, Constant, Dim, Symbol};
use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineOp {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Add => "+",
            Mul => "*",
            Mod => "mod",
            FloorDiv => "floordiv",
            CeilDiv => "ceildiv",
        }
    }

    fn apply(self, left: i64, right: i64) -> Option<i64> {
        let is_positive = (left < 0) == (right < 0);
        // Rust's division rounds towards zero, and so is off by one on one side of it.
        let quotient = |correction: i64| {
            let is_exact = left.checked_rem(right)? == 0;
            Some(left / right + if is_exact { 0 } else { correction })
        };
        match self {
            Add => left.checked_add(right),
            Mul => left.checked_mul(right),
            Mod => (right > 0).then(|| left.rem_euclid(right)),
            FloorDiv => quotient(if is_positive { 0 } else { -1 }),
            CeilDiv => quotient(if is_positive { 1 } else { 0 }),
        }
    }
}

impl AffineExpr {
    pub fn binary(op: AffineOp, left: Self, right: Self) -> Self {
        let simpler = match (op, &left, &right) {
            (_, &Constant(left), &Constant(right)) => op.apply(left, right).map(Constant),
            (Add | Mul, ..) if left.goes_after(&right) => return Self::binary(op, right, left),
            (Add, ..) => simpler_sum(&left, &right),
            (Mul, ..) => simpler_product(&left, &right),
            (_, _, &Constant(divisor)) if divisor > 0 => simpler_division(op, &left, divisor),
            _ => None,
        };
        simpler.unwrap_or_else(|| Binary(op, Box::new([left, right])))
    }

    #[must_use]
    pub fn times(self, factor: i64) -> Self {
        Self::binary(Mul, self, Constant(factor))
    }

    pub fn as_dim(&self) -> Option<usize> {
        if let Dim(position) = *self { Some(position as usize) } else { None }
    }

    pub fn has_dims(&self) -> bool {
        match self {
            Constant(_) | Symbol(_) => false,
            Dim(_) => true,
            Binary(_, sides) => sides.iter().any(Self::has_dims),
        }
    }

    /// `rest` and `constant`, if this is `rest op constant`.
    pub(crate) fn with_constant(&self, wanted: AffineOp) -> Option<(&Self, i64)> {
        match self {
            Binary(op, sides) if *op == wanted => match &**sides {
                [rest, Constant(constant)] => Some((rest, *constant)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The order of the two sides of a sum or a product: dimensions, then symbols, then constants.
    fn goes_after(&self, other: &Self) -> bool {
        match (self, other) {
            (Constant(_), _) => true,
            (Dim(own), Dim(others)) | (Symbol(own), Symbol(others)) => own > others,
            _ => !self.has_dims() && other.has_dims(),
        }
    }

    /// A number that always divides the value.
    fn known_factor(&self) -> u64 {
        fn common(one: u64, other: u64) -> u64 {
            if other == 0 { one } else { common(other, one % other) }
        }
        match self {
            Constant(value) => value.unsigned_abs(),
            Binary(Mul, sides) => sides[0].known_factor().checked_mul(sides[1].known_factor()).unwrap_or(1),
            Binary(Add | Mod, sides) => common(sides[0].known_factor(), sides[1].known_factor()),
            _ => 1,
        }
    }

    fn is_multiple_of(&self, divisor: i64) -> bool {
        self.known_factor().is_multiple_of(divisor.unsigned_abs())
    }
}

fn simpler_sum(left: &AffineExpr, right: &AffineExpr) -> Option<AffineExpr> {
    let sum = |one: &AffineExpr, other| AffineExpr::binary(Add, one.clone(), other);
    let (left_term, left_factor) = left.with_constant(Mul).unwrap_or((left, 1));
    let (right_term, right_factor) = right.with_constant(Mul).unwrap_or((right, 1));
    match (left.with_constant(Add), right) {
        (_, Constant(0)) => Some(left.clone()),
        (Some((rest, one)), Constant(other)) => Some(sum(rest, Constant(one.checked_add(*other)?))),
        _ if left_term == right_term => Some(left_term.clone().times(left_factor.checked_add(right_factor)?)),
        (Some((rest, constant)), _) => Some(sum(&sum(rest, right.clone()), Constant(constant))),
        _ => {
            // x - (x floordiv n) * n
            let (dividend, divisor) = right_term.with_constant(FloorDiv)?;
            let is_remainder = dividend == left && divisor.checked_neg() == Some(right_factor);
            is_remainder.then(|| AffineExpr::binary(Mod, left.clone(), Constant(divisor)))
        }
    }
}

fn simpler_product(left: &AffineExpr, right: &AffineExpr) -> Option<AffineExpr> {
    match (left.with_constant(Mul), right) {
        (_, Constant(0)) => Some(Constant(0)),
        (_, Constant(1)) => Some(left.clone()),
        (Some((rest, one)), Constant(other)) => Some(rest.clone().times(one.checked_mul(*other)?)),
        (Some((rest, factor)), _) => Some(AffineExpr::binary(Mul, rest.clone(), right.clone()).times(factor)),
        _ => None,
    }
}

fn simpler_division(op: AffineOp, left: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    let divided = |part: &AffineExpr| AffineExpr::binary(op, part.clone(), Constant(divisor));
    if op == Mod && left.is_multiple_of(divisor) {
        return Some(Constant(0));
    } else if divisor == 1 {
        return Some(left.clone());
    }
    let Binary(inner, sides) = left else { return None };
    let [one, other] = &**sides;
    match (op, inner, other) {
        (FloorDiv | CeilDiv, Mul, Constant(factor)) if factor % divisor == 0 => {
            Some(one.clone().times(factor / divisor))
        }
        (FloorDiv, Add, _) if one.is_multiple_of(divisor) || other.is_multiple_of(divisor) => {
            Some(AffineExpr::binary(Add, divided(one), divided(other)))
        }
        (Mod, Add, _) if one.is_multiple_of(divisor) => Some(divided(other)),
        (Mod, Add, _) if other.is_multiple_of(divisor) => Some(divided(one)),
        (Mod, Mod, Constant(first)) if *first > 0 && first % divisor == 0 => Some(divided(one)),
        _ => None,
    }
}

impl AffineMap {
    /// The map from `dims` dimensions to the last `results` of them.
    pub fn minor_identity(dims: usize, results: usize) -> Self {
        let results = (dims.saturating_sub(results)..dims).map(|position| Dim(position as u32)).collect();
        Self { dims: dims as u32, symbols: 0, results }
    }

    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims as usize && self.is_minor_identity()
    }

    pub fn is_minor_identity(&self) -> bool {
        *self == Self::minor_identity(self.dims as usize, self.results.len())
    }

    /// How many values an op passes to it.
    pub fn inputs(&self) -> usize {
        self.dims as usize + self.symbols as usize
    }
}

impl Ir {
    pub fn affine_map_attr(&mut self, map: AffineMap) -> Attr {
        self.make_attr(AttrData::AffineMap(map))
    }

    pub fn as_affine_map(&self, attr: Attr) -> Option<&AffineMap> {
        let AttrData::AffineMap(map) = self.attr_data(attr) else { return None };
        Some(map)
    }

    /// The map that an op has under `name`.
    pub fn affine_map_of(&self, op: Op, name: &str) -> Option<&AffineMap> {
        self.as_affine_map(self.attr(op, name)?)
    }

    pub fn as_affine_set(&self, attr: Attr) -> Option<&AffineSet> {
        let AttrData::AffineSet(set) = self.attr_data(attr) else { return None };
        Some(set)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(expression: &AffineExpr, point: [i64; 4]) -> i64 {
        match expression {
            Constant(constant) => *constant,
            Dim(position) => point[*position as usize],
            Symbol(position) => point[2 + *position as usize],
            Binary(op, sides) => op.apply(value(&sides[0], point), value(&sides[1], point)).unwrap(),
        }
    }

    /// A random expression as it is written, and as it is built.
    fn both(random: &mut fastrand::Rng, depth: u32) -> [AffineExpr; 2] {
        if depth == 0 {
            let leaves = [Constant(random.i64(-8..9)), Dim(random.u32(..2)), Symbol(random.u32(..2))];
            let leaf = random.choice(leaves).unwrap();
            return [leaf.clone(), leaf];
        }
        let op = random.choice([Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv]).unwrap();
        let [left, built_left] = both(random, depth - 1);
        let constant = Constant(random.choice([1, 2, 3, 4, 8]).unwrap());
        let [right, built_right] = match op {
            Add | Mul if random.bool() => {
                let depth = random.u32(..depth);
                both(random, depth)
            }
            _ => [constant.clone(), constant],
        };
        [Binary(op, Box::new([left, right])), AffineExpr::binary(op, built_left, built_right)]
    }

    #[test]
    fn simplifying_keeps_the_value() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let [written, built] = both(&mut random, 4);
            let point = [(); 4].map(|()| random.i64(-9..10));
            assert_eq!(value(&written, point), value(&built, point), "{written:?}");
        }
    }
}
