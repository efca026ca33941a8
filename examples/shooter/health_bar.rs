//! A health bar that reads the world once, and from then on knows only what events tell it.

use gas_core::{Actor, AttributeId, Event, EventKind, TagId, UnknownName, World};
use std::fmt;

const WIDTH: usize = 20;

pub struct HealthBar {
    actor: Actor,
    health: (AttributeId, f32),
    max_health: (AttributeId, f32),
    /// Each tag that it has a word for, and whether the actor holds it.
    badges: [(TagId, &'static str, bool); 3],
}

impl HealthBar {
    pub fn new(world: &World, actor: Actor) -> Result<Self, UnknownName> {
        let value = |name| world.rules().attribute(name).map(|id| (id, world.current(actor, id)));
        let badge = |name, word| world.rules().tag(name).map(|id| (id, word, world.has_tag(actor, id)));
        Ok(Self {
            actor,
            health: value("Health")?,
            max_health: value("MaxHealth")?,
            badges: [
                badge("Gameplay.DamageImmunity", "protected")?,
                badge("Status.Death.Dying", "dying")?,
                badge("Status.Death.Dead", "dead")?,
            ],
        })
    }

    /// Says whether the bar must be drawn again.
    pub fn hear(&mut self, event: &Event) -> bool {
        match event.kind {
            _ if event.actor != self.actor => false,
            EventKind::AttributeChanged { attribute, new, .. } => {
                let shown = [&mut self.health, &mut self.max_health].into_iter().find(|shown| shown.0 == attribute);
                shown.map(|shown| shown.1 = new).is_some()
            }
            EventKind::TagChanged { tag, held, .. } => {
                self.badges.iter_mut().find(|badge| badge.0 == tag).map(|badge| badge.2 = held).is_some()
            }
            _ => false,
        }
    }
}

impl fmt::Display for HealthBar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (health, most) = (self.health.1, self.max_health.1);
        let filled = "#".repeat((health / most * WIDTH as f32).ceil() as usize);
        write!(f, "[{filled:.<WIDTH$}] {health:>3}/{most}")?;
        self.badges.iter().filter(|badge| badge.2).try_for_each(|badge| write!(f, " {}", badge.1))
    }
}
