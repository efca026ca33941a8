//! Encodes an actor: whole for a save, or as much as one client may know (NET-8, NET-13).

use super::{ActorDetail, Encoder};
use crate::id::*;
use crate::state::*;
use std::sync::Arc;

impl<'a> Encoder<'a> {
    pub fn actor(&mut self, state: &State, data: &ActorData, detail: ActorDetail) {
        self.put(detail);
        if matches!(detail, ActorDetail::Vacant | ActorDetail::Withheld) {
            return;
        }
        let kit = data.kit();
        self.put(data.id.number());
        self.ids(&data.archetype);
        if !detail.is_saved() {
            self.put(self.audience.is_some_and(|audience| audience.owns(data.id)));
        }
        self.values(data);
        // Where the effects and abilities are written, the tags that they grant follow from them.
        let tags = data.tags.iter().filter(|count| count.loose > 0 || !detail.has_effects());
        self.list(tags, |encoder, count| {
            encoder.id(count.tag);
            encoder.put((count.loose, if detail.has_effects() { 0 } else { count.granted }));
        });
        if detail.has_effects() {
            self.put(data.last_serial);
            self.list(&data.effects, |encoder, effect| {
                encoder.effect(effect);
                encoder.magnitudes(data, effect);
            });
            self.abilities(state, kit);
        }
        if detail.has_effects() || detail == ActorDetail::Outline {
            self.list(kit.montage, |encoder, montage| {
                encoder.id(montage.name);
                let told =
                    MontageData { run: Serial(0), end: Timer { due: montage.end.due, ..Timer::UNSET }, ..montage };
                let montage = if detail.has_effects() { montage } else { told };
                encoder.put((montage.run, montage.end));
                encoder.for_queries(|encoder| encoder.put(montage.length));
            });
        }
        if detail.has_effects() || detail.is_saved() {
            self.list(&kit.launched, |encoder, Launch { serial, spec, targets }| {
                encoder.put(serial);
                encoder.spec(spec);
                encoder.for_queries(|encoder| encoder.list(targets, |encoder, &target| encoder.handle(target)));
            });
        }
        match detail {
            ActorDetail::Saved => {
                self.put(data.draws);
                self.list(&kit.gifts, Self::gift);
                self.since_version_2(|encoder| encoder.put(data.own_stream.as_deref()));
            }
            ActorDetail::SavedDespawned => self.fixed_modifiers(&data.modifiers),
            ActorDetail::Outline => self.outline(data),
            _ => {}
        }
        if detail.has_effects() {
            // An update counts from time 0, so that an actor's bytes do not change while nothing happens to it.
            let then = if detail.is_saved() { state.now } else { 0 };
            self.since_version_2(|encoder| {
                encoder.list(&data.speeds, |encoder, speeds| {
                    encoder.put(speeds.time_scale);
                    encoder.list(&speeds.rates, Self::put);
                    encoder.list(speeds.kept(then), Self::put);
                })
            });
        }
    }

    /// NET-8: writes the cues of an actor that is not `full`, and the effects that the client's actors put on it.
    fn outline(&mut self, data: &ActorData) {
        self.list(data.cues(self.rules.compiled()), |encoder, (cue, count)| {
            encoder.id(cue);
            encoder.put(count);
        });
        let audience = self.audience;
        let own = data.effects.iter().filter(|effect| audience.is_some_and(|it| it.owns(effect.spec.source)));
        self.list(own, |encoder, effect| {
            let mut told = effect.clone();
            (told.tick.origin, told.expiry.origin) = Default::default();
            if let Some(payload) = told.spec.payload.as_mut().map(Arc::make_mut) {
                (payload.snapshots, payload.modifiers) = Default::default();
            }
            encoder.effect(&told);
        });
    }

    /// Whether an attribute of an actor is written (NET-13).
    fn is_told(&self, actor: Actor) -> impl Fn(AttributeId) -> bool + Copy + use<'a> {
        let (rules, is_owned) = (self.rules.compiled(), self.audience.map(|audience| audience.owns(actor)));
        move |attribute| is_owned.is_none_or(|is_owned| !rules.attribute(attribute).is_withheld(is_owned))
    }

    fn values(&mut self, data: &ActorData) {
        self.list(&data.sets, |encoder, &(set, count)| {
            encoder.id(set);
            encoder.put(count);
        });
        let is_told = self.is_told(data.id);
        self.list(data.present().filter(|(attribute, _)| is_told(*attribute)), |encoder, (attribute, values)| {
            encoder.id(attribute);
            let unless = |value: f32, usual: f32| (value != usual).then_some(value);
            encoder.put((
                values.base,
                unless(values.current, values.base),
                unless(values.min, f32::MIN),
                unless(values.max, f32::MAX),
            ));
        });
    }

    fn effect(&mut self, effect: &EffectData) {
        self.put((effect.serial, effect.count, effect.on));
        self.spec(&effect.spec);
        self.put(
            [(effect.duration, effect.expiry), (effect.period, effect.tick)]
                .map(|timer| (timer.0 != 0).then_some(timer)),
        );
    }

    fn magnitudes(&mut self, data: &ActorData, effect: &EffectData) {
        let (rules, is_told) = (self.rules.compiled(), self.is_told(data.id));
        let own =
            (0..=u16::MAX).zip(rules.effect(effect.spec.effect).lasting_modifiers().iter().map(|def| def.attribute));
        let all = own.chain(effect.spec.lasting_added(rules).map(|(place, added)| (place, added.attribute)));
        let places =
            all.filter(|it| is_told(it.1)).filter_map(|(place, of)| data.modifier_place(of, effect.serial, place));
        let is_partial = self.audience.is_some_and(|audience| audience.is_partial);
        self.list(places.map(|place| &data.modifiers[place]), |encoder, modifier| {
            // NET-13: a live magnitude could give away what it reads, so the client computes its own.
            let is_hidden = is_partial && rules.modifier(modifier).is_some_and(|def| def.live);
            encoder.id(modifier.attribute);
            encoder.put((
                if is_hidden { 0.0 } else { modifier.magnitude },
                (modifier.spent > 0.0).then_some(modifier.spent),
            ));
        });
    }

    fn abilities(&mut self, state: &State, kit: &AbilityData) {
        self.list(&kit.grants, |encoder, grant| {
            encoder.id(grant.ability);
            encoder.ids(&grant.input);
            encoder.put((grant.serial, grant.level, grant.source.map(|token| token.0), grant.noted, grant.by_effect));
            encoder.since_version_2(|encoder| encoder.put(grant.removal as u8));
        });
        self.list(&kit.running, |encoder, run| {
            let shape = encoder.rules.compiled().ability(run.ability).script.shape();
            encoder.put((
                run.serial,
                run.grant,
                run.started,
                run.origin,
                shape.to_le_bytes(),
                run.site.map(|site| site as u32),
            ));
            encoder.trigger(&run.trigger);
            // Adding 1 wraps `NEVER` to 0, so a wait with no due time takes one byte.
            encoder.list(&run.times, |encoder, due| encoder.put(due.wrapping_add(1)));
            encoder.list(&run.locals, Self::put);
            // NET-13: whether a held effect is still there may be withheld.
            let is_partial = encoder.audience.is_some_and(|audience| audience.is_partial);
            encoder.list(
                run.holds.iter().filter(|&&held| is_partial || state.effect(held).is_some()),
                |encoder, held| {
                    encoder.handle(held.actor);
                    encoder.put(held.serial);
                },
            );
        });
        self.ids(&kit.inputs_down);
        self.since_version_2(|encoder| encoder.ids(&kit.client_inputs));
        self.list(&kit.refused_grants, Self::put);
    }

    fn gift(&mut self, gift: &Gift) {
        self.put(gift.serial);
        match gift.giver {
            Giver::Host => self.put(0u8),
            Giver::Feature(feature) => self.variant(1, feature),
            Giver::Global(global) => {
                self.put(2u8);
                self.global(global);
            }
        }
        self.ids(&gift.sets);
        self.list(&gift.stacks, Self::put);
        self.list(&gift.grants, Self::put);
    }
}
