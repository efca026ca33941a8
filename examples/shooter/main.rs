//! The shooter's rules in a game loop: `cargo run --example shooter`.
//!
//! The engine knows nothing of space. The game owns positions and rays, and the engine owns what a hit does. The players
//! follow a script, and the loop does not wait for real time.

mod blast;
mod health_bar;

use gas_core::{Actor, CallerId, EffectId, Event, EventKind, NotificationId, Refusal, Rules, TagId, World};
use health_bar::HealthBar;
use std::time::Duration;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const FRAME: Duration = Duration::from_millis(20);
const FRAMES: u32 = 300;

/// Names are looked up once, so a misspelt one stops the game as it starts.
struct Ids {
    fire: TagId,
    trace: NotificationId,
    distance: CallerId,
    rifle_hit: EffectId,
    explosion: EffectId,
    medkit: EffectId,
}

struct Soldier {
    name: &'static str,
    actor: Actor,
    position: f32,
    bar: HealthBar,
    /// What to print beside the bar, if it has changed in this frame.
    news: Option<String>,
}

struct Game {
    world: World,
    ids: Ids,
    soldiers: [Soldier; 2],
}

fn main() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shooter/game.toml");
    let mut game = Game::new(&Rules::load(path, [blast::blast()?], |file| std::fs::read(file))?)?;
    for frame in 0..FRAMES {
        game.take_input(frame)?;
        game.handle_events()?;
        game.draw();
        game.world.advance(FRAME);
    }
    Ok(())
}

impl Game {
    fn new(rules: &Rules) -> Result<Self> {
        let ids = Ids {
            fire: rules.tag("Input.Fire")?,
            trace: rules.notification("Trace")?,
            distance: rules.caller("Distance")?,
            rifle_hit: rules.effect("RifleHit")?,
            explosion: rules.effect("Explosion")?,
            medkit: rules.effect("Medkit")?,
        };
        let mut world = World::new(rules, 42);
        world.set_experience(rules.experience("Elimination")?)?;
        let mut enlist = |name, team, position| -> Result<Soldier> {
            let actor = world.spawn_default();
            world.set_base(actor, rules.attribute("Team")?, team)?;
            world.give(actor, rules.ability_set("Rifle")?, None)?;
            Ok(Soldier { name, actor, position, bar: HealthBar::new(&world, actor)?, news: Some(String::new()) })
        };
        let soldiers = [enlist("ana", 0.0, 0.0)?, enlist("bo", 1.0, 30.0)?];
        // The bars have read the world as it is now, so what led up to it is no news.
        world.drain_events().for_each(drop);
        Ok(Self { world, ids, soldiers })
    }

    fn take_input(&mut self, frame: u32) -> Result<(), Refusal> {
        let [ana, bo] = [self.soldiers[0].actor, self.soldiers[1].actor];
        match frame {
            // Her first two shots meet his spawn protection.
            92 => self.world.press(ana, self.ids.fire),
            115 => self.world.release(ana, self.ids.fire),
            150 => self.world.apply(self.ids.medkit, bo).map(drop),
            175 => self.explode(bo, 4.0),
            200 => self.explode(ana, 30.0),
            _ => Ok(()),
        }
    }

    fn explode(&mut self, thrower: Actor, position: f32) -> Result<(), Refusal> {
        for soldier in &self.soldiers {
            let explosion =
                self.ids.explosion.from(thrower).caller(self.ids.distance, (soldier.position - position).abs());
            self.world.apply(explosion, soldier.actor)?;
        }
        Ok(())
    }

    /// Answering an event makes more of them, so this goes on until there are none.
    fn handle_events(&mut self) -> Result<()> {
        loop {
            let events: Vec<Event> = self.world.drain_events().collect();
            if events.is_empty() {
                return Ok(());
            }
            for event in &events {
                if matches!(event.kind, EventKind::Notified { name, .. } if name == self.ids.trace) {
                    self.cast_ray(event.actor)?;
                }
                self.tell_bars(event);
            }
        }
    }

    /// On a line with two soldiers, nobody misses.
    fn cast_ray(&mut self, shooter: Actor) -> Result<(), Refusal> {
        let [a, b] = &self.soldiers;
        let hit = self.ids.rifle_hit.from(shooter).caller(self.ids.distance, (a.position - b.position).abs());
        self.world.apply(hit, if shooter == a.actor { b.actor } else { a.actor }).map(drop)
    }

    fn tell_bars(&mut self, event: &Event) {
        let why = match event.kind {
            EventKind::AttributeChanged { cause: Some(cause), .. } => {
                let source = self.soldiers.iter().find(|soldier| soldier.actor == cause.source);
                format!("  {} from {}", self.world.rules().name(cause.effect), source.map_or("nobody", |it| it.name))
            }
            _ => String::new(),
        };
        for soldier in &mut self.soldiers {
            if soldier.bar.hear(event) {
                soldier.news.get_or_insert_default().push_str(&why);
            }
        }
    }

    fn draw(&mut self) {
        for Soldier { name, bar, news, .. } in &mut self.soldiers {
            if let Some(why) = news.take() {
                println!("{:.2} s  {name:<3} {bar}{why}", self.world.now().as_secs_f32());
            }
        }
    }
}
