//! Chooses the type of each variable: its own if every access meets whole parts of that, and else an array.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use spiracle_grammar::{Op, StorageClass};
use spiracle_ssa::{Attached, Function, Global, Globals, Instruction, Operand, Type, Value};
use spiracle_support::limits;

use super::constants::{Constants, is_constant};
use super::layout::{Layout, Layouts, Parts};
use super::offsets::Grid;
use super::pointers::is_descriptor_array;
use crate::descriptors::distinct;
use crate::rewrite::Result;

/// The most elements of an array whose constant is sure to fit in one instruction.
const LONGEST_ROW: u64 = 65_532;

/// One load, store or atomic that may reach a variable.
#[derive(Clone)]
pub(super) struct Use {
    pub layout: Arc<Layout>,
    pub grid: Grid,
    pub is_atomic: bool,
}

/// A variable as it will be.
#[derive(Clone)]
pub(super) struct Object {
    pub variable: Value,
    pub class: StorageClass,
    /// Of one descriptor, if it is an array of them.
    pub layout: Arc<Layout>,
    pub is_descriptor_array: bool,
}

/// Whether each scalar of an access is one of `whole`, wherever on the grid it is.
fn fits(whole: &Layout, grid: Grid, wanted: &Layout, is_atomic: bool) -> bool {
    let grid = grid.below(whole.size);
    if grid == Grid::exactly(0) && (whole.ty == wanted.ty || whole.is_leaf() && wanted.is_leaf()) {
        return whole.ty == wanted.ty || whole.size == wanted.size && !is_atomic;
    }
    let inner = match &whole.parts {
        _ if grid.step == 0 => {
            let part =
                u64::try_from(grid.rest).ok().and_then(|offset| whole.part_around(offset, wanted.extent));
            part.map(|(_, start, part)| (part, grid.plus(-(start as i64))))
        }
        Parts::Elements { element, stride, is_vector, .. } => {
            let is_whole = grid.stays_within(*stride, wanted.extent) && !(*is_vector && whole.has_padding);
            is_whole.then(|| (element, grid.modulo(*stride)))
        }
        Parts::Members(members) if members.len() == 1 => Some((&members[0].1, grid)),
        _ => None,
    };
    match inner {
        Some((part, grid)) => fits(part, grid, wanted, is_atomic),
        None if wanted.is_leaf() || wanted.leaves > limits::ACCESSED_SCALARS => false,
        None => {
            wanted.each_part().all(|(offset, part)| fits(whole, grid.plus(offset as i64), part, is_atomic))
        }
    }
}

pub(super) struct Maker<'a, 'v> {
    pub globals: &'a mut Globals,
    pub function: &'a mut Function,
    pub layouts: &'a mut Layouts,
    pub constants: &'a mut Constants<'v>,
    /// Whether other modules can call the function, which must then keep to the variables that it shares.
    pub is_exported: bool,
}

impl Maker<'_, '_> {
    pub fn object(&mut self, old: Value, uses: &[Use]) -> Result<Object> {
        let definition = match old {
            Value::Global(global) => self.globals.get(global),
            Value::Local(inst) => self.function.get(inst),
        };
        let Instruction { op, ty: Some(ty), attached, .. } = definition else {
            return Err("a variable has no type".to_owned());
        };
        let initializer = definition.global(1).filter(|_| op == Op::Variable);
        let class = self.globals.storage_class(ty).unwrap_or(StorageClass::UniformConstant);
        let pointee = self.globals.pointee(ty).unwrap_or(ty);
        let is_descriptor_array = is_descriptor_array(self.globals, ty);
        let one = if is_descriptor_array { self.globals.without_arrays(pointee) } else { pointee };
        let own =
            Object { variable: old, class, layout: self.layouts.of(self.globals, one), is_descriptor_array };

        let is_table = matches!(old, Value::Global(global) if is_constant(self.globals, global))
            && initializer.is_some();
        let is_free =
            matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup);
        if op != Op::Variable || !(is_free || is_table) {
            return Ok(own);
        }
        let is_shared = self.is_exported && !is_table && class != StorageClass::Function;
        if is_shared && own.layout.has_wide_vector {
            return Err(
                "a variable that exported functions share cannot hold a vector of more than four lanes"
                    .to_owned(),
            );
        }
        let layout = if is_shared { Arc::clone(&own.layout) } else { self.choose_layout(&own.layout, uses)? };
        let has_data =
            initializer.is_some_and(|it| !matches!(self.globals.get(it).op, Op::ConstantNull | Op::Undef));
        let layout = if has_data && layout.ty != own.layout.ty { self.in_rows(layout) } else { layout };
        let held = self.constants.carriers.of_type(self.globals, layout.ty);
        let is_cleared = class == StorageClass::Workgroup && initializer.is_some();
        if is_free && held == pointee && matches!(old, Value::Global(_)) && !is_cleared {
            return Ok(own);
        }
        let initializer = match initializer {
            Some(constant) if is_cleared => self.cleared(constant, held)?,
            _ => initializer.map(|constant| self.initializer(constant, &layout, held)).transpose()?,
        };
        let class = if is_table { StorageClass::Private } else { class };
        let operands: Vec<Operand> =
            [Operand::literal(class)].into_iter().chain(initializer.map(Operand::from)).collect();
        let decorations = match (old, is_shared) {
            (Value::Global(old), true) => distinct(self.globals, old.index() as u32),
            _ => Default::default(),
        };
        let attached = Attached { decorations, ..attached };
        let new = Instruction {
            op,
            ty: Some(self.globals.pointer_type(class, held)),
            operands: &operands,
            attached,
        };
        let variable = match class {
            StorageClass::Function => self.function.add(new).into(),
            // Functions that read a table alike share it.
            _ if is_table || is_shared => self.globals.intern(new).into(),
            _ => self.globals.add(new).into(),
        };
        Ok(Object { variable, class, layout, is_descriptor_array })
    }

    fn choose_layout(&mut self, own: &Arc<Layout>, uses: &[Use]) -> Result<Arc<Layout>> {
        let suits = |layout: &Layout| {
            !layout.has_wide_vector && uses.iter().all(|it| fits(layout, it.grid, &it.layout, it.is_atomic))
        };
        if suits(own) {
            return Ok(Arc::clone(own));
        }
        let atomic = uses.iter().find(|it| it.is_atomic);
        let first = atomic.or(uses.first()).map_or(own, |it| &it.layout);
        let is_number = |globals: &Globals, layout: &Layout| {
            globals.shape(layout.ty).is_some_and(|shape| shape.format.width() > 1) && !layout.has_padding
        };
        for element in [first, first.first_leaf()] {
            if is_number(self.globals, element) {
                let array = self.array_over(own, element)?;
                if suits(&array) || atomic.is_some() {
                    return Ok(array);
                }
            }
        }
        let word = self.globals.int_type(32);
        let word = self.layouts.of(self.globals, word);
        self.array_over(own, &word)
    }

    /// An array of `element` that has at least the bytes of `own`.
    fn array_over(&mut self, own: &Layout, element: &Layout) -> Result<Arc<Layout>> {
        let length = match (&own.parts, self.globals.get(own.ty).global(1)) {
            (Parts::Elements { length: None, stride, .. }, Some(count)) => {
                let steps = [(Op::IMul, *stride), (Op::IAdd, element.size - 1), (Op::UDiv, element.size)];
                steps.into_iter().fold(count, |sum, (op, by)| {
                    let by = self.globals.word_constant(by as u32);
                    specialized(self.globals, op, sum, by)
                })
            }
            _ => {
                let count = i32::try_from(own.size).map_err(|_| "a variable has 2 GiB or more".to_owned())?;
                self.globals.word_constant((count as u32).div_ceil(element.size as u32).max(1))
            }
        };
        let ty = self.globals.intern_type(Op::TypeArray, &[element.ty.into(), length.into()]);
        Ok(self.layouts.of(self.globals, ty))
    }

    /// An array that is too long for one constant becomes an array of equal rows.
    fn in_rows(&mut self, array: Arc<Layout>) -> Arc<Layout> {
        match array.parts {
            Parts::Elements { ref element, length: Some(length), .. } if length > LONGEST_ROW => {
                let rows = length.div_ceil(LONGEST_ROW);
                let row = self.globals.array_type(element.ty, Some(length.div_ceil(rows) as u32), None);
                let whole = self.globals.array_type(row, Some(rows as u32), None);
                self.layouts.of(self.globals, whole)
            }
            _ => array,
        }
    }

    /// The initializer of a work-group's variable, which can only be null.
    fn cleared(&mut self, constant: Global, ty: Type) -> Result<Option<Global>> {
        let mut pending = vec![constant];
        while let Some(part) = pending.pop() {
            let definition = self.globals.get(part);
            match definition.op {
                Op::Undef if part == constant => return Ok(None),
                Op::Undef | Op::ConstantNull => {}
                Op::ConstantComposite => {
                    pending.extend(definition.operands.iter().filter_map(|it| it.as_global()))
                }
                _ if self.globals.constant_bits(part) == Some(0) => {}
                _ => return Err("on Vulkan, a work-group's variable can only start as zero".to_owned()),
            }
        }
        Ok(Some(self.globals.null(ty)))
    }

    fn initializer(&mut self, constant: Global, layout: &Arc<Layout>, ty: Type) -> Result<Global> {
        let definition = self.globals.get(constant);
        if definition.ty == Some(layout.ty) {
            return self.constants.constant(self.globals, self.layouts, constant);
        }
        if matches!(definition.op, Op::ConstantNull | Op::Undef) {
            return Ok(self.globals.null(ty));
        }
        let mut bytes = vec![0; layout.size as usize];
        self.constants.variables.write(self.globals, self.layouts, constant, &mut bytes)?;
        let size = layout.first_leaf().size as usize;
        let bits_of = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        constant_from(self.globals, layout, &mut bytes.chunks(size).map(bits_of))
            .ok_or_else(|| "a variable cannot start as this constant".to_owned())
    }
}

/// A number, a vector or an array of them, with these bits in its scalars.
fn constant_from(
    globals: &mut Globals,
    layout: &Layout,
    scalars: &mut impl Iterator<Item = u64>,
) -> Option<Global> {
    if layout.is_leaf() || layout.is_vector() {
        return globals.constant_of(layout.ty, scalars);
    }
    let parts = layout.each_part().map(|(_, part)| constant_from(globals, part, scalars).map(Operand::from));
    let parts: Vec<Operand> = parts.collect::<Option<_>>()?;
    Some(globals.intern(Instruction::new(Op::ConstantComposite, Some(layout.ty), &parts)))
}

/// An operation on words that is done when the module is specialized.
pub(crate) fn specialized(globals: &mut Globals, op: Op, left: Global, right: Global) -> Global {
    let word = globals.int_type(32);
    globals.intern(Instruction::new(
        Op::SpecConstantOp,
        Some(word),
        &[Operand::literal(op), left.into(), right.into()],
    ))
}
