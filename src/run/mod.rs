//! Running a compute shader or a kernel.

mod data;

use std::ops::Range;

use spiracle_interpret::{self as interpret, Interface};
use spiracle_ssa::Module;

pub use data::Data;
pub use spiracle_interpret::Slot;

use crate::{Compiled, Errors};

/// One dispatch of an entry point on the CPU, with its resources.
///
/// A run leaves its results in the resources, so the next one can go on from there. Undefined behaviour is
/// an error of the kind [`Undefined`](crate::ErrorKind::Undefined).
///
/// ```
/// use spiracle::{Data, ErrorKind, Input, Launch, Slot};
///
/// let saxpy = spiracle::compile(&Input::new(include_str!("../../examples/saxpy.mlir")), &Default::default())?;
/// let mut launch = Launch::default();
/// launch.bind(0, 0, Data::new(&[1f32, 2.0, 3.0])).bind(0, 1, "f32x3:10".parse()?);
/// launch.push("f32:2+u32:3".parse()?).run(&saxpy)?;
/// assert_eq!(launch.read::<f32>(Slot::binding(0, 1)), [12.0, 14.0, 16.0]);
///
/// let past_the_end = launch.push("f32:2+u32:4".parse()?).run(&saxpy).unwrap_err();
/// assert_eq!(past_the_end.kind(), ErrorKind::Undefined);
/// # Ok::<(), spiracle::Errors>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Launch {
    inner: interpret::Launch,
    changes: String,
}

impl Launch {
    /// The default of [`Self::max_steps`].
    pub const MAX_STEPS: u64 = interpret::Launch::MAX_STEPS;
    /// The default of [`Self::max_memory`].
    pub const MAX_MEMORY: u64 = interpret::Launch::MAX_MEMORY;

    /// Chooses the entry point, if there are several.
    pub fn entry(&mut self, name: impl Into<String>) -> &mut Self {
        self.inner.entry = Some(name.into());
        self
    }

    /// The number of workgroups along each axis. There is one by default.
    pub fn groups(&mut self, groups: [u32; 3]) -> &mut Self {
        self.inner.groups = groups;
        self
    }

    /// The size of a workgroup, where the module leaves it open or to specialization constants.
    pub fn local_size(&mut self, size: [u32; 3]) -> &mut Self {
        self.inner.local_size = Some(size);
        self
    }

    /// What a kernel's `get_work_dim` gives: 1 by default.
    pub fn dimensions(&mut self, dimensions: u32) -> &mut Self {
        self.inner.dimensions = dimensions;
        self
    }

    /// A power of two up to 64, and by default 32 or a device's own. It must match one that a kernel requires.
    pub fn subgroup_size(&mut self, size: u32) -> &mut Self {
        self.inner.subgroup_size = Some(size);
        self
    }

    /// Fills a slot, in place of what it had.
    pub fn set(&mut self, slot: Slot, data: Data) -> &mut Self {
        self.inner.resources.insert(slot, data.0);
        self
    }

    /// Fills a binding or, if it is filled, the next element of its array.
    pub fn bind(&mut self, set: u32, binding: u32, data: Data) -> &mut Self {
        let element = self.inner.elements(set, binding).count() as u32;
        self.set(Slot::Binding { set, binding, element }, data)
    }

    /// Sets the push constants.
    pub fn push(&mut self, data: Data) -> &mut Self {
        self.set(Slot::Push, data)
    }

    /// Adds a kernel's next argument. Of the data for local memory, only the length counts.
    pub fn argument(&mut self, data: Data) -> &mut Self {
        const ALL: Range<Slot> = Slot::Argument(0)..Slot::Argument(u32::MAX);
        self.set(Slot::Argument(self.inner.resources.range(ALL).count() as u32), data)
    }

    /// Sets a specialization constant. An id that the module lacks is ignored, as in Vulkan.
    pub fn specialize(&mut self, id: u32, data: Data) -> &mut Self {
        self.inner.constants.insert(id, data.0.bytes.unwrap_or_default());
        self
    }

    /// Whether to look for undefined behaviour. If not, a read out of bounds gives 0 and such a write is
    /// dropped.
    pub fn checks(&mut self, are_on: bool) -> &mut Self {
        self.inner.checks = are_on;
        self
    }

    /// The most steps of one workgroup. A step is about one instruction for one subgroup.
    pub fn max_steps(&mut self, steps: u64) -> &mut Self {
        self.inner.max_steps = steps;
        self
    }

    /// The most bytes that a run may take, besides the resources.
    pub fn max_memory(&mut self, bytes: u64) -> &mut Self {
        self.inner.max_memory = bytes;
        self
    }

    /// Runs the module. If that fails, the resources stay as they were.
    pub fn run(&mut self, module: &Compiled) -> Result<(), Errors> {
        self.run_with_progress(module, &|_| ())
    }

    /// [`Self::run`], which tells `progress` how many workgroups are done.
    pub fn run_with_progress(
        &mut self,
        module: &Compiled,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<(), Errors> {
        self.execute(module, |interface, launch| interface.interpret(launch, progress))
    }

    /// Runs the module on a Vulkan driver instead, with no checks. `index` counts Vulkan's devices from 0.
    ///
    /// After a timeout the device is left as it is, since nothing can stop it.
    #[cfg(feature = "device")]
    pub fn run_on_device(
        &mut self,
        module: &Compiled,
        index: usize,
        timeout: std::time::Duration,
    ) -> Result<(), Errors> {
        // A driver may crash on what is not valid.
        let mut rules = crate::ValidateOptions::default();
        rules.target_env = "vulkan1.3".parse().unwrap_or_default();
        rules.scalar_block_layout = true;
        rules.workgroup_scalar_block_layout = true;
        crate::validate::validate_model(spiracle_model::Model::new(&module.module), &|_| None, &rules)?;

        let options = spiracle_device::Options { index, timeout };
        self.execute(module, |interface, launch| {
            spiracle_device::run(module.words(), interface, launch, &options)
        })
    }

    fn execute(
        &mut self,
        module: &Compiled,
        runner: impl FnOnce(&mut Interface<'_>, &mut interpret::Launch) -> Result<(), crate::Diagnostic>,
    ) -> Result<(), Errors> {
        self.changes.clear();
        let module = Module::read(&module.module)?;
        let interface = Interface::launch(&module, &mut self.inner, runner)?;
        self.changes =
            self.inner.changed.iter().map(|&slot| interface.show(&self.inner, slot) + "\n").collect();
        Ok(())
    }

    /// The contents of a slot, as whole values of a type that the `bytemuck` crate can read. An empty slot has
    /// none.
    pub fn read<T: bytemuck::AnyBitPattern>(&self, slot: Slot) -> Vec<T> {
        self.inner.bytes(slot).chunks_exact(size_of::<T>().max(1)).map(bytemuck::pod_read_unaligned).collect()
    }

    /// The bytes of each binding and argument that has any.
    pub fn buffers(&self) -> impl Iterator<Item = (Slot, &[u8])> {
        let given = self.inner.resources.iter().filter(|&(&slot, _)| slot != Slot::Push);
        given.filter_map(|(&slot, resource)| Some((slot, resource.bytes.as_deref()?)))
    }

    /// The buffers and images that the last run changed, by their types and one to a line.
    pub fn changes(&self) -> &str {
        &self.changes
    }

    /// What `printf` wrote in the last run, even if that failed.
    pub fn printed(&self) -> &[u8] {
        &self.inner.printed
    }
}

impl Compiled {
    /// The text of a source file that the module's debug information holds, for [`Input::with_source`].
    ///
    /// [`Input::with_source`]: crate::Input::with_source
    pub fn embedded_source(&self, file: &str) -> Option<Vec<u8>> {
        interpret::embedded_source(&Module::read(&self.module).ok()?, file)
    }
}
