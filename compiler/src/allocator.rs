//! The command's allocator on Linux. With the system's alone, a cold build spends a third of its time on
//! page faults, so arrays come from huge pages and are reused. mimalloc is as fast, and takes a fifth
//! more memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;
use memmap2::{Advice, MmapMut};

/// Smaller blocks are too many for one lock, and the system grows larger ones without copying them.
const POOLED_SIZES: std::ops::Range<usize> = 16 << 10..64 << 20;
const REGION: usize = 32 << 20;

pub(crate) struct Allocator(Mutex<Dlmalloc<HugePages>>);

impl Allocator {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(Dlmalloc::new_with_allocator(HugePages)))
    }

    fn pool(&self) -> MutexGuard<'_, Dlmalloc<HugePages>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_pooled(size: usize) -> bool {
    POOLED_SIZES.contains(&size)
}

// SAFETY: a block's size says which of two sound allocators it came from, and it goes back to that one.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: both have this function's contract.
        unsafe {
            if is_pooled(layout.size()) {
                self.pool().malloc(layout.size(), layout.align())
            } else {
                System.alloc(layout)
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`, and a block that is not null has the layout's size.
        unsafe {
            if !is_pooled(layout.size()) {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: both have this function's contract.
        unsafe {
            if is_pooled(layout.size()) {
                self.pool().free(block, layout.size(), layout.align())
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and the new size, and two live blocks do not overlap.
        unsafe {
            match (is_pooled(layout.size()), is_pooled(size)) {
                (true, true) => self.pool().realloc(block, layout.size(), layout.align(), size),
                (false, false) => System.realloc(block, layout, size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

/// Memory that is never given back: the next build of a watcher or an editor needs as much again.
struct HugePages;

// SAFETY: each region is a fresh private mapping that is never unmapped.
unsafe impl dlmalloc::Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        MmapMut::map_anon(size.next_multiple_of(REGION)).map_or((ptr::null_mut(), 0, 0), |region| {
            // A system without huge pages refuses, and the memory is as good.
            let _ = region.advise(Advice::HugePage);
            let mut region = ManuallyDrop::new(region);
            (region.as_mut_ptr(), region.len(), 0)
        })
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        ptr::null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        4096
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_keeps_its_bytes_across_every_size_class() {
        let mut bytes: Vec<u8> = (0..=255).collect();
        for size in [20 << 10, 5 << 20, 70 << 20, 40 << 20, 256] {
            bytes.resize(size, 7);
            bytes.shrink_to_fit();
            assert!(bytes.iter().copied().take(256).eq(0..=255));
            assert!(bytes[256..].iter().step_by(4096).all(|&byte| byte == 7));
            assert!(vec![0_u8; size].iter().step_by(4096).all(|&byte| byte == 0));
        }
    }
}
