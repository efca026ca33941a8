//! Turns a panic into a value, without the message on standard error.

use std::panic::{self, AssertUnwindSafe};
use std::{cell::Cell, sync::Once};

#[derive(Clone, Debug)]
pub(crate) struct Panic {
    /// Its file and line.
    pub place: String,
    pub message: String,
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work`, and catches its panic. Whatever it was changing must not be trusted afterwards.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    result.map_err(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Panic {
            place: PLACE.take().unwrap_or_else(|| "an unknown place".into()),
            message: text.unwrap_or("a panic with no message").into(),
        }
    })
}

/// Installs a hook that silences guarded panics. The hook is process-wide, so other panics go to the previous one.
fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| match GUARDED.try_with(Cell::get) {
        Ok(true) => PLACE.set(info.location().map(|place| format!("{}:{}", place.file(), place.line()))),
        _ => previous(info),
    }));
}
