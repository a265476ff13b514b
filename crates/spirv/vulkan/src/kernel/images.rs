//! OpenCL's images and samplers. An image gets the type of its texels from each instruction that uses it.

use spiracle_grammar::{AccessQualifier, ClspvReflectionOp as Clspv, Dim, ImageOperands, Op};
use spiracle_ssa::evaluate::Format;
use spiracle_ssa::{Global, Globals, Module, Operand, Type, Value};
use spiracle_support::HashMap;

use super::PROGRAM_SCOPE;
use super::record::Record;
use crate::descriptors::{bound_at, constant_cast, handle_variable};
use crate::rewrite::{Change, Old, Result};
use crate::term::{SINGLE, Term, WORD};

const EXTENSIONS: u32 = ImageOperands::SignExtend.0 | ImageOperands::ZeroExtend.0;

/// The bits of OpenCL C's `sampler_t`. The addressing mode is between the two.
const NORMALIZED: u32 = 1;
const NEAREST: u32 = 0x10;

#[derive(Clone, Copy)]
pub(super) struct Image {
    pub dim: Dim,
    is_arrayed: bool,
    is_multisampled: bool,
    pub access: AccessQualifier,
}

impl Image {
    pub fn of(globals: &Globals, ty: Type) -> Option<Self> {
        let image = Some(globals.get(ty)).filter(|it| it.op == Op::TypeImage)?;
        let is_set = |at| image.literal(at) == Some(1u32);
        Some(Self {
            dim: image.literal(1)?,
            is_arrayed: is_set(3),
            is_multisampled: is_set(4),
            access: image.literal(7).unwrap_or_default(),
        })
    }

    fn dimensions(self) -> usize {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        }
    }

    fn is_sampled(self) -> bool {
        self.access == AccessQualifier::ReadOnly
    }

    /// Vulkan samples any other only by normalized coordinates.
    fn is_flat(self) -> bool {
        self.dim != Dim::Dim3D && !self.is_arrayed
    }

    fn with_texels(self, globals: &mut Globals, lane: Type) -> Type {
        let usage = if self.is_sampled() { 1 } else { 2 };
        let literals = [self.dim.0, 0, self.is_arrayed.into(), self.is_multisampled.into(), usage, 0]
            .map(Operand::Literal);
        globals.intern_type(Op::TypeImage, &[&[lane.into()], &literals[..]].concat())
    }
}

/// The constant samplers, which the host makes and binds.
pub(super) struct Samplers {
    /// By constant, its bits.
    masks: HashMap<Global, u32>,
    /// By its bits, a constant that names the sampler's variable.
    bound: HashMap<u32, Global>,
}

impl Samplers {
    pub fn declare(module: &mut Module, record: &mut Record) -> Self {
        let mut samplers = Self { masks: HashMap::default(), bound: HashMap::default() };
        let has_layers = module
            .declarations
            .iter()
            .filter_map(|&it| Image::of(&module.globals, Type(it)))
            .any(|image| !image.is_flat());
        for constant in module.declarations.clone() {
            let globals = &mut module.globals;
            let definition = globals.get(constant);
            let (Op::ConstantSampler, Some(ty)) = (definition.op, definition.ty) else { continue };
            let [addressing, is_normalized, is_linear] =
                [0, 1, 2].map(|at| definition.literal::<u32>(at).unwrap_or(0));
            let mask = is_normalized | addressing << 1 | NEAREST << is_linear;
            samplers.masks.insert(constant, mask);
            for mask in [mask, if has_layers { mask | NORMALIZED } else { mask }] {
                let binding = samplers.count();
                samplers.bound.entry(mask).or_insert_with(|| {
                    record.add(globals, Clspv::LiteralSampler, &[], &[PROGRAM_SCOPE, binding, mask], None);
                    let attached = bound_at(globals, PROGRAM_SCOPE, binding);
                    let variable = handle_variable(globals, ty, attached);
                    module.declarations.push(variable);
                    constant_cast(globals, ty, variable)
                });
            }
        }
        samplers
    }

    pub fn count(&self) -> u32 {
        self.bound.len() as u32
    }

    pub fn replace_constants(&self, module: &mut Module) {
        if !self.masks.is_empty() {
            module.replace_globals(|global| self.masks.get(&global).map_or(global, |mask| self.bound[mask]));
        }
    }
}

/// An image as one instruction sees it.
struct View<'c> {
    image: Image,
    handle: Value,
    ty: Type,
    /// A constant of four lanes of its texels.
    texel: Term<'c>,
}

impl<'c> View<'c> {
    /// `texel` is the type that the instruction reads or writes, and `flags` are its image operands.
    fn new(old: &Old<'c>, handle: Value, texel: Option<Type>, flags: ImageOperands) -> Result<Self> {
        let builder = &mut *old.code.borrow_mut();
        let own = builder.type_of(handle);
        let image = Image::of(builder.globals, own).ok_or_else(|| old.malformed())?;
        let is_integer = texel
            .and_then(|ty| builder.globals.shape(ty))
            .is_some_and(|shape| matches!(shape.format, Format::Int(_)));
        let is_signed = Operand::Literal(flags.contains(ImageOperands::SignExtend).into());
        let (format, lane) = match is_integer {
            true => (WORD, builder.globals.intern_type(Op::TypeInt, &[Operand::Literal(32), is_signed])),
            false => (SINGLE, builder.globals.float_type(32)),
        };
        let ty = image.with_texels(builder.globals, lane);
        let four = builder.globals.vector_type(lane, 4);
        let texel = Term { code: old.code, value: builder.globals.null(four).into(), ty: four, format };
        Ok(Self { image, handle: builder.apply(Op::Bitcast, ty, &[handle]), ty, texel })
    }

    /// The words of its size, at a level of detail if it has levels.
    fn size(&self, level: Option<Value>) -> Term<'c> {
        let zero = Term::scalar(self.texel.code, WORD, 0);
        let builder = &mut *self.texel.code.borrow_mut();
        let ty = builder
            .globals
            .vector_type(zero.ty, self.image.dimensions() as u32 + u32::from(self.image.is_arrayed));
        let value =
            match self.image.is_sampled() && self.image.dim != Dim::Buffer && !self.image.is_multisampled {
                true => builder.apply(Op::ImageQuerySizeLod, ty, &[self.handle, level.unwrap_or(zero.value)]),
                false => builder.apply(Op::ImageQuerySize, ty, &[self.handle]),
            };
        Term { value, ty, ..zero }
    }

    /// Reads with `op`, and gives the result the type that the kernel wants.
    fn read(&self, old: &Old<'c>, op: Op, operands: &[Operand]) -> Result<Change> {
        let shape = old.code.shape(old.result_type()?).ok_or_else(|| old.malformed())?;
        let texel = self.texel.with(old.code.emit(op, self.texel.ty, operands)).cast(self.texel.format);
        Ok(if shape.count == 4 { texel } else { Term::join(&texel.lanes()[..shape.count.min(4)]) }
            .convert(shape.format)
            .into())
    }
}

/// The image operands from `at` on, without those that give the sign of texels.
fn image_operands(old: &Old<'_>, at: usize) -> (ImageOperands, Vec<Operand>) {
    let flags: ImageOperands = old.literal(at).unwrap_or_default();
    let kept = flags.0 & !EXTENSIONS;
    let rest = old.operands.iter().skip(at + 1).copied();
    (flags, (kept != 0).then_some(Operand::Literal(kept)).into_iter().chain(rest).collect())
}

pub(super) fn expand(old: &Old<'_>, samplers: &Samplers) -> Result<Change> {
    match old.op {
        Op::SampledImage => Ok(Change::Keep),
        Op::ImageSampleExplicitLod => sample(old, samplers),
        Op::ImageRead => {
            let (flags, rest) = image_operands(old, 2);
            let view = View::new(old, old.value(0)?, old.ty, flags)?;
            let op = if view.image.is_sampled() { Op::ImageFetch } else { Op::ImageRead };
            view.read(old, op, &[&[view.handle.into(), old.operands[1]], &rest[..]].concat())
        }
        Op::ImageWrite => {
            let (flags, rest) = image_operands(old, 3);
            let given = old.term(2)?;
            let view = View::new(old, old.value(0)?, Some(given.ty), flags)?;
            let texel = given.convert(view.texel.format).spread(view.texel);
            let texel = if texel.ty == view.texel.ty {
                texel.value
            } else {
                old.code.apply(Op::Bitcast, view.texel.ty, &[texel.value])
            };
            Ok(old
                .again(old.op, &[&[view.handle.into(), old.operands[1], texel.into()], &rest[..]].concat())
                .into())
        }
        Op::ImageQuerySize | Op::ImageQuerySizeLod => {
            let format = old.code.shape(old.result_type()?).map_or(WORD, |shape| shape.format);
            Ok(View::new(old, old.value(0)?, None, ImageOperands::None)?
                .size(old.value(1).ok())
                .convert_unsigned(format)
                .into())
        }
        Op::ImageQueryLevels | Op::ImageQuerySamples => {
            let view = View::new(old, old.value(0)?, None, ImageOperands::None)?;
            Ok(old.again(old.op, &[view.handle.into()]).into())
        }
        op => Err(format!("a kernel for Vulkan cannot use {op}")),
    }
}

fn sample(old: &Old<'_>, samplers: &Samplers) -> Result<Change> {
    let (image, mut sampler) = {
        let builder = old.code.borrow();
        let both = old.operands[0]
            .as_inst()
            .map(|inst| builder.function.get(inst))
            .filter(|it| it.op == Op::SampledImage);
        both.and_then(|both| both.value(0).zip(both.value(1)))
            .ok_or("on Vulkan, an image must be joined to its sampler where it is read")?
    };
    let (flags, rest) = image_operands(old, 2);
    let view = View::new(old, image, old.ty, flags)?;
    let mask = Operand::from(sampler).as_global().and_then(|constant| samplers.masks.get(&constant).copied());
    let given = old.term(1)?;
    let must_normalize = mask.filter(|mask| mask & NORMALIZED == 0 && !view.image.is_flat());
    let mut coordinates = given;
    if !given.is_float() || must_normalize.is_some() {
        let size = must_normalize.map(|_| view.size(None).convert_unsigned(SINGLE).lanes());
        let mut lanes = given.convert(SINGLE).lanes();
        for (at, lane) in lanes.iter_mut().enumerate().take(view.image.dimensions()) {
            // The middle of a texel stays in it, however the division rounds.
            if !given.is_float() {
                *lane = *lane + 0.5;
            } else if must_normalize.is_some_and(|mask| mask & NEAREST != 0) {
                *lane = lane.floor() + 0.5;
            }
            *lane = size.as_ref().map_or(*lane, |size| *lane / size[at]);
        }
        coordinates = Term::join(&lanes);
    }
    if let Some(mask) = must_normalize {
        sampler = samplers.bound[&(mask | NORMALIZED)].into();
    }
    let both = {
        let builder = &mut *old.code.borrow_mut();
        let ty = builder.globals.intern_type(Op::TypeSampledImage, &[view.ty.into()]);
        builder.apply(Op::SampledImage, ty, &[view.handle, sampler])
    };
    view.read(old, old.op, &[&[both.into(), coordinates.value.into()], &rest[..]].concat())
}
