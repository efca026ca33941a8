//! Decodes an actor, and checks every invariant that the engine relies on.

use super::read::finite;
use super::{ActorDetail, DecodeError, Decoded, Decoder, ensure};
use crate::id::*;
use crate::numbers::{END_OF_TIME, LONGEST, MILLISECOND, NEVER, Time};
use crate::rules::{Lifespan, WaitDef};
use crate::state::*;
use crate::tag::TagCount;
use gas_schema::Token;

fn oldest_first(serials: impl Iterator<Item = Serial>, last: Serial) -> Decoded<()> {
    ensure(serials.chain([Serial(last.0.saturating_add(1))]).is_sorted_by(|a, b| a < b))
}

impl Decoder<'_> {
    /// Reads an actor. The caller must count its references and queue its timers, with [`State::link`].
    pub fn actor(&mut self, slot: usize, now: Time) -> Decoded<(ActorDetail, ActorData)> {
        let (detail, mut data) = (self.take()?, ActorData::default());
        data.life = match detail {
            ActorDetail::Vacant | ActorDetail::Withheld => return Ok((detail, data)),
            ActorDetail::Saved | ActorDetail::Simulated => SlotState::Simulated,
            ActorDetail::Full => SlotState::Frozen,
            ActorDetail::Outline => SlotState::Outline,
            ActorDetail::SavedDespawned | ActorDetail::Despawned => SlotState::Despawned,
        };
        let number = self.take()?;
        ensure(number < Actor::MAX_NUMBER && slot < Actor::MAX_SLOTS)?;
        (data.id, data.archetype) = (Actor::new(number, slot), self.optional(Self::id)?);
        let is_owned = if detail.is_saved() { None } else { Some(self.take()?) };
        self.values(&mut data, is_owned)?;
        data.tags =
            self.list(|decoder| Ok(TagCount { tag: decoder.id()?, loose: decoder.take()?, granted: decoder.take()? }))?;
        let mut kit = AbilityData::default();
        if detail.has_effects() {
            data.last_serial = self.take()?;
            ensure(data.last_serial.0 < u64::MAX / 2)?;
            data.effects = self.list(|decoder| {
                let effect = decoder.effect(now)?;
                decoder.magnitudes(&effect, &mut data.modifiers).map(|()| effect)
            })?;
            oldest_first(data.effects.iter().map(|effect| effect.serial), data.last_serial)?;
            self.abilities(&mut kit, data.last_serial, now)?;
        }
        if detail.has_effects() || detail == ActorDetail::Outline {
            kit.montage = self.optional(|decoder| {
                let (name, run, end): (_, _, Timer) = (decoder.id()?, decoder.take()?, decoder.take()?);
                // Version 1 has no length, so what is left stands in for it.
                let length = decoder.since_version_2(Self::take::<Time>)?;
                Ok(MontageData {
                    name,
                    run,
                    end,
                    length: if length == 0 { end.due.saturating_sub(now) } else { length },
                })
            })?;
        }
        if detail.has_effects() || detail.is_saved() {
            kit.launched = self.list(|decoder| {
                Ok(Launch {
                    serial: decoder.take()?,
                    spec: decoder.spec()?,
                    targets: decoder.since_version_2(|decoder| decoder.list(Self::handle))?,
                })
            })?;
            oldest_first(
                kit.launched.iter().map(|launch| launch.serial),
                if detail.has_effects() { data.last_serial } else { Serial(u64::MAX) },
            )?;
        }
        match detail {
            ActorDetail::Saved => {
                (data.draws, kit.gifts) = (self.take()?, self.list(Self::gift)?);
                data.own_stream = self.since_version_2(Self::take::<Option<_>>)?.map(Box::new);
            }
            ActorDetail::SavedDespawned => data.modifiers = self.fixed_modifiers()?,
            ActorDetail::Outline => {
                kit.replicated_cues = self.list(|decoder| Ok((decoder.id()?, decoder.take::<u16>()?.into())))?;
                data.effects = self.list(|decoder| decoder.effect(now))?;
                oldest_first(data.effects.iter().map(|effect| effect.serial), Serial(u64::MAX / 2))?;
            }
            _ => {}
        }
        data.index_modifiers();
        self.count_tags(&mut data, &kit);
        data.abilities = (kit != NO_ABILITIES).then(|| Box::new(kit));
        if detail.has_effects() {
            data.speeds = self.since_version_2(|decoder| {
                decoder.optional(|decoder| decoder.speeds(if detail.is_saved() { now } else { 0 }, now))
            })?;
            data.tidy_speeds();
        }
        if self.version < 2 {
            // Version 1 had no limit on what is left of a timer, so a far due time must not be taken for a paused one.
            data.due_times_mut().for_each(|(_, due)| *due = (now + END_OF_TIME).min(*due));
        }
        Ok((detail, data))
    }

    /// `then` is the time for which the writer gave what is left of each timer.
    fn speeds(&mut self, then: Time, now: Time) -> Decoded<Box<TimerSpeeds>> {
        let mut speeds = Box::<TimerSpeeds>::default();
        speeds.time_scale = self.number()?;
        speeds.rates = self.list(|decoder| Ok((decoder.take()?, decoder.number()?)))?;
        for (key, left) in self.list::<_, Vec<_>>(Self::take)? {
            speeds.set_left_at(key, left, then, now);
        }
        Ok(speeds)
    }

    /// `is_owned` says, for an update, whether the client owns the actor.
    fn values(&mut self, data: &mut ActorData, is_owned: Option<bool>) -> Decoded<()> {
        let rules = self.rules.compiled();
        data.sets = self.list(|decoder| Ok((decoder.id()?, decoder.take()?)))?;
        data.sets.sort_unstable();
        ensure(data.sets.is_sorted_by(|a, b| a.0 < b.0) && data.sets.iter().all(|&(_, count)| count > 0))?;
        data.attributes = vec![AttributeData::default(); rules.attributes.len()];
        let stored = |base, current, min, max| AttributeData {
            base,
            current,
            reported: current,
            min,
            max,
            present: true,
            ..AttributeData::default()
        };
        // An attribute that is new since the save starts from its declared base.
        for attribute in data.sets.iter().flat_map(|&(set, _)| rules.attributes_of(set)) {
            let base = rules.attribute(attribute).base;
            data.attributes[attribute.index()] = stored(base, base, f32::MIN, f32::MAX);
        }
        for (values, def) in data.attributes.iter_mut().zip(&rules.attributes) {
            if is_owned.is_some_and(|is_owned| def.is_withheld(is_owned)) {
                *values = AttributeData { withheld: true, ..AttributeData::default() };
            }
        }
        self.list(|decoder| {
            let (values, base) = (data.attribute_mut(decoder.id()?), decoder.number()?);
            let mut or = |usual| finite(decoder.take::<Option<f32>>()?.unwrap_or(usual));
            ensure(values.present)?;
            *values = stored(base, or(base)?, or(f32::MIN)?, or(f32::MAX)?);
            Ok(())
        })
    }

    /// TAG-2: adds what the effects and running abilities grant.
    fn count_tags(&self, data: &mut ActorData, kit: &AbilityData) {
        let rules = self.rules.compiled();
        let by_effects = data
            .effects
            .iter()
            .filter(|effect| effect.on && data.life != SlotState::Outline)
            .flat_map(|effect| effect.spec.granted_tags(rules));
        let by_abilities = kit.running.iter().flat_map(|run| &rules.ability(run.ability).grants);
        data.tags.extend(by_effects.chain(by_abilities.copied()).map(|tag| TagCount { tag, loose: 0, granted: 1 }));
        data.tags.retain(|count| count.total() > 0);
        data.tags.sort_unstable_by_key(|count| count.tag);
        data.tags.dedup_by(|next, kept| {
            let same = next.tag == kept.tag;
            if same {
                (kept.loose, kept.granted) =
                    (kept.loose.saturating_add(next.loose), kept.granted.saturating_add(next.granted));
            }
            same
        });
    }

    fn effect(&mut self, now: Time) -> Decoded<EffectData> {
        let ((serial, count, on), spec) = (self.take()?, self.spec()?);
        let def = self.rules.compiled().effect(spec.effect);
        if matches!(def.lifespan, Lifespan::Instant) {
            return Err(DecodeError::Missing(vec![format!("lasting effect `{}`", self.rules.name(spec.effect))]));
        }
        let timers: [Option<(Time, Timer)>; 2] = self.take()?;
        let is_sound = |&(length, timer): &(Time, Timer)| (MILLISECOND..=LONGEST).contains(&length) && timer.due >= now;
        ensure(count > 0 && timers.iter().flatten().all(is_sound))?;
        let [(duration, expiry), (period, tick)] = timers.map(|timer| timer.unwrap_or((0, Timer::UNSET)));
        Ok(EffectData { expiry, tick, serial, spec, duration, period, count, on, spent: false, switches: 0 })
    }

    /// Adds an effect's lasting modifiers to `modifiers`, with the magnitudes that were written for their attributes.
    fn magnitudes(&mut self, effect: &EffectData, modifiers: &mut Vec<LastingModifier>) -> Decoded<()> {
        let mut written: Vec<(AttributeId, f32, f32)> = self.list(|decoder| {
            Ok((decoder.id()?, decoder.number()?, finite(decoder.take::<Option<f32>>()?.unwrap_or(0.0))?))
        })?;
        let (rules, &EffectData { serial, on, ref spec, .. }) = (self.rules.compiled(), effect);
        let own = (0..=u16::MAX).zip(rules.effect(spec.effect).lasting_modifiers());
        let own = own.map(|(place, def)| def.lasting(serial, spec.effect, place, on));
        let added = spec.lasting_added(rules).map(|(place, added)| added.lasting(serial, spec.effect, place, on));
        for mut lasting in own.chain(added) {
            if let Some(found) = written.iter().position(|entry| entry.0 == lasting.attribute) {
                (_, lasting.magnitude, lasting.spent) = written.remove(found);
            }
            modifiers.push(lasting);
        }
        Ok(())
    }

    fn abilities(&mut self, kit: &mut AbilityData, last: Serial, now: Time) -> Decoded<()> {
        kit.grants = self.list(|decoder| {
            let (ability, input, serial, level) =
                (decoder.id()?, decoder.optional(Self::id)?, decoder.take()?, decoder.number()?);
            let (source, noted, by_effect): (Option<u64>, _, _) = decoder.take()?;
            let removal = decoder.since_version_2(Self::word)?;
            Ok(GrantData { serial, ability, level, input, source: source.map(Token), noted, by_effect, removal })
        })?;
        oldest_first(kit.grants.iter().map(|grant| grant.serial), last)?;
        kit.running = self.list(|decoder| decoder.run(kit, now))?;
        oldest_first(kit.running.iter().map(|run| run.serial), last)?;
        kit.inputs_down = self.list(Self::id)?;
        kit.inputs_down.sort_unstable();
        kit.client_inputs = self.since_version_2(|decoder| decoder.list(Self::id))?;
        kit.refused_grants = self.list(Self::take)?;
        Ok(())
    }

    /// Reads a running ability. If its script has changed shape, it gets no wait site and is cancelled later.
    fn run(&mut self, kit: &AbilityData, now: Time) -> Decoded<RunData> {
        let (serial, grant, started, origin, shape, site): (_, _, _, _, _, Option<u32>) = self.take()?;
        let mut run = RunData::new(serial, kit.grant(grant).ok_or(DecodeError::Corrupt)?, started, Locals::new());
        (run.origin, run.trigger) = (origin, self.trigger()?);
        let times: WaitTimes = self.list(|decoder| Ok(decoder.take::<Time>()?.wrapping_sub(1)))?;
        let locals: Locals = self.list(Self::number)?;
        run.holds = self.list(|decoder| Ok(EffectHandle { actor: decoder.handle()?, serial: decoder.take()? }))?;
        let script = &self.rules.compiled().ability(run.ability).script;
        if u32::from_le_bytes(shape) != script.shape() {
            return ensure(!self.same_rules).map(|()| run);
        }
        let site =
            site.map(|site| site as usize).filter(|&site| site < script.sites.len()).ok_or(DecodeError::Corrupt)?;
        let waits = &script.sites[site].waits;
        let fits = |(wait, &due): (&WaitDef, &Time)| due >= now && (due == NEVER || matches!(wait, WaitDef::Time(_)));
        ensure(locals.len() == script.slots && times.len() == waits.len() && waits.iter().zip(&times).all(fits))?;
        Ok(RunData { site: Some(site), times, locals, ..run })
    }

    fn gift(&mut self) -> Decoded<Gift> {
        let serial = self.take()?;
        let giver = match self.take::<u8>()? {
            0 => Giver::Host,
            1 => Giver::Feature(self.id()?),
            2 => Giver::Global(self.global()?),
            _ => return Err(DecodeError::Corrupt),
        };
        Ok(Gift {
            serial,
            giver,
            sets: self.list(Self::id)?,
            stacks: self.list(Self::take)?,
            grants: self.list(Self::take)?,
        })
    }
}
