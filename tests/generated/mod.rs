//! Generated cases, the shrinker and the fuzz corpus.
