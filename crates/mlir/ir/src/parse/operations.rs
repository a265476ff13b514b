//! Operations: their result names, the choice of a custom form, and the generic form.

use smallvec::SmallVec;
use spiracle_support::{Diagnostic, limits, suggest};

use super::locations::Owner;
use super::{Parsed, Parser, Tolerance, Use};
use crate::operations::ValueData;
use crate::{
    AttrData, Block, Location, Op, OpDef, OpKind, OpState, SEGMENT_SIZES, Successor, Successors, Syntax, Type,
};

impl Parser<'_> {
    pub(super) fn operation(&mut self, block: Block) -> Parsed {
        let start = self.at;
        // Nearly every op has one result, which needs no list.
        if self.peek() == b'%'
            && let Some((name, length)) = self.value_name_at(start)
            && self.rest()[length..].starts_with(b" = ")
        {
            self.advance(length + 2);
            let op = self.unnamed_operation(block)?;
            let mut results = self.ir.results(op);
            return match (results.len(), results.next()) {
                (1, Some(result)) => self.define(name, result, 1),
                _ => self.name_results(op, &[(name, 1)], start),
            };
        }
        let names = self.result_names()?;
        let op = self.unnamed_operation(block)?;
        self.name_results(op, &names, start)
    }

    /// `%one, %group:2 =`, if the op has results.
    #[inline]
    pub(super) fn result_names(&mut self) -> Parsed<Vec<(Use, u32)>> {
        let mut names = Vec::new();
        if self.peek() == b'%' {
            self.separated(|parser| parser.result_name().map(|name| names.push(name)))?;
            self.expect_in(b'=', "after SSA name")?;
        }
        Ok(names)
    }

    #[inline]
    fn unnamed_operation(&mut self, block: Block) -> Parsed<Op> {
        if self.peek() != b'"' {
            return self.repeated_or_custom_operation(block);
        }
        let op = self.generic_operation()?;
        self.ir.append(block, op);
        Ok(op)
    }

    pub(super) fn name_results(&mut self, op: Op, names: &[(Use, u32)], start: usize) -> Parsed {
        if names.is_empty() {
            return Ok(());
        }
        let defined = self.ir.results(op).len();
        let named = names.iter().map(|name| name.1 as usize).sum::<usize>();
        if defined == 0 {
            return Err(self.error_at(start, "cannot name an operation with no results"));
        } else if defined != named {
            return Err(self.error_at(
                start,
                format!("operation defines {defined} results but was provided {named} to bind"),
            ));
        }
        let mut index = 0;
        for &(name, count) in names {
            self.define(name, self.ir.result_at(op, index), count)?;
            index += count as usize;
        }
        Ok(())
    }

    /// `%name` or `%name:count`.
    #[inline]
    fn result_name(&mut self) -> Parsed<(Use, u32)> {
        if self.peek() != b'%' {
            return Err(self.expected("valid ssa identifier"));
        }
        match (self.value_name()?, if self.eat(b':') { self.integer()? } else { 1 }) {
            (_, 0) => Err(self.error("expected named operation to have at least 1 result")),
            named => Ok(named),
        }
    }

    #[inline]
    fn finish(&mut self, state: &mut OpState) -> Parsed<Op> {
        if state.result_types.len() > limits::MLIR_RESULTS {
            let message = format!("this op has more results than the limit of {}", limits::MLIR_RESULTS);
            return Err(Diagnostic::error(state.location, message).into());
        }
        for &default in &self.ir.context.kinds[state.kind].plan.defaults {
            if state.attributes.iter().all(|entry| entry.0 != default.0) {
                state.attributes.push(default);
            }
        }
        let op = self.ir.create(state);
        let location = self.trailing_location()?;
        self.attach_location(Owner::Op(op), location);
        Ok(op)
    }

    #[inline(never)]
    pub(super) fn custom_operation(&mut self) -> Parsed<Op> {
        let start = self.at;
        let name = self.optional_word().ok_or_else(|| self.expected("operation name in quotes"))?;
        let mut kind = self.ir.op_kind(name);
        if self.ir.kind_def(kind).is_none() && !name.contains('.') {
            kind = self.ir.op_kind(&format!("{}.{name}", self.default_dialect));
        }
        let Some(def) = self.ir.kind_def(kind) else {
            return Err(self.error_at(start, format!("custom op '{name}' is unknown{}", self.hint_for(kind))));
        };
        let mut state = OpState::new(kind, Location::at(start));
        let outer = self.custom_op.replace(kind);
        match def.form.syntax {
            Syntax::Custom(parse, _) => parse(self, &mut state)?,
            Syntax::Upgraded(_, parse_old) if parse_old(self, &mut state)? => {}
            Syntax::Template(_) | Syntax::Upgraded(..) => self.by_template(def.form, &mut state)?,
        }
        self.custom_op = outer;
        self.finish(&mut state)
    }

    fn hint_for(&self, kind: OpKind) -> String {
        let name = self.ir.kind_name(kind);
        match self.ir.dialect_of(name) {
            Some(dialect) => suggest::did_you_mean(name, dialect.rows().map(|def| def.name)),
            None => "; an op of an unknown dialect can be read only in its generic form".to_owned(),
        }
    }

    /// `"name"(operands)[successors] <{properties}> (regions) {attributes} : type`. It is in no block yet.
    pub fn generic_operation(&mut self) -> Parsed<Op> {
        let start = self.at;
        let name = self.string()?;
        let mut state = OpState::new(self.ir.op_kind(&name), Location::at(start));
        let def = self.ir.kind_def(state.kind);
        if def.is_none() {
            self.admit_unregistered(state.kind, start)?;
        }
        let outer = self.custom_op.take();
        let operands = self.list(b"()", Self::operand)?;
        if self.peek() == b'[' {
            state.successors = self
                .list(b"[]", |parser| Ok(Successor { block: parser.block_use()?, argument_count: 0 }))?
                .into();
        }
        if self.eat(b'<') {
            match def {
                Some(_) => self.entries(&mut state.attributes)?,
                None => state.properties = Some(self.attribute()?),
            }
            self.expect_in(b'>', "to close properties")?;
        }
        if self.peek() == b'(' {
            let kind = state.kind;
            state.regions = self.list(b"()", |parser| parser.region(kind, &[]))?.into();
        }
        self.optional_attributes(&mut state)?;
        self.expect_in(b':', "followed by operation type")?;
        let type_start = self.at;
        let ty = self.ty()?;
        let (inputs, results) =
            self.ir.as_function(ty).ok_or_else(|| self.error_at(type_start, "expected function type"))?;
        if inputs.len() != operands.len() {
            let plural = if operands.len() == 1 { "" } else { "s" };
            return Err(self.error_at(
                type_start,
                format!("expected {} operand type{plural} but had {}", operands.len(), inputs.len()),
            ));
        }
        state.result_types = results.into();
        self.resolve_all(&mut state, &operands, &SmallVec::<[Type; 8]>::from_slice(inputs), start)?;
        if self.byte(type_start) == b'!' {
            self.expand_by(size_of::<ValueData>() * state.result_types.len(), type_start)?;
        }
        if let Some(def) = def {
            self.divide_among_successors(def, &mut state).ok_or_else(|| {
                self.error_at(
                    start,
                    format!("'{name}' op requires attribute 'operandSegmentSizes' to match its operands"),
                )
            })?;
        }
        self.custom_op = outer;
        self.finish(&mut state)
    }

    fn admit_unregistered(&self, kind: OpKind, start: usize) -> Parsed {
        let name = self.ir.kind_name(kind);
        let message = match self.ir.dialect_of(name) {
            _ if name.is_empty() => "empty operation name is invalid".to_owned(),
            Some(dialect) if dialect.is_complete => format!(
                "unregistered operation '{name}' found in dialect ('{}') that does not allow unknown operations{}",
                dialect.name,
                self.hint_for(kind)
            ),
            _ if self.tolerance != Tolerance::None => return Ok(()),
            _ => format!(
                "operation being parsed with an unregistered dialect: '{name}' needs --allow-unregistered-dialect"
            ),
        };
        Err(self.error_at(start, message))
    }

    /// The generic form says in attributes how many operands go to each successor.
    fn divide_among_successors(&self, def: &OpDef, state: &mut OpState) -> Option<()> {
        let own = def.form.operands.len();
        let mut take = |name: &str| {
            let at = state.attributes.iter().position(|entry| self.ir.text(entry.0) == name)?;
            let AttrData::DenseArray { elements, .. } = self.ir.attr_data(state.attributes.remove(at).1)
            else {
                return None;
            };
            Some(elements.iter().map(|&count| count as u32).collect::<Vec<_>>())
        };
        let counts = match def.form.successors {
            Successors::None => return Some(()),
            Successors::One => vec![state.operands.len().checked_sub(own)? as u32],
            Successors::Two => take(SEGMENT_SIZES)?.get(own..)?.to_vec(),
            Successors::Cases => {
                [vec![*take(SEGMENT_SIZES)?.get(own)?], take("case_operand_segments")?].concat()
            }
        };
        state
            .successors
            .iter_mut()
            .zip(&counts)
            .for_each(|(successor, &count)| successor.argument_count = count);
        (own + counts.iter().map(|&count| count as usize).sum::<usize>() == state.operands.len())
            .then_some(())
    }

    /// Any number of operands with commas between them.
    #[inline]
    pub fn operands(&mut self) -> Parsed<SmallVec<[Use; 4]>> {
        let mut operands = SmallVec::new();
        if self.peek() == b'%' {
            self.separated(|parser| parser.operand().map(|operand| operands.push(operand)))?;
        }
        Ok(operands)
    }

    /// Adds `operands` to the op. If there is not one type for each, the error points at `offset`.
    #[inline]
    pub fn resolve_all(
        &mut self,
        state: &mut OpState,
        operands: &[Use],
        types: &[Type],
        offset: usize,
    ) -> Parsed {
        if operands.len() != types.len() {
            let counts = format!("got {} operands and {} types", operands.len(), types.len());
            return Err(
                self.op_error(offset, format_args!("number of operands and types do not match: {counts}"))
            );
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            state.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    /// `{attributes} : (inputs) -> results`, for these operands.
    pub fn functional_type(&mut self, state: &mut OpState, operands: &[Use]) -> Parsed {
        self.optional_attributes(state)?;
        self.expect(b':')?;
        let start = self.at;
        let (inputs, results) = self.function_type()?;
        state.result_types.extend(results);
        self.resolve_all(state, operands, &inputs, start)
    }
}
