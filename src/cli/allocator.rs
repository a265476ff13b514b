//! Asks Linux to back large blocks with huge pages.
//!
//! A large input fills tens of megabytes of arenas once and then exits. With 4 KiB pages, the page
//! faults take a tenth to a fifth of the whole run.

#![expect(unsafe_code, reason = "a global allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::mm::{Advice, madvise};

const HUGE_PAGE: usize = 2 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// Heaps are advised this much at a time.
const REGION: usize = 32 << 20;

static ARE_HEAPS_ADVISED: AtomicBool = AtomicBool::new(false);
/// By the low bits of its number, whether a region has been. A collision only costs the advice.
static ADVISED_REGIONS: [AtomicBool; 1024] = [const { AtomicBool::new(false) }; 1024];

/// Gives the heaps of small blocks huge pages too, if an input of this size is about to become an IR.
///
/// Its functions fill megabytes with small blocks. This saves about a fifth of the time, and costs up to a
/// third more memory. Otherwise glibc grows each thread's heap a few pages at a time, with a system call that
/// stalls the other threads.
pub fn prepare_for(input_bytes: usize) {
    const LARGE: usize = 128 << 10;
    // On a thread of the pool, other inputs are being compiled meanwhile.
    if input_bytes < LARGE || rayon::current_thread_index().is_some() {
        return;
    }
    #[cfg(target_env = "gnu")]
    {
        use std::ffi::c_int;
        const M_TOP_PAD: c_int = -2;
        const M_MMAP_THRESHOLD: c_int = -3;
        unsafe extern "C" {
            fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        // Setting the first stops glibc from raising the second as it sees fit.
        for (parameter, bytes) in [(M_TOP_PAD, REGION), (M_MMAP_THRESHOLD, REGION / 2)] {
            // SAFETY: no other thread is at work, so none reads the settings while they change.
            unsafe { mallopt(parameter, bytes as c_int) };
        }
        ARE_HEAPS_ADVISED.store(true, Relaxed);
        // The main heap has to grow before there is anything to advise.
        skip(HUGE_PAGE / 2);
    }
}

/// Takes this much of the thread's heap for good. It is never touched, so it costs only addresses.
fn skip(bytes: usize) {
    let mut filler = Vec::<u8>::new();
    let _ = filler.try_reserve_exact(bytes);
    std::mem::forget(std::hint::black_box(filler));
}

/// Advises the rest of the region that `block` is in, once.
#[inline]
fn advise_heap(block: *mut u8, size: usize) {
    let is_advised = &ADVISED_REGIONS[block.addr() / REGION % ADVISED_REGIONS.len()];
    if !is_advised.load(Relaxed) {
        is_advised.store(true, Relaxed);
        let start = block.map_addr(|address| address - address % rustix::param::page_size());
        // SAFETY: this advice changes how pages are backed and never what they hold, whoever owns them.
        // It fails for those that are not mapped.
        let _ = unsafe { madvise(start.cast(), REGION - start.addr() % REGION, Advice::LinuxHugepage) };
        // The heap has touched the huge page that `block` ends in, so only the next one can be whole.
        skip(HUGE_PAGE - (block.addr() + size) % HUGE_PAGE);
    }
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if ARE_HEAPS_ADVISED.load(Relaxed) && !block.is_null() {
        advise_heap(block, size);
    }
    if size >= HUGE_PAGE && !block.is_null() {
        // The system maps a block this large by itself, after a small header. Advising only part of the
        // mapping would split it, and growing it would then copy instead of remapping.
        let header = block.addr() % rustix::param::page_size();
        // SAFETY: the pages are mapped, since each holds part of the block. This advice changes how they
        // are backed and never what they hold, so it is harmless to a neighbour, and may fail.
        let _ = unsafe { madvise(block.wrapping_sub(header).cast(), header + size, Advice::LinuxHugepage) };
    }
    block
}

// SAFETY: every call goes to the system allocator with the caller's own arguments, and returns its result.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
