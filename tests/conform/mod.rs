//! Testing other engines against the oracle.

mod child;
mod complete;
mod dialects;
#[path = "../../src/bin/gas/init/rust"]
mod starter {
    pub mod adapter;
    mod engine;
}
mod starters;
