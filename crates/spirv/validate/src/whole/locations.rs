//! In Vulkan, the locations and components of an interface cannot overlap.

use spiracle_binary::Id;
use spiracle_grammar::{Decoration as D, ExecutionModel as Model, Op, StorageClass as S, is_variable};
use spiracle_model::want::*;
use spiracle_model::{ByType, Holds, Ty};
use spiracle_support::{HashMap, HashSet};

use crate::Context;
use crate::fault::{Check, Faults};

/// Locations from here on are beyond any device, and are not tracked.
const TRACKED: u64 = 4096;

/// How much of an interface a type takes.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// `None` if the type cannot be in an interface.
    locations: Option<u64>,
    /// Whether it is or holds a struct whose members have locations.
    has_located_members: bool,
}

/// Variables in different spaces do not overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    class: S,
    is_patch: bool,
    is_second_source: bool,
    stream: u32,
}

struct Assignment<'c> {
    cx: &'c Context<'c>,
    extents: &'c ByType<Extent>,
    model: Model,
    /// The components in use at each location, as a mask.
    taken: HashMap<(Space, u64), u8>,
}

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    let has_locations = |model| model <= Model::Fragment;
    if !cx.is_vulkan || !cx.entry_points.iter().any(|entry_point| has_locations(entry_point.model)) {
        return;
    }
    let extents = ByType::new(cx, |extents, ty| extent(cx, extents, ty));
    for entry_point in cx.entry_points.iter().filter(|entry_point| has_locations(entry_point.model)) {
        let mut assignment =
            Assignment { cx, extents: &extents, model: entry_point.model, taken: HashMap::default() };
        let mut seen = HashSet::default();
        for variable in entry_point.interface().filter(|&id| is_variable(cx.op_of(id)) && seen.insert(id)) {
            faults.at(cx.def(variable).index, assignment.variable(variable));
        }
    }
}

fn extent(cx: &Context<'_>, extents: &ByType<Extent>, ty: Ty<'_>) -> Extent {
    let element = extents.get(ty.element());
    let locations = match ty.op {
        _ if ty.is(NUMBERS) => Some(if ty.width == 64 && ty.length > 2 { 2 } else { 1 }),
        Op::TypeMatrix | Op::TypeArray => {
            element.locations.map(|each| each.saturating_mul(ty.length.max(1).into()))
        }
        Op::TypeStruct => ty
            .members()
            .try_fold(0, |sum: u64, member| Some(sum.saturating_add(extents.get(member).locations?))),
        _ => (ty.storage_class() == Some(S::PhysicalStorageBuffer)).then_some(1),
    };
    let has_located_members = element.has_located_members
        || ty.is_struct() && cx.decorations.has_within(ty.id, D::Location)
        || ty.members().any(|member| extents.get(member).has_located_members);
    Extent { locations, has_located_members }
}

impl Assignment<'_> {
    fn variable(&mut self, variable: Id) -> Check {
        let cx = self.cx;
        let decorations = &self.cx.decorations;
        let (class, data) = (cx.type_of(variable).input(0), cx.data_type(variable));
        let (has, value) =
            (|kind| decorations.has(variable, kind), |kind| decorations.value::<u32>(variable, kind));
        let is_patch = has(D::Patch) || decorations.has_within(data.without_arrays().id, D::Patch);
        let stream =
            value(D::Stream).filter(|_| class == S::Output && self.model == Model::Geometry).unwrap_or(0);
        let space = Space { class, is_patch, stream, is_second_source: value(D::Index) == Some(1) };
        if class == S::TileImageEXT {
            let Some(location) = value(D::Location) else {
                fail!(["TileImageEXT-08723"], "a tile image needs a Location")
            };
            return self.take(space, location.into(), data.length.max(1).into(), |_| 0xf);
        }
        if !matches!(class, S::Input | S::Output) || has(D::BuiltIn) {
            return Ok(());
        }
        // These have one element for each vertex, and the elements share their locations.
        let is_arrayed = match self.model {
            Model::TessellationControl => !is_patch,
            Model::TessellationEvaluation => class == S::Input && !is_patch,
            Model::Geometry => class == S::Input,
            _ => class == S::Input && has(D::PerVertexKHR),
        };
        let data = if is_arrayed { data.without_array() } else { data };
        let vuid = if class == S::Input { vuid!("Execution-10584") } else { vuid!("Execution-10585") };
        forbid!(
            has(D::Component) && data.is_array() && data.element().is_array(),
            [vuid],
            "an array of arrays cannot have a Component, unless the outer one has an element for each vertex"
        );
        if data.is_struct() && data.holds.any(Holds::BUILT_IN) {
            return Ok(());
        }
        if let Some(location) = value(D::Location) {
            return self.place(space, data, location, value(D::Component));
        }
        let vuid = if data.is_struct() { vuid!("Location-04917") } else { vuid!("Location-04916") };
        ensure!(data.has(D::Block), [vuid], "an {class} variable needs a Location");
        for (number, member) in data.members().enumerate() {
            let value = |kind| decorations.member_value(data.id, number, kind);
            let Some(location) = value(D::Location) else {
                fail!(
                    ["Location-04919"],
                    "the variable has no Location, so member {number} of {data} needs one"
                );
            };
            self.place(space, member, location, value(D::Component))?;
        }
        Ok(())
    }

    fn place(&mut self, space: Space, ty: Ty<'_>, location: u32, component: Option<u32>) -> Check {
        let extent = self.extents.get(ty);
        forbid!(
            extent.has_located_members,
            ["Location-04918"],
            "{ty} has a Location as a whole, so its members cannot"
        );
        let Some(count) = extent.locations else { fail!("{ty} cannot have a location") };
        let item = ty.without_arrays();
        let components =
            if item.is(NUMBERS) { item.length.min(4) * if item.width == 64 { 2 } else { 1 } } else { 4 };
        // A long 64-bit vector runs on into a second location.
        let mask = ((1_u32 << components) - 1) << component.unwrap_or(0).min(3);
        self.take(space, location.into(), count, |step| {
            (if components > 4 && step % 2 == 1 { mask >> 4 } else { mask }) as u8 & 0xf
        })
    }

    fn take(&mut self, space: Space, first: u64, count: u64, mask_at: impl Fn(u64) -> u8) -> Check {
        let vuid = match space.class {
            S::Input => vuid!("OpEntryPoint-08721"),
            S::Output => vuid!("OpEntryPoint-08722"),
            _ => vuid!("TileImageEXT-08723"),
        };
        for location in first..first.saturating_add(count).min(TRACKED) {
            let (taken, mask) = (self.taken.entry((space, location)).or_default(), mask_at(location - first));
            let component = (*taken & mask).trailing_zeros();
            ensure!(
                *taken & mask == 0,
                [vuid],
                "the location {location}, component {component}, is already in use"
            );
            *taken |= mask;
        }
        Ok(())
    }
}
