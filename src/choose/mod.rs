//! Chooses steps as a game would.
