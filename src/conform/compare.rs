//! Sends a case to an engine, and finds the first reply that differs from what the oracle expects.

use super::Capability;
use super::case::Case;
use super::connection::{ConformError, Connection, Patience, Silence};
use super::messages::{ActorReply, Reply, Request};
use crate::flaws::{Fault, Finding};
use crate::wording::Number;
use gas_schema::{ActorState, FindingKind, Tag};
use std::collections::{BTreeMap, BTreeSet};

pub(super) const CRASH: &str = "crash";
pub(super) const HANG: &str = "hang";

/// What differs, such as `current`, and how.
type Difference = (&'static str, String);

/// An error is something that the reply lacks.
type Compared = Result<Option<Difference>, String>;

impl Case<'_> {
    pub fn test(&self, engine: &mut dyn Connection, patience: Patience) -> Result<Option<Finding>, ConformError> {
        let answers = engine.play(&self.requests, patience)?;
        let found =
            |kind, rule: String, detail, place: usize| Some(Fault { kind, rule, detail }.at(self.expected[place].line));
        for (place, reply) in answers.replies.iter().enumerate() {
            let command = self.requests[place].command();
            if reply.unsupported {
                return Ok(None);
            } else if let Some(error) = &reply.error {
                return Ok(found(
                    FindingKind::Panic,
                    CRASH.into(),
                    format!("on `{command}`, the engine failed: {error}"),
                    place,
                ));
            }
            let lacking = |cause| engine.incomplete(place, &format!("its reply to `{command}` {cause}"));
            if let Some((what, detail)) = self.compare(place, reply).map_err(lacking)? {
                return Ok(found(FindingKind::Divergence, format!("{what} after {command}"), detail, place));
            }
        }
        let place = answers.replies.len();
        let failed = |rule: &str, cause| {
            found(FindingKind::Panic, rule.into(), format!("on `{}`, {cause}", self.requests[place].command()), place)
        };
        Ok(match answers.silence {
            Some(Silence::Crashed(cause)) => failed(CRASH, cause),
            Some(Silence::Hung(cause)) => failed(HANG, cause),
            Some(Silence::Abandoned) | None => None,
        })
    }

    fn compare(&self, place: usize, reply: &Reply) -> Compared {
        let expected = &self.expected[place];
        let can_refuse = matches!(self.requests[place], Request::Apply(_) | Request::Activate(_));
        if can_refuse && self.declaration.has(Capability::Refusals) && reply.refused != expected.refusal.is_some() {
            return Ok(Some((
                "refusal",
                match expected.refusal {
                    Some(reason) => format!("the engine accepts it, and the oracle refuses it as `{reason}`"),
                    None => "the engine refuses it, and the oracle accepts it".into(),
                },
            )));
        }
        for (name, actor) in self.actors().iter().zip(expected.state.iter().flat_map(|state| &state.actors)) {
            let shown = reply.actors.get(name.as_str()).ok_or_else(|| format!("lacks `actors.{name}`"))?;
            let difference = self.compare_values(name.as_str(), actor, shown)?;
            let difference = difference.or_else(|| self.compare_stacks(name.as_str(), actor, shown));
            if let Some(difference) = difference.or_else(|| self.compare_tags(name.as_str(), actor, shown)) {
                return Ok(Some(difference));
            }
        }
        Ok(None)
    }

    fn compare_values(&self, actor: &str, state: &ActorState, shown: &ActorReply) -> Compared {
        let tolerance = f64::from(self.declaration.dialect.tolerance);
        // Both lists are in the order declared, and the engine's lacks what is left out.
        let mut sent = self.supported.rules.attributes.iter().map(|attribute| &attribute.name).peekable();
        for attribute in &state.attributes {
            let is_next =
                |name: &&String| **name == attribute.name.name.as_str() || **name == attribute.name.to_string();
            let Some(name) = sent.next_if(is_next) else { continue };
            let differs = |what: &'static str, values: &BTreeMap<String, Option<f64>>, wanted: f32| {
                let value = values
                    .get(name)
                    .ok_or_else(|| format!("lacks `actors.{actor}.{what}.{name}`"))?
                    .unwrap_or(f64::NAN);
                let is_near = (value - f64::from(wanted)).abs() <= tolerance * f64::from(wanted).abs().max(1.0);
                let subject =
                    || if what == "base" { format!("the base of {actor}.{name}") } else { format!("{actor}.{name}") };
                Compared::Ok((!is_near).then(|| (what, beside(subject(), Number(value as f32), Number(wanted)))))
            };
            let mut difference = differs("current", &shown.current, attribute.current)?;
            if difference.is_none() && self.declaration.has(Capability::Bases) {
                difference = differs("base", &shown.base, attribute.base)?;
            }
            if difference.is_some() {
                return Ok(difference);
            }
        }
        Ok(None)
    }

    fn compare_stacks(&self, actor: &str, state: &ActorState, shown: &ActorReply) -> Option<Difference> {
        self.supported.rules.effects.iter().filter(|_| self.declaration.has(Capability::Stacks)).find_map(|effect| {
            let instances = state.effects.iter().filter(|it| it.spec.effect.as_str() == effect.name);
            let (count, wanted) = (
                shown.stacks.get(&effect.name).copied().unwrap_or(0),
                instances.map(|it| i64::from(it.count)).sum::<i64>(),
            );
            (count != wanted)
                .then(|| ("stacks", beside(format!("the count of {} on {actor}", effect.name), count, wanted)))
        })
    }

    fn compare_tags(&self, actor: &str, state: &ActorState, shown: &ActorReply) -> Option<Difference> {
        let held: BTreeSet<Tag> =
            self.declaration.has(Capability::Tags).then(|| shown.tags.iter().map(|it| it.as_str().into()).collect())?;
        let wanted: BTreeSet<Tag> = state.tags.iter().map(|it| it.tag.clone()).collect();
        (held != wanted)
            .then(|| ("tags", beside(format!("the set of {actor}'s tags"), format!("{held:?}"), format!("{wanted:?}"))))
    }
}

fn beside(subject: String, engine: impl std::fmt::Display, oracle: impl std::fmt::Display) -> String {
    format!("{subject} is {engine} in the engine, and {oracle} in the oracle")
}
