//! Vulkan's rules for each built-in, a row each.

use spiracle_grammar::{BuiltIn, ExecutionMode as M, StorageClass as S};
use spiracle_model::Stages;
use spiracle_model::want::*;

/// A demand and the VUID of its rule, if it has one.
pub type Rule<T> = (T, Option<&'static str>);

pub struct Row {
    pub stages: Rule<Stages>,
    pub classes: Rule<&'static [S]>,
    pub ty: Rule<Want>,
}

macro_rules! vuid_of {
    ($name:ident _) => {
        None
    };
    ($name:ident $number:literal) => {
        Some(concat!("VUID-", stringify!($name), "-", stringify!($name), "-", $number))
    };
}

macro_rules! vuids {
    ($name:ident $($number:literal)*) => { [$(vuid_of!($name $number)),*] };
}

/// Each row has the execution models, the storage classes and the type, each with the number of its VUID.
macro_rules! rows {
    ($($name:ident: $stages:expr, $in_stage:tt; $classes:expr, $in_class:tt; $ty:expr, $of_type:tt;)*) => {
        pub fn row(built_in: BuiltIn) -> Option<Row> {
            Some(match built_in {
                $(BuiltIn::$name => Row {
                    stages: ($stages, vuid_of!($name $in_stage)),
                    classes: ($classes, vuid_of!($name $in_class)),
                    ty: ($ty, vuid_of!($name $of_type)),
                },)*
                _ => return None,
            })
        }
    };
}

const IN: &[S] = &[S::Input];
const OUT: &[S] = &[S::Output];
const EITHER: &[S] = &[S::Input, S::Output];
const HEAP: &[S] = &[S::UniformConstant];

const ALL: Stages = Stages::ALL;
const VERTEX: Stages = Stages::VERTEX;
const FRAGMENT: Stages = Stages::FRAGMENT;
const GEOMETRY: Stages = Stages::GEOMETRY;
const MESH: Stages = Stages::MESH;
const MESH_EXT: Stages = Stages::MESH_EXT;
const TESSELLATION: Stages = Stages::TESSELLATION;
const WORKGROUP: Stages = Stages::WORKGROUP;
const TILED: Stages = Stages::COMPUTE.or(FRAGMENT);
/// The shaders that run before rasterization.
const SHAPING: Stages = VERTEX.or(TESSELLATION).or(GEOMETRY).or(MESH);
const LAYERED: Stages = SHAPING.without(Stages::TESS_CONTROL).or(FRAGMENT);
/// The shaders that run for one primitive on a ray.
const OBJECT: Stages = Stages::INTERSECTION.or(Stages::HIT);
/// The shaders that run for a ray.
const TRACED: Stages = OBJECT.or(Stages::MISS);

rows! {
    Position: SHAPING, "04318"; EITHER, "04320"; F32.vec(4), "04321";
    PointSize: SHAPING, "04314"; EITHER, "04316"; F32, "04317";
    ClipDistance: SHAPING.or(FRAGMENT), "04187"; EITHER, "04190"; F32.array(0), "04191";
    CullDistance: SHAPING.or(FRAGMENT), "04196"; EITHER, "04199"; F32.array(0), "04200";
    PrimitiveId: SHAPING.without(VERTEX).or(FRAGMENT).or(OBJECT), "04330"; EITHER, _; I32, "04337";
    InvocationId: Stages::TESS_CONTROL.or(GEOMETRY), "04257"; IN, "04258"; I32, "04259";
    Layer: LAYERED, "04272"; EITHER, _; I32, "04276";
    ViewportIndex: LAYERED, "04404"; EITHER, _; I32, "04408";
    TessLevelOuter: TESSELLATION, "04390"; EITHER, _; F32.array(4), "04393";
    TessLevelInner: TESSELLATION, "04394"; EITHER, _; F32.array(2), "04397";
    TessCoord: Stages::TESS_EVALUATION, "04387"; IN, "04388"; F32.vec(3), "04389";
    PatchVertices: TESSELLATION, "04308"; IN, "04309"; I32, "04310";
    VertexIndex: VERTEX, "04398"; IN, "04399"; I32, "04400";
    InstanceIndex: VERTEX, "04263"; IN, "04264"; I32, "04265";
    BaseInstance: VERTEX, "04181"; IN, "04182"; I32, "04183";
    BaseVertex: VERTEX, "04184"; IN, "04185"; I32, "04186";
    DrawIndex: VERTEX.or(MESH).or(Stages::TASK), "04207"; IN, "04208"; I32, "04209";
    DeviceIndex: ALL, _; IN, "04205"; I32, "04206";
    ViewIndex: ALL.without(Stages::COMPUTE), "04401"; IN, "04402"; I32, "04403";
    PrimitiveShadingRateKHR: VERTEX.or(GEOMETRY).or(MESH), "04484"; OUT, "04485"; I32, "04486";

    FragCoord: FRAGMENT, "04210"; IN, "04211"; F32.vec(4), "04212";
    FragDepth: FRAGMENT, "04213"; OUT, "04214"; F32, "04215";
    FragInvocationCountEXT: FRAGMENT, "04217"; IN, "04218"; I32, "04219";
    FragSizeEXT: FRAGMENT, "04220"; IN, "04221"; I32.vec(2), "04222";
    FragStencilRefEXT: FRAGMENT, "04223"; OUT, "04224"; INT, "04225";
    FrontFacing: FRAGMENT, "04229"; IN, "04230"; BOOL, "04231";
    FullyCoveredEXT: FRAGMENT, "04232"; IN, "04233"; BOOL, "04234";
    HelperInvocation: FRAGMENT, "04239"; IN, "04240"; BOOL, "04241";
    PointCoord: FRAGMENT, "04311"; IN, "04312"; F32.vec(2), "04313";
    SampleId: FRAGMENT, "04354"; IN, "04355"; I32, "04356";
    SampleMask: FRAGMENT, "04357"; EITHER, "04358"; I32.array(0), "04359";
    SamplePosition: FRAGMENT, "04360"; IN, "04361"; F32.vec(2), "04362";
    ShadingRateKHR: FRAGMENT, "04490"; IN, "04491"; I32, "04492";
    BaryCoordKHR: FRAGMENT, "04154"; IN, "04155"; F32.vec(3), "04156";
    BaryCoordNoPerspKHR: FRAGMENT, "04160"; IN, "04161"; F32.vec(3), "04162";

    GlobalInvocationId: WORKGROUP, "04236"; IN, "04237"; I32.vec(3), "04238";
    LocalInvocationId: WORKGROUP, "04281"; IN, "04282"; I32.vec(3), "04283";
    LocalInvocationIndex: WORKGROUP, "04284"; IN, "04285"; I32, "04286";
    NumWorkgroups: WORKGROUP, "04296"; IN, "04297"; I32.vec(3), "04298";
    WorkgroupId: WORKGROUP, "04422"; IN, "04423"; I32.vec(3), "04424";
    WorkgroupSize: WORKGROUP, "04425"; &[], "04426"; I32.vec(3), "04427";
    NumSubgroups: WORKGROUP, "04293"; IN, "04294"; I32, "04295";
    SubgroupId: WORKGROUP, "04367"; IN, "04368"; I32, "04369";
    SubgroupEqMask: ALL, _; IN, "04370"; I32.vec(4), "04371";
    SubgroupGeMask: ALL, _; IN, "04372"; I32.vec(4), "04373";
    SubgroupGtMask: ALL, _; IN, "04374"; I32.vec(4), "04375";
    SubgroupLeMask: ALL, _; IN, "04376"; I32.vec(4), "04377";
    SubgroupLtMask: ALL, _; IN, "04378"; I32.vec(4), "04379";
    SubgroupLocalInvocationId: ALL, _; IN, "04380"; I32, "04381";
    SubgroupSize: ALL, _; IN, "04382"; I32, "04383";

    PrimitivePointIndicesEXT: MESH_EXT, "07041"; OUT, "07043"; I32.array(0), "07044";
    PrimitiveLineIndicesEXT: MESH_EXT, "07047"; OUT, "07049"; I32.vec(2).array(0), "07050";
    PrimitiveTriangleIndicesEXT: MESH_EXT, "07053"; OUT, "07055"; I32.vec(3).array(0), "07056";
    CullPrimitiveEXT: MESH_EXT, "07034"; OUT, "07035"; BOOL, "07036";

    LaunchIdKHR: Stages::RAY, "04266"; IN, "04267"; I32.vec(3), "04268";
    LaunchSizeKHR: Stages::RAY, "04269"; IN, "04270"; I32.vec(3), "04271";
    HitKindKHR: Stages::HIT, "04242"; IN, "04243"; I32, "04244";
    HitTNV: Stages::HIT, "04245"; IN, "04246"; F32, "04247";
    HitTriangleVertexPositionsKHR: Stages::HIT, "08747"; IN, "08748"; F32.vec(3).array(3), "08749";
    InstanceCustomIndexKHR: OBJECT, "04251"; IN, "04252"; I32, "04253";
    InstanceId: OBJECT, "04254"; IN, "04255"; I32, "04256";
    RayGeometryIndexKHR: OBJECT, "04345"; IN, "04346"; I32, "04347";
    ObjectRayDirectionKHR: OBJECT, "04299"; IN, "04300"; F32.vec(3), "04301";
    ObjectRayOriginKHR: OBJECT, "04302"; IN, "04303"; F32.vec(3), "04304";
    ObjectToWorldKHR: OBJECT, "04305"; IN, "04306"; TRANSFORM, "04307";
    WorldToObjectKHR: OBJECT, "04434"; IN, "04435"; TRANSFORM, "04436";
    IncomingRayFlagsKHR: TRACED, "04248"; IN, "04249"; I32, "04250";
    RayTmaxKHR: TRACED, "04348"; IN, "04349"; F32, "04350";
    RayTminKHR: TRACED, "04351"; IN, "04352"; F32, "04353";
    WorldRayDirectionKHR: TRACED, "04428"; IN, "04429"; F32.vec(3), "04430";
    WorldRayOriginKHR: TRACED, "04431"; IN, "04432"; F32.vec(3), "04433";
    CullMaskKHR: TRACED, "06735"; IN, "06736"; I32, "06737";

    TileOffsetQCOM: TILED, "10626"; IN, "10627"; I32.vec(2), "10628";
    TileDimensionQCOM: TILED, "10629"; IN, "10630"; I32.vec(3), "10631";
    TileApronSizeQCOM: TILED, "10632"; IN, "10633"; I32.vec(2), "10634";
    SamplerHeapEXT: ALL, _; HEAP, "11239"; ANY, _;
    ResourceHeapEXT: ALL, _; HEAP, "11241"; ANY, _;
    WarpsPerSMNV: ALL, _; IN, _; I32, _;
    SMCountNV: ALL, _; IN, _; I32, _;
    WarpIDNV: ALL, _; IN, _; I32, _;
    SMIDNV: ALL, _; IN, _; I32, _;
    CoreIDARM: ALL, _; IN, _; I32, _;
    CoreCountARM: ALL, _; IN, _; I32, _;
    CoreMaxIDARM: ALL, _; IN, _; I32, _;
    WarpIDARM: ALL, _; IN, _; I32, _;
    WarpMaxIDARM: ALL, _; IN, _; I32, _;
}

/// Of a built-in that may be an input or an output, the models in which it cannot be in `class`.
pub fn wrong_direction(built_in: BuiltIn, class: S) -> Rule<Stages> {
    const FIRST: Stages = VERTEX.or(MESH);
    const NOT_FRAGMENT: Stages = LAYERED.without(FRAGMENT);
    match (built_in, class) {
        (BuiltIn::Position, S::Input) => (FIRST, vuid_of!(Position "04319")),
        (BuiltIn::PointSize, S::Input) => (VERTEX, vuid_of!(PointSize "04315")),
        (BuiltIn::ClipDistance, S::Input) => (FIRST, vuid_of!(ClipDistance "04188")),
        (BuiltIn::ClipDistance, S::Output) => (FRAGMENT, vuid_of!(ClipDistance "04189")),
        (BuiltIn::CullDistance, S::Input) => (FIRST, vuid_of!(CullDistance "04197")),
        (BuiltIn::CullDistance, S::Output) => (FRAGMENT, vuid_of!(CullDistance "04198")),
        (BuiltIn::PrimitiveId, S::Output) => {
            (TESSELLATION.or(FRAGMENT).or(OBJECT), vuid_of!(PrimitiveId "04334"))
        }
        (BuiltIn::Layer, S::Input) => (NOT_FRAGMENT, vuid_of!(Layer "04274")),
        (BuiltIn::Layer, S::Output) => (FRAGMENT, vuid_of!(Layer "04275")),
        (BuiltIn::ViewportIndex, S::Input) => (NOT_FRAGMENT, vuid_of!(ViewportIndex "04406")),
        (BuiltIn::ViewportIndex, S::Output) => (FRAGMENT, vuid_of!(ViewportIndex "04407")),
        (BuiltIn::TessLevelOuter, S::Input) => (Stages::TESS_CONTROL, vuid_of!(TessLevelOuter "04391")),
        (BuiltIn::TessLevelOuter, S::Output) => (Stages::TESS_EVALUATION, vuid_of!(TessLevelOuter "04392")),
        (BuiltIn::TessLevelInner, S::Input) => (Stages::TESS_CONTROL, vuid_of!(TessLevelInner "04395")),
        (BuiltIn::TessLevelInner, S::Output) => (Stages::TESS_EVALUATION, vuid_of!(TessLevelInner "04396")),
        _ => (Stages::NONE, None),
    }
}

/// The VUIDs of a built-in that a mesh shader writes for each primitive.
pub struct PerPrimitive {
    pub decoration: Option<&'static str>,
    pub ty: Option<&'static str>,
    pub array_size: Option<&'static str>,
    pub block_array_size: Option<&'static str>,
}

pub fn per_primitive(built_in: BuiltIn) -> Option<PerPrimitive> {
    let [decoration, ty, array_size, block_array_size] = match built_in {
        BuiltIn::CullPrimitiveEXT => vuids!(CullPrimitiveEXT "07038" "07036" "10589" "10590"),
        BuiltIn::Layer => vuids!(Layer "07039" "10592" "10593" "10594"),
        BuiltIn::PrimitiveId => vuids!(PrimitiveId "07040" "10595" "10596" "10597"),
        BuiltIn::PrimitiveShadingRateKHR => vuids!(PrimitiveShadingRateKHR "07059" "10598" "10599" "10600"),
        BuiltIn::ViewportIndex => vuids!(ViewportIndex "07060" "10601" "10602" "10603"),
        _ => return None,
    };
    Some(PerPrimitive { decoration, ty, array_size, block_array_size })
}

/// Of a mesh shader's indices, the mode that they go with, and the VUIDs for that mode and for their number.
pub fn primitive_indices(built_in: BuiltIn) -> Option<(M, [Option<&'static str>; 2])> {
    Some(match built_in {
        BuiltIn::PrimitivePointIndicesEXT => {
            (M::OutputPoints, vuids!(PrimitivePointIndicesEXT "07042" "07046"))
        }
        BuiltIn::PrimitiveLineIndicesEXT => {
            (M::OutputLinesEXT, vuids!(PrimitiveLineIndicesEXT "07048" "07052"))
        }
        BuiltIn::PrimitiveTriangleIndicesEXT => {
            (M::OutputTrianglesEXT, vuids!(PrimitiveTriangleIndicesEXT "07054" "07058"))
        }
        _ => return None,
    })
}
