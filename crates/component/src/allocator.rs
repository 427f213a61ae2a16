//! talc, with a few small freed blocks kept for reuse. A decision makes many small allocations, and
//! talc alone spends a tenth of the decision's time on splitting and merging them.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// The sizes of small blocks are multiples of this.
const STEP: usize = 16;
const SIZES: usize = 48;
const ALIGN: usize = 8;
/// Any more goes back to talc, or what a policy's loading frees could never be merged.
const MOST_LISTED_BYTES: usize = 1024;

#[cfg(target_feature = "atomics")]
compile_error!("the lists of free blocks assume one thread");

/// What a block holds while it is on a list.
struct Free {
    next: *mut Free,
    /// Its own size and that of all the blocks after it.
    listed_bytes: usize,
}

struct Recycling {
    talc: WasmDynamicTalc,
    lists: [AtomicPtr<Free>; SIZES],
}

#[global_allocator]
static ALLOCATOR: Recycling = Recycling {
    talc: new_wasm_dynamic_allocator(),
    lists: [const { AtomicPtr::new(null_mut()) }; SIZES],
};

impl Recycling {
    /// The list that serves a small layout, and the layout of its blocks.
    fn list_for(&self, layout: Layout) -> Option<(&AtomicPtr<Free>, Layout)> {
        let index = layout.size().wrapping_sub(1) / STEP;
        let list = self.lists.get(index).filter(|_| layout.align() <= ALIGN)?;
        Some((list, Layout::from_size_align((index + 1) * STEP, ALIGN).ok()?))
    }
}

// SAFETY: a small block is as large and as aligned as any layout of its list, and as a `Free`. It is on a
// list only between `dealloc` and `alloc`, and talc always sees the layout that it gave the block out with.
// The methods are not inlined, since that would make the component a tenth larger.
unsafe impl GlobalAlloc for Recycling {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty, and a listed block holds a `Free`.
        unsafe {
            let Some((list, rounded)) = self.list_for(layout) else {
                return self.talc.alloc(layout);
            };
            let block = list.load(Relaxed);
            let Some(free) = block.as_ref() else { return self.talc.alloc(rounded) };
            list.store(free.next, Relaxed);
            block.cast()
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` with this layout, and the caller has given it up.
        unsafe {
            let Some((list, rounded)) = self.list_for(layout) else {
                return self.talc.dealloc(block, layout);
            };
            let next = list.load(Relaxed);
            let listed_bytes = next.as_ref().map_or(0, |next| next.listed_bytes);
            if listed_bytes >= MOST_LISTED_BYTES {
                return self.talc.dealloc(block, rounded);
            }
            block.cast::<Free>().write(Free { next, listed_bytes: listed_bytes + rounded.size() });
            list.store(block.cast(), Relaxed);
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and for the new size.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (self.list_for(old), self.list_for(new)) {
                (None, None) => self.talc.realloc(block, old, size),
                (Some((_, from)), Some((_, to))) if from == to => block,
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
