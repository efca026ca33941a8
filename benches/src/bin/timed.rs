//! Times one piece of work for another program, which may have built this one on the released engine.
//!
//! It prints the work's first 200 results. Then, for each number of calls that it reads, it prints the nanoseconds.

use gas_benches::games;
use std::hint::black_box;
use std::time::Instant;

fn serve(mut work: impl FnMut() -> f32) {
    (0..200).for_each(|_| println!("{}", work()));
    for line in std::io::stdin().lines() {
        let (calls, start) = (line.unwrap().parse::<u64>().unwrap(), Instant::now());
        (0..calls).for_each(|_| _ = black_box(work()));
        println!("{}", start.elapsed().as_nanos());
    }
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("hit") => serve(games::rifle_hit(&gas_core::Rules::parse(games::SHOOTER).unwrap())),
        Some("fight") => serve(games::fight()),
        other => panic!("{other:?} is neither `hit` nor `fight`"),
    }
}
