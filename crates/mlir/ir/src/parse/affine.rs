//! Affine maps and sets, subscripts that are affine in values, and strided layouts.

use super::{Parsed, Parser, Use};
use crate::{AffineExpr, AffineMap, AffineOp, AffineSet, Attr, AttrData, DYNAMIC, Strided};

/// What the leaves of an expression stand for.
enum Inputs<'a> {
    /// Names, as in `(d0)[s0]`.
    Declared { dims: Vec<&'a str>, symbols: Vec<&'a str> },
    /// Values, which are numbered as they are met.
    Values { dims: Vec<Use>, symbols: Vec<Use> },
}

impl<'a> Parser<'a> {
    /// What follows `affine_map`.
    pub(super) fn affine_map(&mut self) -> Parsed<Attr> {
        self.expect_in(b'<', "in affine map")?;
        let map = self.bare_affine_map()?;
        self.expect_in(b'>', "in affine map").map(|()| map)
    }

    /// `(dims)[symbols] -> (results)`.
    pub fn bare_affine_map(&mut self) -> Parsed<Attr> {
        let (mut inputs, mut map) = self.affine_inputs()?;
        self.expect_arrow()?;
        map.results = self.list(b"()", |parser| parser.affine_sum(&mut inputs))?;
        Ok(self.ir.affine_map_attr(map))
    }

    /// What follows `affine_set`.
    pub(super) fn affine_set(&mut self) -> Parsed<Attr> {
        self.expect_in(b'<', "in integer set")?;
        let (mut inputs, mut map) = self.affine_inputs()?;
        self.expect(b':')?;
        let mut constraints = self.list(b"()", |parser| parser.affine_constraint(&mut inputs))?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Constant(0), true));
        }
        self.expect_in(b'>', "in integer set")?;
        let is_equality;
        (map.results, is_equality) = constraints.into_iter().unzip();
        Ok(self.ir.make_attr(AttrData::AffineSet(AffineSet { map, is_equality })))
    }

    /// `[%i + 1, symbol(%n)]` in any brackets: its map, and the values of the dimensions and then the symbols.
    pub fn affine_subscripts(&mut self, brackets: &[u8; 2]) -> Parsed<(AffineMap, Vec<Use>)> {
        self.affine_groups(brackets, "").map(|(map, values, _)| (map, values))
    }

    /// Like [`Self::affine_subscripts`], where `keyword(a, b)` groups results. Also returns each group's length.
    pub fn affine_groups(
        &mut self,
        brackets: &[u8; 2],
        keyword: &str,
    ) -> Parsed<(AffineMap, Vec<Use>, Vec<usize>)> {
        let mut inputs = Inputs::Values { dims: Vec::new(), symbols: Vec::new() };
        let groups = self.list(brackets, |parser| {
            if !keyword.is_empty() && parser.eat_word(keyword) {
                parser.list(b"()", |parser| parser.affine_sum(&mut inputs))
            } else {
                Ok(vec![parser.affine_sum(&mut inputs)?])
            }
        })?;
        let Inputs::Values { dims, symbols } = inputs else { unreachable!("they were made so above") };
        let map =
            AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results: groups.concat() };
        Ok((map, [dims, symbols].concat(), groups.iter().map(Vec::len).collect()))
    }

    /// `(dims)[symbols]`, and a map with those inputs.
    fn affine_inputs(&mut self) -> Parsed<(Inputs<'a>, AffineMap)> {
        let mut seen = spiracle_support::HashSet::default();
        let mut name = |parser: &mut Self| {
            let start = parser.at;
            let name = parser.optional_word().ok_or_else(|| parser.expected("bare identifier"))?;
            if !seen.insert(name) {
                return Err(parser.error_at(start, format!("redefinition of identifier '{name}'")));
            }
            Ok(name)
        };
        let dims = self.list(b"()", &mut name)?;
        let symbols = if self.peek() == b'[' { self.list(b"[]", &mut name)? } else { Vec::new() };
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results: Vec::new() };
        Ok((Inputs::Declared { dims, symbols }, map))
    }

    /// An expression that is compared with zero, and whether it must equal zero.
    fn affine_constraint(&mut self, inputs: &mut Inputs<'a>) -> Parsed<(AffineExpr, bool)> {
        let left = self.affine_sum(inputs)?;
        let relation = self.peek();
        if !matches!(self.rest(), [b'>' | b'<' | b'=', b'=', ..]) {
            return Err(
                self.error("expected '== affine-expr' or '>= affine-expr' at end of affine constraint")
            );
        }
        self.advance(2);
        let right = self.affine_sum(inputs)?;
        let (more, less) = if relation == b'<' { (right, left) } else { (left, right) };
        Ok((AffineExpr::binary(AffineOp::Add, more, less.times(-1)), relation == b'='))
    }

    /// Each term deepens the tree, and so counts as a level of nesting.
    fn affine_sum(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        let depth = self.depth;
        let mut sum = self.affine_product(inputs)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            self.advance(1);
            self.deepen()?;
            let term = self.affine_product(inputs)?;
            sum = AffineExpr::binary(AffineOp::Add, sum, if sign == b'-' { term.times(-1) } else { term });
        }
        self.depth = depth;
        Ok(sum)
    }

    fn affine_product(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        let mut product = self.affine_operand(inputs)?;
        loop {
            let start = self.at;
            let named = [AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv];
            let named = named.into_iter().find(|op| self.eat_word(op.spelling()));
            let Some(op) = named.or_else(|| self.eat(b'*').then_some(AffineOp::Mul)) else {
                return Ok(product);
            };
            self.deepen()?;
            let right = self.affine_operand(inputs)?;
            if right.has_dims() && (op != AffineOp::Mul || product.has_dims()) {
                let rule = match op {
                    AffineOp::Mul => "at least one of the multiply operands".to_owned(),
                    _ => format!("right operand of {}", op.spelling()),
                };
                let message =
                    format!("non-affine expression: {rule} has to be either a constant or symbolic");
                return Err(self.error_at(start, message));
            }
            product = AffineExpr::binary(op, product, right);
        }
    }

    fn deepen(&mut self) -> Parsed {
        self.depth += 1;
        self.reach_depth(self.depth)
    }

    fn affine_operand(&mut self, inputs: &mut Inputs<'a>) -> Parsed<AffineExpr> {
        if self.eat(b'-') {
            return self.nested(|parser| parser.affine_operand(inputs)).map(|negated| negated.times(-1));
        } else if self.eat(b'(') {
            let inner = self.nested(|parser| parser.affine_sum(inputs))?;
            return self.expect(b')').map(|()| inner);
        } else if self.peek().is_ascii_digit() {
            return self.integer().map(AffineExpr::Constant);
        }
        match inputs {
            Inputs::Declared { dims, symbols } => {
                let start = self.at;
                let name = self.optional_word().ok_or_else(|| self.error("expected affine expression"))?;
                let among = |names: &[&str]| names.iter().position(|&one| one == name).map(|at| at as u32);
                let leaf = among(dims).map(AffineExpr::Dim).or(among(symbols).map(AffineExpr::Symbol));
                leaf.ok_or_else(|| self.error_at(start, "use of undeclared identifier"))
            }
            Inputs::Values { dims, symbols } => {
                let is_symbol = self.eat_word("symbol") && self.eat(b'(');
                let value = self.operand()?;
                if is_symbol {
                    self.expect_in(b')', "at end of symbol")?;
                }
                let among = |uses: &[Use]| uses.iter().position(|one| one.is_of(value)).map(|at| at as u32);
                let known = among(dims).map(AffineExpr::Dim).or(among(symbols).map(AffineExpr::Symbol));
                Ok(match known {
                    Some(leaf) => leaf,
                    None if is_symbol => {
                        symbols.push(value);
                        AffineExpr::Symbol(symbols.len() as u32 - 1)
                    }
                    None => {
                        dims.push(value);
                        AffineExpr::Dim(dims.len() as u32 - 1)
                    }
                })
            }
        }
    }

    /// What follows `strided`.
    pub(super) fn strided(&mut self) -> Parsed<Attr> {
        let number = |parser: &mut Self| if parser.eat(b'?') { Ok(DYNAMIC) } else { parser.integer() };
        self.expect_in(b'<', "after 'strided'")?;
        let strides = self.list(b"[]", number)?;
        let mut offset = 0;
        if self.eat(b',') {
            self.expect_word("offset")?;
            self.expect_in(b':', "after 'offset'")?;
            offset = number(self)?;
        }
        self.expect(b'>')?;
        Ok(self.ir.make_attr(AttrData::Strided(Strided { offset, strides })))
    }
}
