//! The names that ids have in text.
//!
//! A friendly name comes from an `OpName`, from a built-in, or from what a type or constant is. The
//! first claim wins, in the module's order, and a name that is taken gets a numbered suffix.

use spiracle_binary::{Id, Instruction, Module, decode_string};
use spiracle_grammar::{AccessQualifier, BuiltIn, Decoration, FPEncoding, Op, StorageClass};
use spiracle_support::{HashMap, limits};

use crate::float::FloatFormat;
use crate::number::{NumberType, append_prefix, print_integer, print_word};

/// A name for each id of one module. Ids with no other name go by their number in the file.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Every name, end to end.
    text: Vec<u8>,
    by_id: Vec<Run>,
    /// The names of ids beyond the last that is defined.
    undefined: HashMap<Id, Run>,
}

/// Where a name is in [`Names::text`]. It is empty for an id that goes by its number.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    start: u32,
    length: u32,
}

impl Names {
    /// The names of `--raw-id`.
    pub fn numeric(module: &Module) -> Self {
        Self { by_id: vec![Run::default(); module.id_count()], ..Self::default() }
    }

    /// The names that `spirv-dis` chooses, such as `main` and `_ptr_Input_v4float`.
    pub fn friendly(module: &Module) -> Self {
        let mut namer =
            Namer { module, names: Self::numeric(module), taken: HashMap::default(), numbers_clash: false };
        module.instructions().for_each(|instruction| namer.visit(instruction));
        namer.names
    }

    /// An id's name, without the `%`.
    pub fn get(&self, module: &Module, id: Id) -> String {
        let mut name = Vec::new();
        self.print(module, id, &mut name);
        String::from_utf8_lossy(&name).into_owned()
    }

    #[inline(always)]
    pub(crate) fn print(&self, module: &Module, id: Id, out: &mut Vec<u8>) {
        let Run { start, length } = self.run(id);
        if length == 0 {
            return print_word(module.original_id(id), out);
        }
        let (rest, length) = (&self.text[start as usize..], length as usize);
        match rest.first_chunk::<32>() {
            Some(chunk) if length <= chunk.len() => append_prefix(chunk, length, out),
            _ => out.extend_from_slice(&rest[..length]),
        }
    }

    #[inline]
    pub(crate) fn length(&self, module: &Module, id: Id) -> usize {
        match self.run(id).length {
            0 => module.original_id(id).checked_ilog10().unwrap_or(0) as usize + 1,
            length => length as usize,
        }
    }

    #[inline(always)]
    fn run(&self, id: Id) -> Run {
        match self.by_id.get(id.index()) {
            Some(&run) => run,
            None => self.undefined_run(id),
        }
    }

    #[cold]
    fn undefined_run(&self, id: Id) -> Run {
        self.undefined.get(&id).copied().unwrap_or_default()
    }

    pub(crate) fn set(&mut self, id: Id, name: &[u8]) {
        let run = Run { start: self.text.len() as u32, length: name.len() as u32 };
        self.text.extend_from_slice(name);
        match self.by_id.get_mut(id.index()) {
            Some(slot) => *slot = run,
            None => drop(self.undefined.insert(id, run)),
        }
    }
}

struct Namer<'m> {
    module: &'m Module,
    names: Names,
    /// Each name in use, with the first suffix that may still be free.
    taken: HashMap<Vec<u8>, u32>,
    /// Whether a name of only digits has been seen. Until then no id's own number can be taken, so
    /// those need no entry in `taken`.
    numbers_clash: bool,
}

impl Namer<'_> {
    #[inline]
    fn visit(&mut self, instruction: Instruction<'_>) {
        match (instruction.op(), instruction.result()) {
            (Op::Name, _) => self.claim_target(instruction, decode_string(instruction.inputs_from(1))),
            (Op::Decorate, _) if instruction.input::<Decoration>(1) == Decoration::BuiltIn => {
                if let Some(name) = built_in_name(instruction.input(2)) {
                    self.claim_target(instruction, name.into_bytes());
                }
            }
            (_, Some(id)) => {
                if let Some(name) = self.describe(instruction) {
                    self.claim(id, name.into_bytes());
                } else if self.numbers_clash {
                    self.claim_number(id);
                }
            }
            _ => {}
        }
    }

    /// Names the first operand, unless its definition came earlier and settled the matter.
    fn claim_target(&mut self, instruction: Instruction<'_>, name: Vec<u8>) {
        let target = instruction.input(0);
        if self.module.definition(target).is_some_and(|definition| definition.index() < instruction.index()) {
            return;
        }
        if !self.numbers_clash && !name.is_empty() && name.iter().all(u8::is_ascii_digit) {
            self.numbers_clash = true;
            let earlier = self.module.instructions_in(0..instruction.index().0);
            earlier.filter_map(Instruction::result).for_each(|id| self.claim_number(id));
        }
        self.claim(target, name);
    }

    fn claim_number(&mut self, id: Id) {
        self.claim(id, self.module.original_id(id).to_string().into_bytes());
    }

    fn claim(&mut self, id: Id, mut name: Vec<u8>) {
        if self.names.run(id).length != 0 {
            return;
        }
        // Types that are named after their parts could otherwise double in length at each step.
        let room = limits::ALL_FRIENDLY_NAME_BYTES + size_of_val(self.module.words());
        if name.len() > limits::FRIENDLY_NAME_BYTES || self.names.text.len() > room {
            name = format!("_{}", self.module.original_id(id)).into_bytes();
        }
        name.iter_mut().filter(|byte| !byte.is_ascii_alphanumeric()).for_each(|byte| *byte = b'_');
        if name.is_empty() {
            name.push(b'_');
        }
        if let Some(mut suffix) = self.taken.get(&name).copied() {
            let stem = name.len();
            while self.taken.contains_key(&name) {
                name.truncate(stem);
                name.push(b'_');
                print_integer(suffix, &mut name);
                suffix += 1;
            }
            if let Some(next_suffix) = self.taken.get_mut(&name[..stem]) {
                *next_suffix = suffix;
            }
        }
        self.names.set(id, &name);
        self.taken.insert(name, 0);
    }

    /// The name that says what a type or a constant is.
    #[inline]
    fn describe(&self, instruction: Instruction<'_>) -> Option<String> {
        let name = |at| self.names.get(self.module, instruction.input(at));
        let number = |at| instruction.input::<u32>(at);
        let op = instruction.op();
        Some(match op {
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeInt => integer_name(number(0), number(1) != 0),
            Op::TypeFloat => {
                let format =
                    FloatFormat::new(number(0), instruction.inputs().get(1).copied().map(FPEncoding));
                format.map_or_else(|| format!("fp{}", number(0)), |(_, name)| name.into())
            }
            Op::TypeVector => format!("v{}{}", number(1), name(0)),
            Op::TypeMatrix => format!("mat{}{}", number(1), name(0)),
            Op::TypeArray => format!("_arr_{}_{}", name(0), name(1)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", name(0)),
            Op::TypeNodePayloadArrayAMDX => format!("_payloadarr_{}", name(0)),
            Op::TypePointer => format!("_ptr_{}_{}", StorageClass(number(0)), name(1)),
            Op::TypeUntypedPointerKHR => format!("_ptr_{}", StorageClass(number(0))),
            Op::TypeStruct => format!("_struct_{}", self.module.original_id(instruction.result()?)),
            Op::TypeOpaque => format!("Opaque_{}", instruction.string(0).0),
            Op::TypePipe => format!("Pipe{}", AccessQualifier(number(0))),
            Op::TypeEvent
            | Op::TypeDeviceEvent
            | Op::TypeReserveId
            | Op::TypeQueue
            | Op::TypePipeStorage
            | Op::TypeNamedBarrier => op.to_string().split_off("OpType".len()),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => {
                let (ty, mut value) = (instruction.result_type()?, Vec::new());
                NumberType::of(self.module, ty)?.print(instruction.inputs(), &mut value);
                format!(
                    "{}_{}",
                    self.names.get(self.module, ty),
                    String::from_utf8_lossy(&value).replace('-', "n")
                )
            }
            _ => return None,
        })
    }
}

fn integer_name(width: u32, is_signed: bool) -> String {
    let prefix = if is_signed { "" } else { "u" };
    match width {
        8 => format!("{prefix}char"),
        16 => format!("{prefix}short"),
        32 => format!("{prefix}int"),
        64 => format!("{prefix}long"),
        _ if is_signed => format!("i{width}"),
        _ => format!("u{width}"),
    }
}

/// The name in GLSL or OpenCL, for the built-ins of the first versions of SPIR-V.
fn built_in_name(built_in: BuiltIn) -> Option<String> {
    let is_among = |first, last| (first..=last).contains(&built_in);
    let name = built_in.to_string();
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        None
    } else if is_among(BuiltIn::Position, BuiltIn::LocalInvocationIndex)
        || matches!(built_in, BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::BaseInstance)
    {
        Some(format!("gl_{}", name.replace("Id", "ID").replace("Workgroup", "WorkGroup")))
    } else if is_among(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask) {
        Some(name + "KHR")
    } else {
        is_among(BuiltIn::WorkDim, BuiltIn::SubgroupLocalInvocationId).then_some(name)
    }
}
