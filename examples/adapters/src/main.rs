//! Serves one of three crates to `gas conform`: `gas conform -- cargo run -q -- game_stat`.
//!
//! Each adapter uses its crate as that crate's documentation says to, and does not work around its bugs.

mod alchemy;
#[cfg(test)]
mod bugs;
mod game_stat;
mod gauge;

use gas_harness::conform::serve;
use std::io;

fn main() -> io::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("bevy_alchemy") => serve(alchemy::Alchemy::default()),
        Some("bevy_gauge") => serve(gauge::Gauge::default()),
        Some("game_stat") => serve(game_stat::GameStat::default()),
        _ => Err(io::Error::other("name a crate: bevy_alchemy, bevy_gauge or game_stat")),
    }
}
