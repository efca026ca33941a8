//! A small action RPG with a server and four predicting players: `cargo run --example dungeon`.
//!
//! Each level has fifty monsters in four rooms, and a player is told only of its own room. When the first level is
//! clear, the heroes are carried to the second with their buffs and loot. The first player's screen is printed.

mod level;
mod player;
mod screen;

use gas_core::Rules;
use level::Level;
use player::Player;
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAME: Duration = Duration::from_millis(20);
const PLAYERS: usize = 4;

fn main() -> Result<()> {
    let rules = Rules::parse(include_str!("rules.toml"))?;
    let mut characters = Vec::new();
    for number in 1..=2 {
        let mut level = Level::new(&rules, number, &characters)?;
        let mut players: Vec<Player> = (0..PLAYERS).map(|seat| Player::new(&rules, seat == 0)).collect();
        println!("level {number}");
        while !level.is_clear() || players.iter().any(Player::sees_monsters) {
            let updates = level.frame(players.iter().map(Player::message))?;
            for (player, messages) in players.iter_mut().zip(updates) {
                player.frame(&messages)?;
            }
        }
        characters = level.save_heroes()?;
    }
    Ok(())
}

#[test]
fn both_levels_are_cleared() -> Result<()> {
    main()
}
