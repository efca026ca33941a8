//! gas-core under ggrs's sync test: `cargo run --manifest-path examples/rollback/Cargo.toml`.
//!
//! At every frame the session rolls the game back, plays the last frames again, and compares their checksums with the
//! first time. A game between peers answers the same three requests.

mod game;

use game::{Buttons, Game, State};
use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAMES: usize = 600;
const ROLLBACK_FRAMES: usize = 7;
const SEED: u64 = 42;

struct GgrsConfig;

impl Config for GgrsConfig {
    type Input = Buttons;
    type InputPredictor = PredictRepeatLast;
    type State = State;
    type Address = ();
}

fn main() -> Result<()> {
    let game = sync_test(Game::advance)?;
    println!("{FRAMES} frames are in sync, with {ROLLBACK_FRAMES} played again at each. Health: {:?}", game.health());
    Ok(())
}

fn sync_test(mut advance: impl FnMut(&mut Game, [Buttons; 2]) -> Result<()>) -> Result<Game> {
    let mut game = Game::new(SEED)?;
    let mut session =
        SessionBuilder::<GgrsConfig>::new().with_check_distance(ROLLBACK_FRAMES).start_synctest_session()?;
    for frame in 0..FRAMES {
        for (player, buttons) in script(frame).into_iter().enumerate() {
            session.add_local_input(player, buttons)?;
        }
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(game.state.clone()), Some(game.state.checksum()));
                }
                GgrsRequest::LoadGameState { cell, .. } => game.state = cell.load().ok_or("the frame was not saved")?,
                GgrsRequest::AdvanceFrame { inputs } => advance(&mut game, [inputs[0].0, inputs[1].0])?,
            }
        }
    }
    Ok(game)
}

/// Both players jab and guard, out of step with each other.
fn script(frame: usize) -> [Buttons; 2] {
    [[frame % 11 < 3, frame % 97 > 70], [frame % 13 < 5, frame % 61 > 45]]
}

#[cfg(test)]
mod tests {
    use super::*;
    use ggrs::GgrsError;

    #[test]
    fn the_sync_test_passes_and_ends_as_a_game_with_no_rollback_does() {
        let mut played = 0;
        let rolled_back = sync_test(|game, buttons| {
            played += 1;
            game.advance(buttons)
        });
        let rolled_back = rolled_back.unwrap();
        assert!(played > FRAMES * ROLLBACK_FRAMES, "only {played} frames were played");

        let mut straight = Game::new(SEED).unwrap();
        (0..FRAMES).for_each(|frame| straight.advance(script(frame)).unwrap());
        assert_eq!(rolled_back.state.checksum(), straight.state.checksum());
        assert!(straight.health().iter().all(|health| (1.0..450.0).contains(health)), "{:?}", straight.health());
    }

    #[test]
    fn state_that_is_not_rolled_back_fails_the_sync_test() {
        let mut forgotten_counter = 0;
        let result = sync_test(|game, buttons| {
            forgotten_counter += 1;
            // The buttons end up the same either way, so only the world's checksum can tell.
            if forgotten_counter % 50 == 0 {
                game.advance(buttons)?;
            }
            game.advance(buttons)
        });
        let error = result.err().expect("it is out of sync");
        assert!(matches!(error.downcast_ref(), Some(GgrsError::MismatchedChecksum { .. })), "{error}");
    }
}
