//! Encodes the header, fields, specs and actors of a save or a message.

use super::{ActorDetail, ByteFormat};
use crate::command::Request;
use crate::id::*;
use crate::rules::{Lookup, Rules};
use crate::state::*;
use gas_schema::{Context, Side};
use serde::Serialize;
use std::collections::BTreeMap;

pub(crate) struct Encoder<'a> {
    rules: &'a Rules,
    pub bytes: Vec<u8>,
    /// The name of each id written, by kind, if that is asked for.
    pub names: Option<BTreeMap<(&'static str, u16), &'a str>>,
    /// Whether the bytes are only to be hashed.
    pub is_for_checksum: bool,
}

struct Appender<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appender<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl<'a> Encoder<'a> {
    /// Makes an encoder that writes no header, for bytes that are embedded or hashed.
    pub fn bare(rules: &'a Rules) -> Self {
        Self { rules, bytes: Vec::with_capacity(256), names: None, is_for_checksum: false }
    }

    pub fn new(rules: &'a Rules, format: ByteFormat) -> Self {
        let mut encoder = Self::bare(rules);
        encoder.bytes.extend(format.magic());
        encoder.put((format.version(), rules.fingerprint().to_le_bytes()));
        encoder
    }

    pub fn finish(mut self) -> Vec<u8> {
        let checksum = crc32fast::hash(&self.bytes);
        self.bytes.extend(checksum.to_le_bytes());
        self.bytes
    }

    #[inline]
    pub fn put(&mut self, value: impl Serialize) {
        // Writing plain data to a `Vec` cannot fail.
        postcard::serialize_with_flavor(&value, Appender(&mut self.bytes)).unwrap_or(());
    }

    #[inline]
    pub fn id<I: Id + Lookup>(&mut self, id: I) {
        if let Some(names) = &mut self.names {
            names.insert((I::KIND, id.index() as u16), id.name_in(self.rules).unwrap_or_default());
        }
        self.put(id.index() as u16);
    }

    /// Writes fields that version 1 lacks. A checksum skips empty ones, so rules that need none keep their checksums.
    pub fn since_version_2(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        write(self);
        if self.is_for_checksum && self.bytes[start..].iter().all(|&byte| byte == 0) {
            self.bytes.truncate(start);
        }
    }

    /// Writes a length and then each item. An `Option` is written as a list of at most one.
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T, IntoIter: Clone>, mut item: impl FnMut(&mut Self, T)) {
        let items = items.into_iter();
        self.put(items.clone().count() as u32);
        items.for_each(|each| item(self, each));
    }

    pub fn ids<'i, I: Id + Lookup + 'i>(&mut self, ids: impl IntoIterator<Item = &'i I, IntoIter: Clone>) {
        self.list(ids, |encoder, &id| encoder.id(id));
    }

    /// Writes a handle as its spawn number and its slot, since two small numbers encode shorter than the packed one.
    pub fn handle(&mut self, actor: Actor) {
        self.put((actor.number(), actor.slot() as u32));
    }

    pub fn context(&mut self, context: Context) {
        self.put([context.causer, context.hit].map(|token| token.map(|token| token.0)));
    }

    fn carried(&mut self, carried: &Carried) {
        self.list(&carried.callers, |encoder, &(caller, value)| {
            encoder.id(caller);
            encoder.put(value);
        });
        self.ids(&carried.tags);
        self.context(carried.context);
    }

    fn trigger(&mut self, trigger: &Trigger) {
        self.list(&trigger.targets, |encoder, &target| encoder.handle(target));
        self.put(trigger.magnitude);
        self.carried(&trigger.carried);
    }

    pub fn request(&mut self, request: &Request) {
        match request {
            Request::Activate(activation) => self.variant(0, activation.ability),
            Request::Cancel(ability) => self.variant(1, *ability),
            Request::Press(input) => self.variant(2, *input),
            Request::Release(input) => self.variant(3, *input),
            Request::Event(event) => self.variant(4, event.tag),
        }
        request.trigger().into_iter().for_each(|trigger| self.trigger(trigger));
    }

    pub fn variant(&mut self, number: u8, id: impl Id + Lookup) {
        self.put(number);
        self.id(id);
    }

    pub fn global(&mut self, global: Global) {
        match global {
            Global::Effect(effect) => self.variant(0, effect),
            Global::Ability(ability) => self.variant(1, ability),
            Global::AbilitySet(set) => self.variant(2, set),
        }
    }

    /// Writes the modifiers of a snapshot or a despawned actor, which no longer change.
    fn fixed_modifiers(&mut self, modifiers: &[LastingModifier]) {
        self.list(modifiers.iter().filter(|modifier| modifier.on), |encoder, modifier| {
            encoder.id(modifier.effect);
            encoder.id(modifier.attribute);
            encoder.put((modifier.place, modifier.remaining()));
        });
    }

    pub fn spec(&mut self, spec: &Spec) {
        self.id(spec.effect);
        self.handle(spec.source);
        self.put(spec.level);
        self.list(&spec.payload, |encoder, payload| {
            encoder.carried(&payload.carried);
            encoder.ids(&payload.source_tags);
            encoder.list(&payload.snapshots, |encoder, snapshot| {
                encoder.id(snapshot.attribute);
                encoder.put((snapshot.side == Side::Source, snapshot.values));
                encoder
                    .fixed_modifiers(&payload.modifiers[snapshot.modifiers.0 as usize..snapshot.modifiers.1 as usize]);
            });
            encoder.since_version_2(|encoder| encoder.ids(&payload.cooldown_tags));
        });
    }

    pub fn actor(&mut self, state: &State, data: &ActorData, detail: ActorDetail) {
        self.put(detail);
        if detail == ActorDetail::Vacant {
            return;
        }
        let kit = data.kit();
        self.put(data.id.number());
        self.ids(&data.archetype);
        self.values(data);
        // Where the effects and abilities are written, the tags that they grant follow from them.
        let tags = data.tags.iter().filter(|count| count.loose > 0 || !detail.has_effects());
        self.list(tags, |encoder, count| {
            encoder.id(count.tag);
            encoder.put((count.loose, if detail.has_effects() { 0 } else { count.granted }));
        });
        if detail.has_effects() {
            self.put(data.last_serial);
            self.list(&data.effects, |encoder, effect| encoder.effect(data, effect));
            self.abilities(state, kit);
        }
        if detail.has_effects() || detail == ActorDetail::Outline {
            self.list(kit.montage, |encoder, montage| {
                encoder.id(montage.name);
                let told =
                    MontageData { run: Serial(0), end: Timer { due: montage.end.due, ..Timer::UNSET }, ..montage };
                let montage = if detail.has_effects() { montage } else { told };
                encoder.put((montage.run, montage.end));
            });
        }
        if detail.has_effects() || detail.is_saved() {
            self.list(&kit.launched, |encoder, (serial, spec)| {
                encoder.put(serial);
                encoder.spec(spec);
            });
        }
        match detail {
            ActorDetail::Saved => {
                self.put(data.draws);
                self.list(&kit.gifts, Self::gift);
            }
            ActorDetail::SavedDespawned => self.fixed_modifiers(&data.modifiers),
            ActorDetail::Outline => self.list(data.cues(self.rules.compiled()), |encoder, (cue, count)| {
                encoder.id(cue);
                encoder.put(count);
            }),
            _ => {}
        }
        if detail.has_effects() {
            self.since_version_2(|encoder| {
                encoder.list(&data.speeds, |encoder, speeds| {
                    encoder.put(speeds.time_scale);
                    encoder.list(&speeds.rates, Self::put);
                    encoder.list(speeds.kept(state.now), Self::put);
                })
            });
        }
    }

    fn values(&mut self, data: &ActorData) {
        self.list(&data.sets, |encoder, &(set, count)| {
            encoder.id(set);
            encoder.put(count);
        });
        self.list(data.present(), |encoder, (attribute, values)| {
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

    fn effect(&mut self, data: &ActorData, effect: &EffectData) {
        self.put((effect.serial, effect.count, effect.on));
        self.spec(&effect.spec);
        self.put(
            [(effect.duration, effect.expiry), (effect.period, effect.tick)]
                .map(|timer| (timer.0 != 0).then_some(timer)),
        );
        let defs = self.rules.compiled().effect(effect.spec.effect).lasting_modifiers();
        let places = defs
            .iter()
            .enumerate()
            .filter_map(|(place, def)| data.modifier_place(def.attribute, effect.serial, place as u16));
        self.list(places.map(|place| &data.modifiers[place]), |encoder, modifier| {
            encoder.id(modifier.attribute);
            encoder.put((modifier.magnitude, (modifier.spent > 0.0).then_some(modifier.spent)));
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
            encoder.list(run.holds.iter().filter(|&&held| state.effect(held).is_some()), |encoder, held| {
                encoder.handle(held.actor);
                encoder.put(held.serial);
            });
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
