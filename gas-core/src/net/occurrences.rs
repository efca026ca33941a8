//! Encodes and decodes the occurrences of an update.

use super::messages::UpdateHeader;
use crate::codec::{DecodeError, Decoded, Decoder, Encoder};
use crate::event::{Cause, Signal, SpecTags};
use crate::sim::{Occurrence, OccurrenceKind};
use crate::state::RequestOrigin;

/// `label` is the number of the first update that could hold the occurrence.
pub(super) fn write(encoder: &mut Encoder, header: UpdateHeader, &(label, occurrence): &(u64, Occurrence)) {
    let Occurrence { actor, kind, time, origin } = occurrence;
    let key = if origin.client == header.client.0 { origin.key } else { 0 };
    encoder.put((header.number - label, header.now.wrapping_sub(time), key));
    encoder.handle(actor);
    match kind {
        OccurrenceKind::Cue(tag, signal) => {
            encoder.variant(0, tag);
            write_signal(encoder, &signal);
        }
        OccurrenceKind::Notification(name, signal) => {
            encoder.variant(1, name);
            write_signal(encoder, &signal);
        }
        OccurrenceKind::Launch(effect, serial, target) => {
            encoder.variant(2, effect);
            encoder.put(serial);
            encoder.list(target, Encoder::handle);
        }
        OccurrenceKind::Added(effect, serial) => {
            encoder.variant(3, effect);
            encoder.put(serial);
        }
        OccurrenceKind::Granted(ability, serial) => {
            encoder.variant(4, ability);
            encoder.put(serial);
        }
        OccurrenceKind::Ended(ability, cancelled) => {
            encoder.variant(5, ability);
            encoder.put(cancelled);
        }
        OccurrenceKind::Changed(attribute, cause) => {
            encoder.variant(6, attribute);
            encoder.list(cause, |encoder, Cause { effect, source, level, context }| {
                encoder.id(effect);
                encoder.handle(source);
                encoder.put(level);
                encoder.context(context);
            });
        }
    }
}

fn write_signal(encoder: &mut Encoder, signal: &Signal) {
    encoder.put(signal.value);
    encoder.context(signal.context);
    encoder.handle(signal.source);
    encoder.ids(&signal.tags.effect);
    encoder.ids(signal.tags.extra());
}

pub(super) fn read(decoder: &mut Decoder, header: UpdateHeader) -> Decoded<(u64, Occurrence)> {
    let ((updates_ago, time_ago, key), actor) = (decoder.take()?, decoder.handle()?);
    let kind = match decoder.take::<u8>()? {
        0 => OccurrenceKind::Cue(decoder.id()?, read_signal(decoder)?),
        1 => OccurrenceKind::Notification(decoder.id()?, read_signal(decoder)?),
        2 => OccurrenceKind::Launch(decoder.id()?, decoder.take()?, decoder.optional(Decoder::handle)?),
        3 => OccurrenceKind::Added(decoder.id()?, decoder.take()?),
        4 => OccurrenceKind::Granted(decoder.id()?, decoder.take()?),
        5 => OccurrenceKind::Ended(decoder.id()?, decoder.take()?),
        6 => OccurrenceKind::Changed(decoder.id()?, decoder.optional(read_cause)?),
        _ => return Err(DecodeError::Corrupt),
    };
    let (time, origin) = (header.now.wrapping_sub(time_ago), RequestOrigin { client: header.client.0, key });
    Ok((header.number.saturating_sub(updates_ago), Occurrence { actor, kind, time, origin }))
}

fn read_signal(decoder: &mut Decoder) -> Decoded<Signal> {
    let (value, context, source) = (decoder.number()?, decoder.context()?, decoder.handle()?);
    let tags = SpecTags::new(decoder.optional(Decoder::id)?, decoder.list::<_, Vec<_>>(Decoder::id)?);
    Ok(Signal { value, context, source, tags })
}

fn read_cause(decoder: &mut Decoder) -> Decoded<Cause> {
    Ok(Cause {
        effect: decoder.id()?,
        source: decoder.handle()?,
        level: decoder.number()?,
        context: decoder.context()?,
    })
}
