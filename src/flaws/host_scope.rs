//! Says whether the game's host could give a command, by `self_target`, `when` and `levels` in `[check]`.

use super::Evaluator;
use crate::index::{RuleIndex, actor_in, tag_matches, targets};
use gas_schema::{Command, Formula, Name, Request, RequestKind, Tag};

/// Gives an evaluator on the present state, which is observed only if a `when` needs it.
type LazyEvaluator<'a, 'state> = &'a dyn Fn() -> Evaluator<'state>;

#[derive(Clone, Copy)]
pub(crate) struct HostScope<'a>(&'a RuleIndex);

impl<'a> HostScope<'a> {
    pub fn of(rules: &'a RuleIndex) -> Self {
        Self(rules)
    }

    pub fn allows_self_target(self) -> bool {
        self.0.check.self_target != Some(false)
    }

    /// Whether every spawn needs a level, because `levels` is given and the rules have a level table.
    pub fn spawns_need_level(self) -> bool {
        !self.0.levels.is_empty() && self.0.check.levels.is_some()
    }

    pub fn has_condition(self, rule: &Name) -> bool {
        self.0.check.when.iter().any(|(subject, _)| subject == rule)
    }

    pub fn allows(self, command: &Command, evaluator: LazyEvaluator<'_, '_>) -> bool {
        let application = |effect: &Name, source: &Name, target: &Name| {
            (source != target || self.allows_self_target())
                && self.conditions_hold(|subject| subject == effect, [target, source, target], evaluator)
        };
        match command {
            Command::Apply { effect, target, source, .. } => {
                application(effect, source.as_ref().unwrap_or(target), target)
            }
            Command::Land { actor, effect, target } => application(effect, actor, target),
            Command::Request(request) => self.allows_request(request, evaluator),
            Command::Spawn { level: None, group, .. } if self.spawns_need_level() => {
                group.is_some() && self.0.check.levels.is_some_and(|(low, high)| (low..=high).contains(&1.0))
            }
            _ => true,
        }
    }

    pub fn allows_request(self, request: &Request<Name>, evaluator: LazyEvaluator<'_, '_>) -> bool {
        let (owner, targets) = (&request.actor, targets(request));
        let pressed = self.pressed_with_condition(request, evaluator);
        let is_subject = |subject: &Name| match &request.kind {
            RequestKind::Activate { ability, .. } => subject == ability,
            RequestKind::Event { tag, .. } => tag_matches(tag, &Tag::from(subject.as_str())),
            RequestKind::Press { .. } => pressed.contains(subject),
            RequestKind::Cancel { .. } | RequestKind::Release { .. } => false,
        };
        let holds_for = |target| self.conditions_hold(is_subject, [owner, owner, target], evaluator);
        // The first of two abilities on one input may change what the second one tests.
        pressed.len() <= 1
            && targets.iter().enumerate().all(|(place, target)| !targets[..place].contains(target))
            && (self.allows_self_target() || !targets.contains(owner))
            && if targets.is_empty() { holds_for(owner) } else { targets.iter().all(holds_for) }
    }

    /// The ability of each grant that the request presses, if it has a `when`.
    fn pressed_with_condition(self, request: &Request<Name>, evaluator: LazyEvaluator<'_, '_>) -> Vec<Name> {
        let (RequestKind::Press { input }, [_, ..]) = (&request.kind, &self.0.check.when[..]) else {
            return Vec::new();
        };
        let scope = evaluator();
        let actor = scope.names.number(&request.actor).and_then(|owner| actor_in(scope.state, owner));
        let grants = actor.into_iter().flat_map(|actor| &actor.grants).filter(|it| it.input.as_ref() == Some(input));
        grants.map(|grant| grant.ability.clone()).filter(|ability| self.has_condition(ability)).collect()
    }

    /// `actors` are whom a bare name, `source` and `target` mean.
    fn conditions_hold(
        self,
        is_subject: impl Fn(&Name) -> bool,
        actors: [&Name; 3],
        evaluator: LazyEvaluator<'_, '_>,
    ) -> bool {
        let holds = |formula: &Formula| {
            let scope = evaluator();
            let [owner, source, target] = actors.map(|actor| scope.names.number(actor));
            Evaluator { owner, source, target, ..scope }.holds(formula)
        };
        self.0.check.when.iter().all(|(subject, formula)| !is_subject(subject) || holds(formula))
    }
}
