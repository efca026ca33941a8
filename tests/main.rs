//! The test suite, with a module a topic.

mod check;
mod engine;
mod generated;
mod input;
mod manual;
mod report;
mod rules;
mod run;
mod testing;
