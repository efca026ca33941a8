//! Encodes the header, fields and specs of a save or a message.

use super::ByteFormat;
use crate::command::Request;
use crate::id::*;
use crate::rules::{Lookup, Rules};
use crate::state::*;
use gas_schema::{Context, Side};
use serde::Serialize;
use std::collections::BTreeMap;

pub(crate) struct Encoder<'a> {
    pub(super) rules: &'a Rules,
    pub bytes: Vec<u8>,
    /// The name of each id written, by kind, if that is asked for.
    pub names: Option<BTreeMap<(&'static str, u16), &'a str>>,
    /// Whether the bytes are only to be hashed.
    pub is_for_checksum: bool,
    /// The client that actors are written for. A save has none.
    pub audience: Option<Audience<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Audience<'a> {
    /// The client's own actors, sorted.
    pub owned: &'a [Actor],
    /// Whether anything may be withheld from it.
    pub is_partial: bool,
}

impl Audience<'_> {
    pub fn owns(self, actor: Actor) -> bool {
        self.owned.binary_search(&actor).is_ok()
    }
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
        Self { rules, bytes: Vec::with_capacity(256), names: None, is_for_checksum: false, audience: None }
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

    /// Writes fields of version 2 that only queries read. A checksum skips them, since no rule depends on them.
    pub(super) fn for_queries(&mut self, write: impl FnOnce(&mut Self)) {
        if !self.is_for_checksum {
            write(self);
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

    pub(super) fn trigger(&mut self, trigger: &Trigger) {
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
    pub(super) fn fixed_modifiers(&mut self, modifiers: &[LastingModifier]) {
        self.list(modifiers.iter().filter(|modifier| modifier.on), |encoder, modifier| {
            encoder.id(modifier.effect);
            encoder.id(modifier.attribute);
            encoder.put((modifier.place, modifier.remaining()));
            let is_added = encoder.rules.compiled().modifier(modifier).is_none();
            encoder.since_version_2(|encoder| encoder.put(is_added.then_some(modifier.operation as u8)));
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
            encoder.since_version_2(|encoder| {
                encoder.list(&payload.added, |encoder, added| {
                    encoder.id(added.attribute);
                    encoder.put((added.operation as u8, added.magnitude));
                })
            });
        });
    }
}
