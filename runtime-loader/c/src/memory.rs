//! Without Rust's standard library, a store's memory comes from C's.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;

/// cbindgen:ignore
unsafe extern "C" {
    fn malloc(size: usize) -> *mut c_void;
    fn free(memory: *mut c_void);
}

struct Malloc;

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

// SAFETY: each block is aligned inside a larger one from `malloc`, whose address lies just before it.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let whole = malloc(layout.size() + layout.align() + size_of::<*mut c_void>());
        if whole.is_null() {
            return whole.cast();
        }
        let first = whole.cast::<*mut c_void>().add(1).cast::<u8>();
        let block = first.add(first.align_offset(layout.align()));
        block.cast::<*mut c_void>().sub(1).write_unaligned(whole);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        free(block.cast::<*mut c_void>().sub(1).read_unaligned());
    }
}

/// Rust's ready-built `alloc` names this, though nothing here unwinds.
///
/// cbindgen:ignore
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() -> ! {
    crate::abort()
}
