// RUN: opt --spirv-canonicalize-gl %s

func.func @nested(%x: f32, %low: f32, %high: f32) -> f32 {
  %above = spirv.FOrdLessThan %low, %x : f32
  %raised = spirv.Select %above, %x, %low : i1, f32
  %below = spirv.FOrdLessThan %raised, %high : f32
  %0 = spirv.Select %below, %raised, %high : i1, f32
  return %0 : f32
}

func.func @chained(%x: i32, %low: i32, %high: i32) -> i32 {
  %under = spirv.ULessThanEqual %x, %low : i32
  %raised = spirv.Select %under, %low, %x : i1, i32
  %over = spirv.ULessThanEqual %high, %x : i32
  %0 = spirv.Select %over, %high, %raised : i1, i32
  return %0 : i32
}

func.func @crossed_bounds(%x: i32) -> i32 {
  %low = spirv.Constant 1 : i32
  %high = spirv.Constant -1 : i32
  %above = spirv.SLessThan %low, %x : i32
  %raised = spirv.Select %above, %x, %low : i1, i32
  %below = spirv.SLessThan %raised, %high : i32
  %0 = spirv.Select %below, %raised, %high : i1, i32
  return %0 : i32
}
