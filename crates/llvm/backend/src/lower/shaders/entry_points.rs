//! The stage and the execution modes that the attributes of a shader give.

use spiracle_grammar::{ExecutionMode, ExecutionModel, Extension};
use spiracle_llvm::{Attribute, Global, Stage};

use crate::lower::Lowerer;
use crate::lower::entry_points::Mode;

impl Lowerer {
    pub(in crate::lower) fn stage(&mut self, shader: Global) -> (ExecutionModel, Vec<Mode>) {
        let function = self.program.module.globals[shader].function();
        let attributes = function.map(|it| it.attributes).unwrap_or_default();
        if function.is_some_and(|it| !it.parameter_attributes.is_empty()) {
            self.refuse(
                "a shader's entry point cannot have parameters; \
                 `compile --mtriple spirv64 --target-env vulkan1.3` takes a kernel to Vulkan",
            );
        }
        let (model, mut modes) = match attributes.stage {
            None | Some(Stage::Compute) => {
                let size = attributes.threads.map_or([1; 3], |threads| threads.map(u32::from));
                if size.contains(&0) {
                    self.refuse("`hlsl.numthreads` must be three numbers from 1 to 65,535");
                }
                (ExecutionModel::GLCompute, vec![Mode::new(ExecutionMode::LocalSize, &size)])
            }
            Some(Stage::Vertex) => (ExecutionModel::Vertex, Vec::new()),
            Some(Stage::Pixel) => {
                (ExecutionModel::Fragment, vec![Mode::new(ExecutionMode::OriginUpperLeft, &[])])
            }
            Some(Stage::Other) => {
                self.refuse("`hlsl.shader` must be `compute`, `vertex` or `pixel`");
                (ExecutionModel::GLCompute, Vec::new())
            }
        };
        if attributes.has(Attribute::MaximalReconvergence) {
            if self.program.target.allows(Extension::SPV_KHR_maximal_reconvergence) {
                modes.push(Mode::new(ExecutionMode::MaximallyReconvergesKHR, &[]));
            } else {
                self.refuse_without(Extension::SPV_KHR_maximal_reconvergence, "maximal reconvergence");
            }
        }
        (model, modes)
    }
}
