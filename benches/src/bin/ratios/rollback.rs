//! Roll 100 actors back, and replay 8 frames.

use crate::contest::Contest;
use gas_benches::{FRAME, crowd, crowd_rules};
use std::hint::black_box;
use std::process::Command;

/// What a clone of that world holds. Another program counts it, so that no contender here runs on a counting allocator.
fn bytes_held() -> usize {
    let mut growth = Command::new(env!("CARGO"));
    growth
        .args(["run", "--quiet", "--release", "--bin", "growth", "--", "clone"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    String::from_utf8(growth.output().unwrap().stdout).unwrap().trim().parse().unwrap()
}

fn rolls_back(frames: u32) -> impl FnMut() -> f32 {
    let rules = crowd_rules();
    let ((saved, actors), attribute) = (crowd(&rules, 100, 8, 2), rules.attribute("A1").unwrap());
    let mut world = saved.clone();
    move || {
        world.clone_from(black_box(&saved));
        (0..frames).for_each(|_| world.advance(FRAME));
        world.current(actors[99], attribute)
    }
}

fn plain_copy(bytes: usize) -> impl FnMut() -> f32 {
    let (saved, mut copy) = (vec![1_000_001.0f32; bytes / 4], vec![0.0; bytes / 4]);
    move || {
        copy.copy_from_slice(black_box(&saved));
        black_box(&copy)[0]
    }
}

pub fn copy() -> Contest {
    let bytes = bytes_held();
    Contest::new(1)
        .with(&format!("a plain copy of {bytes} bytes"), plain_copy(bytes))
        .with("gas-core, clone_from", rolls_back(0))
}

pub fn replay() -> Contest {
    Contest::new(1).with("clone_from", rolls_back(0)).with("clone_from and 8 frames", rolls_back(8))
}
