//! What every rule can see: the module's model, and what it is validated against.

use std::ops::Deref;

use spiracle_model::Model;

use crate::Options;

pub struct Context<'m> {
    model: Model<'m>,
    pub options: &'m Options,
    pub is_vulkan: bool,
    pub is_opencl: bool,
}

impl<'m> Context<'m> {
    pub fn new(model: Model<'m>, options: &'m Options) -> Self {
        let env = options.target_env;
        Self { model, options, is_vulkan: env.is_vulkan(), is_opencl: env.is_opencl() }
    }
}

impl<'m> Deref for Context<'m> {
    type Target = Model<'m>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.model
    }
}
