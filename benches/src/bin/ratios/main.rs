//! Times each piece of work on gas-core, its peers and a floor, and prints the ratios.
//!
//! An argument keeps only the work whose name contains it.
#![allow(clippy::disallowed_methods, reason = "a floor need not give the same bits everywhere")]

mod apply;
mod contest;
mod frame;
mod hit;
mod net;
mod read;
mod released;
mod rollback;

use contest::Contest;

type Setup = fn() -> Contest;

fn main() {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    let contests: [(&str, Setup); 14] = [
        ("read", read::contest),
        ("apply beside 8", || apply::contest(8)),
        ("apply beside 64", || apply::contest(64)),
        ("apply and remove the oldest of 8", || apply::oldest_goes(8)),
        ("apply and remove the oldest of 64", || apply::oldest_goes(64)),
        ("hit", hit::contest),
        ("frame", frame::busy),
        ("fight", frame::fight),
        ("idle frame", frame::idle),
        ("rollback", rollback::copy),
        ("rollback and replay", rollback::replay),
        ("update with 8 pending", net::update),
        ("update with 50 relevant", net::relevant),
        ("bytes a second", net::bytes),
    ];
    let chosen = contests.into_iter().filter(|(name, _)| name.contains(&wanted));
    let rows: Vec<String> = chosen.flat_map(|(name, contest)| contest().run(name)).collect();
    println!("\n| Work | Contender | Cost | Ratio to the first |\n|---|---|---|---|\n{}", rows.join("\n"));
}
