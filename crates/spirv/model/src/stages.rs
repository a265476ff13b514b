//! Sets of execution models, with the facts about entry points that limit their functions.

use std::fmt;

use spiracle_grammar::{ExecutionMode as Mode, ExecutionModel};
use spiracle_support::wording::any_of;

use crate::bit_set::bit_set;
use crate::{EntryPoint, Model};

/// In the order of their bits.
const MODELS: [ExecutionModel; 17] = [
    ExecutionModel::Vertex,
    ExecutionModel::TessellationControl,
    ExecutionModel::TessellationEvaluation,
    ExecutionModel::Geometry,
    ExecutionModel::Fragment,
    ExecutionModel::GLCompute,
    ExecutionModel::Kernel,
    ExecutionModel::TaskNV,
    ExecutionModel::MeshNV,
    ExecutionModel::RayGenerationKHR,
    ExecutionModel::IntersectionKHR,
    ExecutionModel::AnyHitKHR,
    ExecutionModel::ClosestHitKHR,
    ExecutionModel::MissKHR,
    ExecutionModel::CallableKHR,
    ExecutionModel::TaskEXT,
    ExecutionModel::MeshEXT,
];

bit_set! {
    /// Execution models, and then facts that hold for at least one of the entry points.
    Stages(u32) {
        VERTEX = 0,
        TESS_CONTROL = 1,
        TESS_EVALUATION = 2,
        GEOMETRY = 3,
        FRAGMENT = 4,
        COMPUTE = 5,
        KERNEL = 6,
        TASK_NV = 7,
        MESH_NV = 8,
        RAY_GENERATION = 9,
        INTERSECTION = 10,
        ANY_HIT = 11,
        CLOSEST_HIT = 12,
        MISS = 13,
        CALLABLE = 14,
        TASK_EXT = 15,
        MESH_EXT = 16,
        /// A compute, task or mesh shader that does not group its invocations for derivatives.
        NO_DERIVATIVE_GROUP = 24,
        NO_INTERLOCK_MODE = 25,
        NO_DEPTH_REPLACING = 26,
        MAXIMALLY_RECONVERGES = 27,
        FAST_MATH_DEFAULT = 28,
    }
}

impl Stages {
    pub const ALL: Self = Self((1 << MODELS.len()) - 1);
    pub const TESSELLATION: Self = Self::TESS_CONTROL.or(Self::TESS_EVALUATION);
    pub const TASK: Self = Self::TASK_NV.or(Self::TASK_EXT);
    pub const MESH: Self = Self::MESH_NV.or(Self::MESH_EXT);
    /// The shaders that run in workgroups.
    pub const WORKGROUP: Self = Self::COMPUTE.or(Self::TASK).or(Self::MESH);
    /// The models that have `OpControlBarrier` before SPIR-V 1.3.
    pub const OLD_BARRIERS: Self =
        Self::TESS_CONTROL.or(Self::COMPUTE).or(Self::KERNEL).or(Self::TASK_NV).or(Self::MESH_NV);
    pub const HIT: Self = Self::ANY_HIT.or(Self::CLOSEST_HIT);
    /// The shaders that may trace rays.
    pub const TRACING: Self = Self::RAY_GENERATION.or(Self::CLOSEST_HIT).or(Self::MISS);
    pub const RAY: Self = Self::TRACING.or(Self::HIT).or(Self::INTERSECTION).or(Self::CALLABLE);

    pub const INTERLOCK_MODES: &[Mode] = &[
        Mode::PixelInterlockOrderedEXT,
        Mode::PixelInterlockUnorderedEXT,
        Mode::SampleInterlockOrderedEXT,
        Mode::SampleInterlockUnorderedEXT,
        Mode::ShadingRateInterlockOrderedEXT,
        Mode::ShadingRateInterlockUnorderedEXT,
    ];

    pub fn of(model: ExecutionModel) -> Self {
        Self(MODELS.iter().position(|&known| known == model).map_or(0, |bit| 1 << bit))
    }

    pub(crate) fn of_entry_point(model: &Model<'_>, entry_point: &EntryPoint<'_>) -> Self {
        let has = |modes: &[Mode]| model.count_modes(entry_point.function, modes) > 0;
        let stage = Self::of(entry_point.model);
        let groups = has(&[Mode::DerivativeGroupLinearKHR, Mode::DerivativeGroupQuadsKHR]);
        stage
            | Self::NO_DERIVATIVE_GROUP.when(stage.any(Self::WORKGROUP) && !groups)
            | Self::NO_INTERLOCK_MODE.when(!has(Self::INTERLOCK_MODES))
            | Self::NO_DEPTH_REPLACING.when(!has(&[Mode::DepthReplacing]))
            | Self::MAXIMALLY_RECONVERGES.when(has(&[Mode::MaximallyReconvergesKHR]))
            | Self::FAST_MATH_DEFAULT.when(has(&[Mode::FPFastMathDefault]))
    }

    /// The models of this set that are not `allowed`.
    #[inline]
    pub fn outside(self, allowed: Self) -> Option<Self> {
        Some(self.only(Self::ALL).without(allowed)).filter(|&rest| rest != Self::NONE)
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&any_of(MODELS.iter().filter(|&&model| self.any(Self::of(model)))))
    }
}
