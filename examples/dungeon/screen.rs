//! What a player sees: a buff bar that only events drive, damage numbers, and tooltips.

use crate::Result;
use gas_core::{AbilityId, Actor, EffectHandle, Event, EventKind, World};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Default)]
pub struct Screen {
    buffs: BTreeMap<EffectHandle, Buff>,
}

struct Buff {
    icon: String,
    stacks: u16,
    expiry: Option<Duration>,
}

impl Screen {
    /// A prediction, its undo and the server's news all come as the same events.
    pub fn hear(&mut self, view: &World, hero: Actor, event: Event) -> Result<()> {
        let (rules, now) = (view.rules(), event.time().as_secs_f32());
        if event.actor == hero && self.follow_buffs(view, event).is_some() {
            println!("{now:5.2}  buffs: {}", self.buff_bar(event.time()));
        }
        match event.kind {
            EventKind::Granted { ability, .. } => println!("{now:5.2}  {}", ability_tooltip(view, hero, ability)?),
            EventKind::EffectAdded { handle, effect, .. } if effect == rules.effect("Ring")? => {
                for affix in view.magnitudes(handle)? {
                    println!("{now:5.2}  a ring of +{} {}", affix.value, label(view, affix.attribute));
                }
            }
            EventKind::Notified { name, value, source, tags, .. }
                if name == rules.notification("Hurt")? && event.actor == hero =>
            {
                let kind = if tags.has(rules, rules.tag("Damage.Fire")?) { "fire" } else { "plain" };
                println!("{now:5.2}  takes {value} {kind} damage from monster {}", source.number());
            }
            EventKind::Despawned => println!("{now:5.2}  monster {} is slain", event.actor.number()),
            _ => {}
        }
        Ok(())
    }

    /// Gives `None` if the event leaves the bar as it is.
    fn follow_buffs(&mut self, view: &World, event: Event) -> Option<()> {
        let expiry = |left: Option<Duration>| left.map(|left| event.time() + left);
        match event.kind {
            EventKind::EffectAdded { handle, effect, left, .. } => {
                let icon = view.rules().effect_data(effect).text("icon")?.to_owned();
                self.buffs.insert(handle, Buff { icon, stacks: 1, expiry: expiry(left) });
            }
            EventKind::EffectRestacked { handle, count, left, .. } => {
                let buff = self.buffs.get_mut(&handle)?;
                (buff.stacks, buff.expiry) = (count, expiry(left));
            }
            EventKind::StacksLowered { handle, count, .. } => self.buffs.get_mut(&handle)?.stacks = count,
            EventKind::EffectShifted { handle, left, .. } | EventKind::EffectRescheduled { handle, left, .. } => {
                self.buffs.get_mut(&handle)?.expiry = expiry(Some(left));
            }
            EventKind::EffectRateChanged { handle, left, .. } => self.buffs.get_mut(&handle)?.expiry = expiry(left),
            EventKind::EffectRemoved { handle, .. } => drop(self.buffs.remove(&handle)?),
            EventKind::Despawned => self.buffs.clear(),
            _ => return None,
        }
        Some(())
    }

    fn buff_bar(&self, now: Duration) -> String {
        let show = |Buff { icon, stacks, expiry }: &Buff| match expiry {
            Some(expiry) => format!("[{icon} x{stacks} {:.1} s]", expiry.saturating_sub(now).as_secs_f32()),
            None => format!("[{icon}]"),
        };
        self.buffs.values().map(show).collect::<Vec<_>>().join(" ")
    }
}

fn ability_tooltip(view: &World, hero: Actor, ability: AbilityId) -> Result<String> {
    let (rules, price) = (view.rules(), view.price(hero, ability)?);
    let costs: Vec<_> =
        price.costs.iter().map(|&(attribute, cost)| format!("{cost} {}", label(view, attribute))).collect();
    let text = rules.ability_data(ability).text("text").unwrap_or_default();
    Ok(format!(
        "{}: {text}. It costs {}, and is ready again after {:?}.",
        rules.name(ability),
        costs.join(" and "),
        price.cooldown
    ))
}

fn label(view: &World, attribute: gas_core::AttributeId) -> &str {
    view.rules().attribute_data(attribute).text("label").unwrap_or(view.rules().name(attribute))
}
