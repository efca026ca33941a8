//! Reloads a world under edited rules, and reports the tags and cues that this changes.

use super::save::DecodedSave;
use super::{RecordingError, World};
use crate::codec::DecodeError;
use crate::event::{EventKind, Signal};
use crate::id::*;
use crate::rules::{CompiledRules, Rules};
use crate::state::ActorData;
use gas_schema::CueKind;

/// What a [`World::reload`] removed that no event can report, because the new rules have no id for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reloaded {
    /// The tags that actors held.
    pub lost_tags: Vec<(Actor, String)>,
    /// The cues that were on, once for each effect that had one.
    pub lost_cues: Vec<(Actor, String)>,
}

impl World {
    /// Goes on under edited rules, as [`Self::restore`] does, and with events for the tags and cues that effects and
    /// abilities gain or lose. Handles stay good; ids must be looked up again, and events not yet drained are dropped.
    /// On an error the world is unchanged.
    pub fn reload(&mut self, rules: &Rules) -> Result<Reloaded, DecodeError> {
        let restored = DecodedSave::read(rules, &self.save())?;
        let mut reload = ReloadEvents {
            rules: [self.rules.compiled(), rules.compiled()],
            told: Vec::new(),
            lost: Reloaded::default(),
        };
        for new in restored.state.in_spawn_order() {
            reload.of_actor(&self.state.actors[new.id.slot()], new);
        }
        let ReloadEvents { told, lost, .. } = reload;
        drop(self.work.events.drain());
        told.into_iter().for_each(|(actor, kind)| self.work.emit(actor, kind, self.state.now));
        self.become_restored(rules, restored);
        if let Some(recorder) = &mut self.recorder {
            recorder.error = Some(RecordingError::Reloaded);
        }
        Ok(lost)
    }
}

struct ReloadEvents<'a> {
    /// The old rules, then the new ones.
    rules: [&'a CompiledRules; 2],
    told: Vec<(Actor, EventKind)>,
    lost: Reloaded,
}

/// How a list of tags differs under the new rules.
#[derive(Default)]
struct TagDifference {
    /// Each tag that was gained (true) or lost (false).
    changed: Vec<(TagId, bool)>,
    lost: Vec<String>,
}

impl ReloadEvents<'_> {
    fn of_actor(&mut self, old: &ActorData, new: &ActorData) {
        let (actor, [old_rules, new_rules]) = (new.id, self.rules);
        let tags =
            self.difference(old.tags.iter().map(|count| count.tag), new.tags.iter().map(|count| count.tag).collect());
        self.lost.lost_tags.extend(tags.lost.into_iter().map(|name| (actor, name)));
        self.told.extend(tags.changed.into_iter().map(|(tag, held)| (actor, EventKind::TagChanged { tag, held })));
        for (old, new) in old.effects.iter().zip(&new.effects).filter(|(_, new)| new.on) {
            let had = old_rules.effect(old.spec.effect).cues.iter().copied();
            let cues = self.difference(had, new_rules.effect(new.spec.effect).cues.clone());
            self.lost.lost_cues.extend(cues.lost.into_iter().map(|name| (actor, name)));
            self.told.extend(cues.changed.into_iter().map(|(tag, is_on)| {
                let kind = if is_on { CueKind::Added } else { CueKind::Removed };
                (actor, Signal::of_spec(&new.spec, 0.0).cue(tag, kind))
            }));
        }
    }

    fn difference(&self, had: impl Iterator<Item = TagId>, mut has: Vec<TagId>) -> TagDifference {
        let ([old_rules, new_rules], mut difference) = (self.rules, TagDifference::default());
        for name in had.map(|tag| old_rules.tag_name(tag)) {
            match new_rules.tags.find(&name).map(|tag| (tag, has.iter().position(|&kept| kept == tag))) {
                Some((_, Some(place))) => drop(has.remove(place)),
                Some((tag, None)) => difference.changed.push((tag, false)),
                None => difference.lost.push(name.to_string()),
            }
        }
        difference.changed.extend(has.into_iter().map(|tag| (tag, true)));
        difference
    }
}
