//! `gas check` and `gas diff`.
