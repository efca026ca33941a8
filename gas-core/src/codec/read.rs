//! Decodes and validates the header, fields and specs of a save or a message.

use super::{ByteFormat, DecodeError, Decoded, ensure};
use crate::command::{Activation, GameplayEvent, Request};
use crate::id::*;
use crate::modifier::AddedModifier;
use crate::rules::{Lookup, Rules};
use crate::state::*;
use gas_schema::{Context, Side, Token, Word};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The name of each id in a save, by kind.
pub(crate) type IdMap<'a> = BTreeMap<(&'a str, u16), &'a str>;

pub(crate) struct Decoder<'a> {
    pub rules: &'a Rules,
    bytes: &'a [u8],
    pub(super) version: u8,
    /// Whether the writer had these same rules.
    pub same_rules: bool,
    /// The save's own names for its ids, which are set only if it comes from other rules.
    pub names: Option<IdMap<'a>>,
}

impl<'a> Decoder<'a> {
    pub fn new(rules: &'a Rules, format: ByteFormat, bytes: &'a [u8]) -> Decoded<Self> {
        if bytes.len() > format.most_bytes() {
            return Err(DecodeError::TooLarge);
        }
        let cut_short = format.magic().starts_with(bytes);
        let rest = bytes.strip_prefix(format.magic()).ok_or(if cut_short {
            DecodeError::Corrupt
        } else {
            DecodeError::WrongKind
        })?;
        let (body, checksum) = rest.split_last_chunk().ok_or(DecodeError::Corrupt)?;
        ensure(crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) == u32::from_le_bytes(*checksum))?;
        let mut decoder = Self { rules, bytes: body, version: 0, same_rules: false, names: None };
        decoder.version = decoder.take()?;
        if !format.reads(decoder.version) {
            return Err(DecodeError::Version(decoder.version));
        }
        // An older engine may have read the same rules otherwise, as it did `period = 0`.
        decoder.same_rules =
            u64::from_le_bytes(decoder.take()?) == rules.fingerprint() && decoder.version == format.version();
        if decoder.same_rules || matches!(format, ByteFormat::Save | ByteFormat::Actor) {
            Ok(decoder)
        } else {
            Err(DecodeError::OtherRules)
        }
    }

    pub fn finish(self) -> Decoded<()> {
        ensure(self.bytes.is_empty())
    }

    #[inline]
    pub fn take<T: Deserialize<'a>>(&mut self) -> Decoded<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(|_| DecodeError::Corrupt)?;
        self.bytes = rest;
        Ok(value)
    }

    /// Reads fields that version 1 lacks.
    pub fn since_version_2<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<T> {
        if self.version < 2 { Ok(T::default()) } else { read(self) }
    }

    pub fn number(&mut self) -> Decoded<f32> {
        self.take().and_then(finite)
    }

    #[inline]
    pub fn id<I: Id + Lookup>(&mut self) -> Decoded<I> {
        let index = self.take()?;
        let id = match &self.names {
            Some(names) => names.get(&(I::KIND, index)).and_then(|name| I::find_in(self.rules, name)),
            None => Some(I::new(index)).filter(|&id| self.rules.knows(id)),
        };
        id.ok_or(DecodeError::Corrupt)
    }

    /// Each of the save's names that the rules lack.
    pub fn missing(&self) -> BTreeSet<String> {
        macro_rules! has {
            ($kind:expr, $name:expr; $($id:ty),+) => {
                $($kind == <$id>::KIND && <$id>::find_in(self.rules, $name).is_some())||+
            };
        }
        let lacks = |(&(kind, _), name): (&(&str, u16), &&str)| {
            let known = has!(kind, name; AttributeId, AttributeSetId, EffectId, AbilityId, AbilitySetId, ArchetypeId)
                || has!(kind, name; FeatureId, ExperienceId, TagId, CallerId, MontageId);
            (!known).then(|| format!("{kind} `{name}`"))
        };
        self.names.iter().flatten().filter_map(lacks).collect()
    }

    /// Reads a list. Nothing is reserved for the stated length, so a false one cannot exhaust memory.
    pub fn list<T, C: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Decoded<T>) -> Decoded<C> {
        (0..self.take::<u32>()?).map(|_| item(self)).collect()
    }

    pub fn optional<T>(&mut self, item: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<Option<T>> {
        if self.take()? { item(self).map(Some) } else { Ok(None) }
    }

    /// Reads a choice, which is written as its place among its alternatives.
    pub fn word<W: Word>(&mut self) -> Decoded<W> {
        W::ALL.get(usize::from(self.take::<u8>()?)).copied().ok_or(DecodeError::Corrupt)
    }

    pub fn handle(&mut self) -> Decoded<Actor> {
        let (number, slot): (u64, u32) = self.take()?;
        ensure(number <= Actor::MAX_NUMBER && slot as usize <= Actor::MAX_SLOTS)?;
        Ok(Actor::new(number, slot as usize))
    }

    pub fn context(&mut self) -> Decoded<Context> {
        let [causer, hit] = self.take::<[Option<u64>; 2]>()?.map(|token| token.map(Token));
        Ok(Context { causer, hit })
    }

    fn carried(&mut self) -> Decoded<Carried> {
        let callers = self.list(|decoder| Ok((decoder.id()?, decoder.number()?)))?;
        Ok(Carried { callers, tags: self.list(Self::id)?, context: self.context()? })
    }

    pub(super) fn trigger(&mut self) -> Decoded<Trigger> {
        Ok(Trigger { targets: self.list(Self::handle)?, magnitude: self.number()?, carried: self.carried()? })
    }

    pub fn request(&mut self) -> Decoded<Request> {
        Ok(match self.take::<u8>()? {
            0 => Request::Activate(Activation { ability: self.id()?, trigger: self.trigger()? }),
            1 => Request::Cancel(self.id()?),
            2 => Request::Press(self.id()?),
            3 => Request::Release(self.id()?),
            4 => Request::Event(GameplayEvent { tag: self.id()?, trigger: self.trigger()? }),
            _ => return Err(DecodeError::Corrupt),
        })
    }

    pub fn global(&mut self) -> Decoded<Global> {
        match self.take::<u8>()? {
            0 => self.id().map(Global::Effect),
            1 => self.id().map(Global::Ability),
            2 => self.id().map(Global::AbilitySet),
            _ => Err(DecodeError::Corrupt),
        }
    }

    /// Reads the modifiers of a snapshot or a despawned actor, less any that their effect no longer has.
    pub(super) fn fixed_modifiers(&mut self) -> Decoded<Vec<LastingModifier>> {
        let mut serial = Serial::default();
        let all: Vec<Option<LastingModifier>> = self.list(|decoder| {
            let (effect, attribute, place, magnitude) =
                (decoder.id()?, decoder.id()?, decoder.take::<u16>()?, decoder.number()?);
            if let Some(operation) = decoder.since_version_2(|decoder| decoder.optional(Self::word))? {
                let added = AddedModifier { attribute, operation, magnitude };
                // The effect may have more modifiers of its own now, and an added one comes after them.
                let own = decoder.rules.compiled().effect(effect).modifiers.len();
                let place = place.max(u16::try_from(own).unwrap_or(u16::MAX));
                return Ok(Some(added.lasting(serial.advance(), effect, place, true)));
            }
            let defs = (0..=u16::MAX).zip(decoder.rules.compiled().effect(effect).lasting_modifiers());
            let nearest =
                defs.filter(|(_, def)| def.attribute == attribute).min_by_key(|(other, _)| other.abs_diff(place));
            Ok(nearest.map(|(place, def)| LastingModifier {
                magnitude,
                ..def.lasting(serial.advance(), effect, place, true)
            }))
        })?;
        Ok(all.into_iter().flatten().collect())
    }

    pub fn spec(&mut self) -> Decoded<Spec> {
        Ok(Spec {
            effect: self.id()?,
            source: self.handle()?,
            level: self.number()?,
            payload: self.optional(Self::payload)?,
        })
    }

    fn payload(&mut self) -> Decoded<Arc<SpecPayload>> {
        let (carried, source_tags, mut modifiers) = (self.carried()?, self.list(Self::id)?, Vec::new());
        let snapshots = self.list(|decoder| {
            let (attribute, (of_source, values)) = (decoder.id()?, decoder.take::<(bool, Option<AttributeValues>)>()?);
            ensure(
                values.is_none_or(|v| [v.base, v.current, v.start, v.min, v.max].iter().all(|value| value.is_finite())),
            )?;
            let first = modifiers.len() as u32;
            modifiers.extend(decoder.fixed_modifiers()?);
            let side = if of_source { Side::Source } else { Side::Target };
            Ok(Snapshot { side, attribute, values, modifiers: (first, modifiers.len() as u32) })
        })?;
        let cooldown_tags = self.since_version_2(|decoder| decoder.list(Self::id))?;
        let added = |decoder: &mut Self| {
            Ok(AddedModifier { attribute: decoder.id()?, operation: decoder.word()?, magnitude: decoder.number()? })
        };
        let added = self.since_version_2(|decoder| decoder.list(added))?;
        Ok(Arc::new(SpecPayload { carried, source_tags, cooldown_tags, snapshots, modifiers, added }))
    }
}

/// NUM-2 holds for every number that a world keeps.
pub(super) fn finite(value: f32) -> Decoded<f32> {
    ensure(value.is_finite()).map(|()| value + 0.0)
}
