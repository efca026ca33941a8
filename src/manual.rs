//! The pages of the manual that have Rust in them, as doctests. `tests/manual` checks that none is left out.

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/architecture.md")]
mod architecture {}

#[doc = include_str!("../docs/formats.md")]
mod formats {}

#[doc = include_str!("../docs/embedding.md")]
mod embedding {}

#[doc = include_str!("../docs/prediction.md")]
mod prediction {}

#[doc = include_str!("../docs/report.md")]
mod report {}

#[doc = include_str!("../docs/testing.md")]
mod testing {}
