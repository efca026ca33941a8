//! Puts a saved actor into a world, with the actors that it refers to as despawned ones.

use super::Simulation;
use crate::difference::Difference;
use crate::id::*;
use crate::state::{ActorData, Giver, RequestOrigin};
use gas_schema::CueKind;

impl Simulation<'_> {
    /// Gives each of `saved` a slot, and returns the last one's handle. The caller has checked that there is room.
    pub fn settle_in(&mut self, saved: Vec<ActorData>) -> Actor {
        let rules = self.rules;
        let mut slot_for = |data: &ActorData| (data.id, self.state.occupy(rules, None).unwrap_or(Actor::NOBODY));
        let moves: Vec<(Actor, Actor)> = saved.iter().map(&mut slot_for).collect();
        for (mut data, &(_, actor)) in saved.into_iter().zip(&moves) {
            rename_actors(&mut data, |old| moves.iter().find(|it| it.0 == old).map_or(Actor::NOBODY, |it| it.1));
            forget_requests(&mut data);
            self.actor_mut(actor).replace_by(&ActorData { id: actor, ..data });
            self.state.link(rules, actor.slot());
            self.touch(actor);
        }
        self.work.despawned.extend(moves.iter().rev().skip(1).map(|it| it.1));
        let actor = moves.last().map_or(Actor::NOBODY, |it| it.1);
        let (now, work) = (self.state.now, &mut *self.work);
        let tell = &mut |actor, kind| work.emit(actor, kind, now);
        Difference::new(rules, now, CueKind::WhileActive, tell)
            .slot(&ActorData::default(), &self.state.actors[actor.slot()]);
        actor
    }

    /// Ends the step of an arrival. If the actor was saved under other rules, it follows these with no hook run.
    pub fn finish_arrival(&mut self, actor: Actor, kept_source_tags: Option<&[EffectId]>) {
        let Some(kept) = kept_source_tags else { return self.clean_up() };
        self.work.skips_hooks = true;
        self.adopt_actors(&[actor], kept);
        self.work.skips_hooks = false;
    }

    /// Takes from a newcomer what its old world held on it, and gives it this world's features and globals (KIT-2).
    pub fn join_world(&mut self, actor: Actor, held: &[Serial]) {
        self.remove_holds(&held.iter().map(|&serial| EffectHandle { actor, serial }).collect::<Vec<_>>());
        let features = self.state.features.iter().map(|&feature| Giver::Feature(feature));
        let active: Vec<Giver> =
            features.chain(self.state.globals.iter().map(|&global| Giver::Global(global))).collect();
        while self.take_back(actor, |gift| gift.giver != Giver::Host && !active.contains(&gift.giver)).is_ok() {}
        for giver in active {
            match giver {
                _ if self.actor(actor).kit().gifts.iter().any(|gift| gift.giver == giver) => {}
                Giver::Feature(feature) => drop(self.give_feature(actor, feature)),
                Giver::Global(global) => drop(self.give(actor, global, giver, None)),
                Giver::Host => {}
            }
        }
        if !self.work.touched.is_empty() {
            self.finish_step();
        }
    }
}

/// Rewrites every handle in an actor's data. What it holds on others stays behind.
fn rename_actors(data: &mut ActorData, new: impl Fn(Actor) -> Actor) {
    let mut rename = |actor: &mut Actor| *actor = new(*actor);
    data.effects.iter_mut().for_each(|effect| rename(&mut effect.spec.source));
    let Some(kit) = &mut data.abilities else { return };
    for run in &mut kit.running {
        run.holds.retain(|held| held.actor == data.id);
        run.trigger.targets.iter_mut().chain(run.holds.iter_mut().map(|held| &mut held.actor)).for_each(&mut rename);
    }
    for launch in &mut kit.launched {
        launch.targets.iter_mut().chain([&mut launch.spec.source]).for_each(&mut rename);
    }
}

/// NET-5: a prediction key of the old world would name some other request here.
fn forget_requests(data: &mut ActorData) {
    let of_effects = data.effects.iter_mut().flat_map(|effect| [&mut effect.tick.origin, &mut effect.expiry.origin]);
    let of_abilities = data.abilities.iter_mut().flat_map(|kit| {
        kit.running.iter_mut().map(|run| &mut run.origin).chain(kit.montage.as_mut().map(|it| &mut it.end.origin))
    });
    of_effects.chain(of_abilities).for_each(|origin| *origin = RequestOrigin::default());
}
