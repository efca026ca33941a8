//! `gas import` on a whole Unreal project.

mod bad_input;
mod completing;
pub mod game;
mod real_projects;
mod translation;
pub mod writer;

const IMPORT: [&str; 4] = ["import", "Game", "--out", "combat"];
