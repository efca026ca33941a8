//! `gas report`, and the example programs.
