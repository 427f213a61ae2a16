//! talc, with small freed blocks kept for reuse. A decision makes many small allocations, and talc
//! alone spends a tenth of the decision's time on splitting and merging them.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// Small blocks are aligned to this, and their sizes are multiples of it.
const STEP: usize = 16;
const SIZES: usize = 48;

#[cfg(target_feature = "atomics")]
compile_error!("the lists of free blocks assume one thread");

struct Recycling {
    talc: WasmDynamicTalc,
    /// For each size, a list of free blocks, each of which starts with the address of the next.
    free: [AtomicPtr<u8>; SIZES],
}

#[global_allocator]
static ALLOCATOR: Recycling = Recycling {
    talc: new_wasm_dynamic_allocator(),
    free: [const { AtomicPtr::new(null_mut()) }; SIZES],
};

/// Which list serves a layout, if it is small.
fn list_for(layout: Layout) -> Option<usize> {
    let list = layout.size().wrapping_sub(1) / STEP;
    (list < SIZES && layout.align() <= STEP).then_some(list)
}

// SAFETY: a small block is as large and as aligned as any layout of its list, so it can serve them all
// and hold an address. It is on a list only between `dealloc` and `alloc`. Other layouts are talc's alone.
unsafe impl GlobalAlloc for Recycling {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty, and neither is the rounded one.
        unsafe {
            let Some(list) = list_for(layout) else { return self.talc.alloc(layout) };
            let block = self.free[list].load(Relaxed);
            if block.is_null() {
                return self.talc.alloc(Layout::from_size_align_unchecked((list + 1) * STEP, STEP));
            }
            self.free[list].store(block.cast::<*mut u8>().read(), Relaxed);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` with this layout, and the caller has given it up.
        unsafe {
            let Some(list) = list_for(layout) else { return self.talc.dealloc(block, layout) };
            block.cast::<*mut u8>().write(self.free[list].swap(block, Relaxed));
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and for the new size.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (list_for(old), list_for(new)) {
                (None, None) => self.talc.realloc(block, old, size),
                (from, to) if from == to => block,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.size().min(size));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}
