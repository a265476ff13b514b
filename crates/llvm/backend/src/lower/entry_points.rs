//! The memory model, the kernels and their execution modes.

use spiracle_binary::{Id, Section};
use spiracle_grammar::{
    AddressingModel, Enumerant, ExecutionMode, ExecutionModel, Extension, MemoryModel, Op, SourceLanguage,
};
use spiracle_llvm::{FloatKind, Global, Metadata, TypeData};
use spiracle_support::{Diagnostic, HashMap};

use super::Lowerer;
use super::decorations::printable;

/// The attachments of a kernel that list the parameters of an execution mode.
const MODES: [(&str, ExecutionMode, Option<Extension>); 4] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize, None),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint, None),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize, None),
    (
        "max_work_group_size",
        ExecutionMode::MaxWorkgroupSizeINTEL,
        Some(Extension::SPV_INTEL_kernel_attributes),
    ),
];

pub(super) struct Mode {
    kind: ExecutionMode,
    parameters: Vec<u32>,
    /// Whether the parameters are ids, not literals.
    has_ids: bool,
}

impl Mode {
    pub fn new(kind: ExecutionMode, literals: &[u32]) -> Self {
        Self { kind, parameters: literals.to_vec(), has_ids: false }
    }
}

impl Lowerer {
    pub(super) fn preamble(&mut self) {
        let is_narrow = self.program.target.pointer_bits == 32;
        let addressing = if is_narrow { AddressingModel::Physical32 } else { AddressingModel::Physical64 };
        self.emit(Section::MemoryModel, Op::MemoryModel, &[addressing.0, MemoryModel::OpenCL.0]);
        let metadata = &self.program.module.metadata;
        let version = metadata.named("opencl.ocl.version").and_then(|list| {
            let &[major, minor, ..] = metadata.members(*list.first()?) else { return None };
            self.metadata_number(major)?
                .checked_mul(100)?
                .checked_add(self.metadata_number(minor)?)?
                .checked_mul(1000)
        });
        let language =
            if self.program.target.is_shader { SourceLanguage::Unknown } else { SourceLanguage::OpenCL_C };
        self.emit(Section::Sources, Op::Source, &[language.0, version.unwrap_or(0)]);
    }

    pub(super) fn entry_points(&mut self) -> Result<(), Diagnostic> {
        let module = &self.program.module;
        let mut listed: HashMap<Global, Vec<Metadata>> = HashMap::default();
        for &entry in module.metadata.named("spirv.ExecutionMode").unwrap_or_default() {
            let subject =
                module.metadata.members(entry).first().and_then(|&it| module.metadata.constant(it?));
            if let Some(kernel) = subject.and_then(|address| module.global_at(address.into())) {
                listed.entry(kernel).or_default().push(entry);
            }
        }
        for global in module.globals.keys() {
            let data = &self.program.module.globals[global];
            if !data.function().is_some_and(|function| function.is_kernel && self.is_defined(global)) {
                continue;
            }
            let (id, origin) = (self.function_ids[global], data.origin);
            self.start(global, origin);
            let (model, implied) = match self.program.target.is_shader {
                true => self.stage(global),
                false => (ExecutionModel::Kernel, self.implied_modes(global)),
            };
            let name = printable(&self.program.module.globals[global].name);
            self.builder.emit(Section::EntryPoints, Op::EntryPoint).word(model).word(id).string(name);
            let entries = listed.get(self.program.findings.aliased.get(&global).unwrap_or(&global));
            let mut modes: Vec<Mode> =
                entries.into_iter().flatten().filter_map(|&entry| self.listed_mode(entry)).collect();
            for mode in implied {
                if modes.iter().all(|listed| listed.kind != mode.kind) {
                    modes.push(mode);
                }
            }
            self.execution_modes(id, modes);
            self.check(global, origin)?;
        }
        Ok(())
    }

    /// An entry of `!spirv.ExecutionMode`: the kernel, the number of the mode, and its parameters.
    fn listed_mode(&mut self, entry: Metadata) -> Option<Mode> {
        let members = self.program.module.metadata.members(entry).to_vec();
        let mode = members.get(1).and_then(|&member| self.metadata_number(member)).map(ExecutionMode);
        let Some(specification) = mode.and_then(Enumerant::entry) else {
            self.refuse("an entry of `spirv.ExecutionMode` has no number of an execution mode");
            return None;
        };
        let (parameters, has_ids) = self.metadata_operands(specification.operands(), &members[2..]);
        Some(Mode { kind: mode?, parameters, has_ids })
    }

    fn implied_modes(&self, kernel: Global) -> Vec<Mode> {
        let module = &self.program.module;
        let attached = |name| {
            module
                .metadata
                .attached(module.globals[kernel].origin.attachments, name)
                .map(|it| module.metadata.members(it))
        };
        let allowed = MODES
            .into_iter()
            .filter(|row| row.2.is_none_or(|extension| self.program.target.allows(extension)));
        let sizes = allowed.filter_map(|(name, mode, _)| {
            let given = attached(name)?.iter().filter_map(|&member| self.metadata_number(member));
            let sizes: Vec<u32> = given.chain([1, 1, 1]).take(mode.entry()?.operands().len()).collect();
            Some(Mode::new(mode, &sizes))
        });
        let hint = attached("vec_type_hint").and_then(|hint| {
            let ty = module.constants.type_of(module.metadata.constant((*hint.first()?)?)?);
            // The mode numbers the integers of 8 to 64 bits from 0, and the floats of 16 to 64 bits from 4.
            let lane = match module.types[module.types.scalar(ty)] {
                TypeData::Int(bits @ (8 | 16 | 32 | 64)) => bits.ilog2() - 3,
                TypeData::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
                    kind.bits().ilog2()
                }
                _ => return None,
            };
            Some(Mode::new(ExecutionMode::VecTypeHint, &[module.types.lanes(ty).unwrap_or(0) << 16 | lane]))
        });
        let is_strict = self.forbids_contraction || self.uncontracted.contains(kernel);
        let implicit_runs = self.program.findings.implicit_runs.get(&kernel).into_iter().flatten().copied();
        let plain = implicit_runs.chain(is_strict.then_some(ExecutionMode::ContractionOff));
        sizes.chain(hint).chain(plain.map(|mode| Mode::new(mode, &[]))).collect()
    }

    fn execution_modes(&mut self, kernel: Id, mut modes: Vec<Mode>) {
        // A fast-math default excludes these, and implies them for the types that it leaves out.
        if modes.iter().any(|mode| mode.kind == ExecutionMode::FPFastMathDefault) {
            modes.retain(|mode| {
                !matches!(mode.kind, ExecutionMode::ContractionOff | ExecutionMode::SignedZeroInfNanPreserve)
            });
        }
        for Mode { kind, parameters, has_ids } in modes {
            let op = if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
            self.builder.emit(Section::ExecutionModes, op).word(kernel).word(kind).words(&parameters);
        }
    }
}
