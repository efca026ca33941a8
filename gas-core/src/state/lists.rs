//! Edits the short lists that an actor keeps, at less cost than the general methods of `Vec` and `SmallVec`.

use smallvec::SmallVec;

/// Makes room for one more item. The list grows by a quarter, since doubling would waste memory on every actor.
#[inline(always)]
pub(crate) fn reserve_one<T>(list: &mut Vec<T>) {
    #[cold]
    #[inline(never)]
    fn reserve<T>(list: &mut Vec<T>) {
        list.reserve_exact((list.len() / 4).max(5));
    }
    // The loop proves to the compiler that there is room, so the caller's `push` builds the item in place.
    while list.len() == list.capacity() {
        reserve(list);
    }
}

/// Works as `Vec::insert`, but skips the call to `memmove` when the item goes last.
#[inline(always)]
pub(crate) fn insert<T: Copy>(list: &mut Vec<T>, place: usize, item: T) {
    #[inline(never)]
    fn move_last_to<T: Copy>(list: &mut [T], place: usize) {
        let last = list[list.len() - 1];
        list.copy_within(place..list.len() - 1, place + 1);
        list[place] = last;
    }
    reserve_one(list);
    let is_last = place == list.len();
    list.push(item);
    if !is_last {
        move_last_to(list, place);
    }
}

/// Works as `Vec::remove` for an item that owns no heap memory, so the last item need not be read or dropped.
#[inline(always)]
pub(crate) fn discard<T>(list: &mut Vec<T>, place: usize) {
    #[inline(never)]
    fn close_up<T>(list: &mut Vec<T>, place: usize) {
        list.remove(place);
    }
    if place + 1 == list.len() { std::mem::forget(list.pop()) } else { close_up(list, place) }
}

/// Works as `SmallVec::clone_from`, which is slow to start on a list of one item or none.
#[inline(always)]
pub(crate) fn copy_items<T: Copy, const INLINE: usize>(list: &mut SmallVec<[T; INLINE]>, items: &[T]) {
    list.clear();
    items.iter().for_each(|&item| list.push(item));
}
