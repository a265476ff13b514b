// RUN: opt %s
// RUN: opt --mlir-print-op-generic %s | opt -o %t

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!storage = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>
!matrix = !spirv.matrix<2 x vector<3xf32>>
!a = !spirv.coopmatrix<8x4xf16, Subgroup, MatrixA>
!b = !spirv.coopmatrix<4x8xf16, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xf16, Subgroup, MatrixAcc>

func.func @arithmetic(%i: i32, %x: f32, %v: vector<4xf32>, %bytes: vector<4xi8>, %c: i1) {
  %0 = spirv.IAdd %i, %i {no_signed_wrap} : i32
  %1 = spirv.FNegate %x : f32
  %2 = spirv.IAddCarry %i, %i : !spirv.struct<(i32, i32)>
  %3 = spirv.VectorTimesScalar %v, %x : (vector<4xf32>, f32) -> vector<4xf32>
  %4 = spirv.Dot %v, %v : vector<4xf32> -> f32
  %5 = spirv.SDotAccSat %i, %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
  %6 = spirv.UDot %bytes, %bytes : vector<4xi8> -> i32
  %7 = spirv.ShiftLeftLogical %i, %i : i32, i32
  %8 = spirv.BitFieldInsert %i, %i, %i, %i : i32, i32, i32
  %9 = spirv.FOrdLessThan %v, %v : vector<4xf32>
  %10 = spirv.Select %c, %x, %x : i1, f32
  %11 = spirv.ConvertFToS %x : f32 to i64
  %12 = spirv.Bitcast %bytes : vector<4xi8> to f32
  %13 = spirv.GL.FMix %x : f32, %x : f32, %x : f32 -> f32
  %14 = spirv.GL.Ldexp %x : f32, %i : i32 -> f32
  %15 = spirv.GL.NMax %x, %x : f32
  %16 = spirv.CL.fma %x, %x, %x : f32
  %17 = ub.poison : i32
  return
}

func.func @composites(%v: vector<4xf32>, %x: f32, %i: i32, %m: !matrix, %pair: vector<2xf32>) {
  %0 = spirv.CompositeConstruct %pair, %x : (vector<2xf32>, f32) -> vector<3xf32>
  %1 = spirv.CompositeExtract %m[1 : i32, 2 : i32] : !matrix
  %2 = spirv.CompositeInsert %x, %v[3 : i32] : f32 into vector<4xf32>
  %3 = spirv.VectorShuffle [5 : i32, 0xffffffff : i32] %v, %pair : vector<4xf32>, vector<2xf32> -> vector<2xf32>
  %4 = spirv.VectorInsertDynamic %x, %v[%i] : vector<4xf32>, i32
  %5 = spirv.MatrixTimesVector %m, %pair : !matrix, vector<2xf32> -> vector<3xf32>
  %6 = spirv.Transpose %m : !matrix -> !spirv.matrix<3 x vector<2xf32>>
  return
}

func.func @memory(%p: !spirv.ptr<!spirv.array<4 x i32>, Workgroup>, %i: i32) {
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<4 x i32>, Workgroup>, i32 -> !spirv.ptr<i32, Workgroup>
  %1 = spirv.Load "Workgroup" %0 ["Volatile|Aligned", 4] : i32
  spirv.Store "Workgroup" %0, %1 ["MakePointerAvailable|NonPrivatePointer"] : i32
  spirv.CopyMemory "Workgroup" %0, "Workgroup" %0 ["Aligned", 4], ["Nontemporal"] : i32
  %2 = spirv.AtomicCompareExchange <Device> <Release> <Acquire> %0, %i, %i : !spirv.ptr<i32, Workgroup>
  spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
  spirv.INTEL.SubgroupBlockWrite "Workgroup" %0, %i : i32
  spirv.INTEL.SubgroupBlockWrite %0, %i : i32
  return
}

func.func @groups(%x: f32, %i: i32, %c: i1, %p: !spirv.ptr<f16, StorageBuffer>, %b: !b, %acc: !c) {
  %four = spirv.Constant 4 : i32
  %0 = spirv.GroupFAdd <Workgroup> <InclusiveScan> %x : f32
  %1 = spirv.GroupNonUniformFMax <Subgroup> <ClusteredReduce> %x cluster_size(%four) : f32, i32 -> f32
  %2 = spirv.GroupNonUniformBallot <Subgroup> %c : vector<4xi32>
  %3 = spirv.GroupNonUniformShuffleXor <Subgroup> %x, %i : f32, i32
  %4 = spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor>, <Aligned>, 16 : !spirv.ptr<f16, StorageBuffer>, i32 -> !a
  %5 = spirv.KHR.CooperativeMatrixMulAdd %4, %b, %acc : !a, !b -> !c
  return
}

func.func @images(%s: !spirv.sampled_image<!image>, %w: !storage, %uv: vector<2xf32>, %xy: vector<2xi32>, %lod: f32) {
  %0 = spirv.ImageSampleExplicitLod %s, %uv ["Lod"], %lod : !spirv.sampled_image<!image>, vector<2xf32>, f32 -> vector<4xf32>
  %1 = spirv.Image %s : !spirv.sampled_image<!image>
  %2 = spirv.ImageQuerySize %w : !storage -> vector<2xi32>
  spirv.ImageWrite %w, %xy, %0 : !storage, vector<2xi32>, vector<4xf32>
  return
}

spirv.module @structure Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_16bit_storage]> {
  spirv.SpecConstant @width spec_id(3) = 8 : i32
  spirv.SpecConstantComposite @size (@width, @width) : vector<2xi32>
  spirv.GlobalVariable @id built_in("VertexIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @data bind(1, 2) {non_writable} : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
  spirv.func @main() "DontInline" {
    %width = spirv.mlir.referenceof @width : i32
    %twice = spirv.SpecConstantOperation wraps "spirv.IAdd"(%width, %width) : (i32, i32) -> i32
    %chosen = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.Switch %width : i32, [default: ^merge(%width : i32), 1: ^case, 7: ^case]
    ^case:
      spirv.Branch ^merge(%twice : i32)
    ^merge(%value: i32):
      spirv.mlir.merge %value : i32
    }
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^header
    ^header:
      %again = spirv.SLessThan %chosen, %width : i32
      spirv.BranchConditional %again [3, 1], ^continue, ^merge
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @id
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
