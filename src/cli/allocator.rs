//! Asks Linux to back large blocks with huge pages.
//!
//! A large input fills tens of megabytes of arenas once and then exits. With 4 KiB pages, the page
//! faults take a tenth to a fifth of the whole run.

#![expect(unsafe_code, reason = "a global allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};

use rustix::mm::{Advice, madvise};

const HUGE_PAGE: usize = 2 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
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
