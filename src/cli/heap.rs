//! Tells glibc to grow its heaps in large steps.
//!
//! Otherwise it grows each thread's heap a few pages at a time, with a system call that stalls the other
//! threads. That takes about a tenth of the run on a large input.

#![expect(unsafe_code, reason = "the standard library has no such setting")]

use std::ffi::c_int;

const M_TOP_PAD: c_int = -2;
const M_MMAP_THRESHOLD: c_int = -3;

/// Until a page is touched, it costs only addresses.
const STEP: c_int = 32 << 20;

unsafe extern "C" {
    fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

/// For an input of this size that is about to become an IR, which fills megabytes with small blocks.
pub fn prepare_for(input_bytes: usize) {
    const LARGE: usize = 128 << 10;
    // On a thread of the pool, other inputs are being compiled meanwhile.
    if input_bytes < LARGE || rayon::current_thread_index().is_some() {
        return;
    }
    // Setting the first stops glibc from raising the second as it sees fit.
    for (parameter, bytes) in [(M_TOP_PAD, STEP), (M_MMAP_THRESHOLD, STEP / 2)] {
        // SAFETY: no other thread is at work, so none reads the settings while they change.
        unsafe { mallopt(parameter, bytes) };
    }
}
