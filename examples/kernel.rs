//! An OpenCL kernel in plain Rust. It is not a program, and cargo does not build it:
//!
//!     rustc --crate-type=lib -O -C panic=abort --emit=llvm-bc examples/kernel.rs -o kernel.bc
//!     spiracle compile kernel.bc --mtriple spirv64 --kernel saxpy -o kernel.spv

#![no_std]

use core::slice;

unsafe extern "C" {
    /// OpenCL's builtins go by their mangled names.
    #[link_name = "_Z13get_global_idj"]
    safe fn global_id(dimension: u32) -> usize;
}

/// `y = a * x + y`, with a work-item for each element. One past the end panics, which ends only itself.
///
/// # Safety
///
/// `x` and `y` must be different buffers of `length` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn saxpy(a: f32, x: *const f32, y: *mut f32, length: u32) {
    let index = global_id(0);
    let x = unsafe { slice::from_raw_parts(x, length as usize) };
    let term = a * x[index];
    // No slice of `y`: the other work-items write to it too.
    unsafe { *y.add(index) += term };
}
