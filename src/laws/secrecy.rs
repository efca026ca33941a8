//! Secrecy: nothing that is withheld from a client changes the bytes that it is sent (NET-13).

use crate::engines::CoreEngine;
use crate::random::SplitMix;
use gas_core::{Actor, AttributeId, Event, World};
use gas_schema::{ActorNumber, AttributeName, Happening, Replicate};

/// The update that a client would get now had something withheld been different, and what that is. There is none if
/// nothing is withheld, or if the difference reaches something that is told.
pub(crate) fn update_with_another_secret(
    engine: &CoreEngine,
    client: u32,
    relevant: Option<&[ActorNumber]>,
    random: &mut SplitMix,
) -> Option<(Vec<u8>, String)> {
    let (id, rules) = (engine.client(client)?, engine.world().rules());
    let attributes =
        || rules.source().attribute_sets.iter().flat_map(|set| &set.attributes).zip(rules.ids::<AttributeId>());
    if relevant.is_none() && attributes().all(|(it, _)| it.replicate == Replicate::All) {
        return None;
    }
    let owns = |actor| engine.served().owned(id).contains(&actor);
    let is_relevant =
        |actor: Actor| owns(actor) || relevant.is_none_or(|list| list.contains(&ActorNumber(actor.number())));
    let secrets_of = |actor| {
        let is_told = move |replicate| replicate == Replicate::All || (replicate == Replicate::Owner && owns(actor));
        attributes()
            .filter(move |(it, _)| !(is_relevant(actor) && is_told(it.replicate)))
            .map(move |(_, id)| (actor, id))
    };
    let secrets: Vec<_> = engine.world().actors().flat_map(secrets_of).collect();
    let &(actor, attribute) = secrets.get(random.up_to(secrets.len().checked_sub(1)? as u64) as usize)?;

    let mut server = engine.served().clone();
    let world = server.world_mut();
    world.set_base(actor, attribute, world.base(actor, attribute) + 1.0).ok()?;
    if relevant.is_some() {
        world.spawn_default();
    }
    let is_secret = |actor, name: &AttributeName| secrets_of(actor).any(|(_, id)| rules.name(id) == name.to_string());
    let is_withheld = |event: Event| {
        use Happening as H;
        match rules.entry(&event).happening {
            H::PreBaseChange { attribute, .. } | H::PostBaseChange { attribute, .. } | H::Clamped { attribute, .. } => {
                is_secret(event.actor, &attribute)
            }
            H::PreChange { attribute, .. } | H::PostChange { attribute, .. } => is_secret(event.actor, &attribute),
            _ => !is_relevant(event.actor),
        }
    };
    // A bound can move, and a despawned actor be forgotten, with no event.
    let told = |world: &World| {
        let mut actors = world.inspect().actors;
        actors.retain(|it| engine.handle(it.number).is_some_and(is_relevant));
        for state in &mut actors {
            state.attributes.retain(|it| engine.handle(state.number).is_some_and(|actor| !is_secret(actor, &it.name)));
            state.draws = 0;
        }
        actors
    };
    let stays_secret = world.drain_events().all(is_withheld) && told(world) == told(engine.world());
    Some((server.update(id).filter(|_| stays_secret)?, format!("{} of {actor:?}", rules.name(attribute))))
}
