//! Checks that a scenario's steps use only names that the rules or earlier steps define.

use super::Validator;
use super::needs::Site;
use crate::suggest::{nearest, unknown};
use crate::visit;
use crate::visit::DefinitionKind;
use crate::word::words;
use crate::{Action, Command, Diagnostic, Expectation, Global, Inputs, Line, Link, Name, Probe, Request, RequestKind};
use crate::{PlaceAction, Span, Step, Tag, Word};
use std::collections::BTreeSet;

words! {
    /// A kind of name that a line makes for later lines.
    Made {
        Actor = "actor", Client = "client", Spec = "spec", Effect = "effect label", Gift = "grant or gift label",
        Request = "request label",
    }
}

/// The names that a step may use: those that earlier lines made, and those that the rules mention.
#[derive(Default)]
pub(super) struct ScenarioNames {
    made: BTreeSet<(Made, Name)>,
    on_client: bool,
    /// The caller values that the rules mention.
    pub callers: BTreeSet<Name>,
    /// The notifications and montages that the rules mention.
    announced: BTreeSet<Name>,
    pub extra_tags: Vec<Tag>,
}

impl Validator<'_> {
    pub fn lines(&mut self, lines: &[Line]) {
        self.owner = None;
        self.terms = 0;
        for action in visit::actions(self.rules).into_iter().filter(|_| !lines.is_empty()) {
            if let Action::Notify(name, _) | Action::Play(name, _) = action {
                self.scenario_names.announced.insert(name.clone());
            }
        }
        self.scenario_names.announced.insert("Ready".into());
        for line in lines {
            self.line_span = line.span;
            self.step(&line.step, line.span);
        }
        self.line_span = Span::default();
    }

    fn make<'n>(&mut self, kind: Made, names: impl IntoIterator<Item = &'n Name>) {
        for name in names {
            self.free_name(name);
            self.scenario_names.made.insert((kind, name.clone()));
        }
    }

    fn unmade(&self, kind: Made, name: &Name) -> Option<Diagnostic> {
        // The line that makes it may be one that did not parse.
        if self.scenario_names.made.contains(&(kind, name.clone())) || !self.is_full() {
            return None;
        }
        let made = self.scenario_names.made.iter().take_while(|_| self.suggests()).filter(|(made, _)| *made == kind);
        let mut error = unknown(kind.word(), name.as_str(), name.span(), made.map(|(_, name)| name.as_str()));
        error.help.get_or_insert_with(|| "no earlier line makes it".to_owned());
        Some(error)
    }

    fn made(&mut self, kind: Made, name: &Name) {
        self.unmade(kind, name).into_iter().for_each(|error| self.report(error));
    }

    pub fn actor(&mut self, actor: &Name) {
        self.made(Made::Actor, actor);
    }

    /// An unknown label is only a warning, because a scenario may mean to show that the step is refused.
    fn label(&mut self, kind: Made, label: &Name) {
        if let Some(error) = self.unmade(kind, label) {
            let is_effect = kind == Made::Effect && self.index.place(DefinitionKind::Effect, label).is_some();
            let help =
                if is_effect { Some(format!("to remove by name: `remove {label} from ACTOR`")) } else { error.help };
            self.warn(error.span, error.message, help.unwrap_or_default());
        }
    }

    pub fn client_probe(&mut self, probe: &Probe, span: Span) {
        if !self.scenario_names.on_client {
            let error = Diagnostic::error(span, format!("`{probe}` is asked of a client"));
            self.report(error.with_help("write `on CLIENT: expect ...`"));
        } else if let Probe::Rejected(label) = probe {
            self.made(Made::Request, label);
        }
    }

    /// Warns of a name that is nearly one of `known`.
    fn slip(&mut self, name: &Name, verb: &str, known: fn(&ScenarioNames) -> &BTreeSet<Name>) {
        let known = known(&self.scenario_names);
        if !known.contains(name)
            && self.suggests()
            && let Some(near) = nearest(name.as_str(), known.iter().map(Name::as_str))
        {
            let help = format!("did you mean `{near}`?");
            self.warn(name.span(), format!("no rule {verb} `{name}`"), help);
        }
    }

    pub fn announcement(&mut self, name: &Name) {
        self.slip(name, "plays or notifies", |scenario_names| &scenario_names.announced);
    }

    fn step(&mut self, step: &Step, span: Span) {
        self.scenario_names.on_client = matches!(step, Step::Expect(Some(_), _));
        if let Step::Leave(client) | Step::Request(client, ..) | Step::Expect(Some(client), _) = step {
            self.made(Made::Client, client);
        }
        match step {
            Step::Command(command)
            | Step::Repeated(command @ (Command::Apply { .. } | Command::ApplySpec { .. }), _) => {
                self.command(command);
            }
            Step::Repeated(..) => self.error(span, "only `apply` can be repeated"),
            Step::Until(formula, _) | Step::Measure(_, formula) | Step::Expect(_, Expectation::Holds(formula)) => {
                self.formula(formula, Site::step());
            }
            Step::Client(client, owned, link) => {
                self.make(Made::Client, [client]);
                owned.iter().for_each(|actor| self.actor(actor));
                self.link(link, span);
            }
            Step::Request(_, request, label) => {
                self.request(request);
                self.make(Made::Request, label);
            }
            Step::Explain(actor, attribute) | Step::Expect(_, Expectation::Hooks(actor, attribute, _)) => {
                self.actor(actor);
                self.attribute(attribute);
            }
            Step::Wait(_) | Step::Leave(_) | Step::Sync | Step::Expect(..) => {}
        }
    }

    fn link(&mut self, link: &Link, span: Span) {
        if !(0.0..1.0).contains(&link.loss) {
            self.error(span, "`loss` is a chance, from 0 and below 1");
        }
        if !(0.0..=1.0).contains(&link.repeat) {
            self.error(span, "`repeat` is a chance, from 0 to 1");
        }
    }

    fn inputs(&mut self, inputs: &Inputs) {
        self.distinct("caller value", "given", inputs.callers.iter().map(|(name, _)| (name, name.span())));
        for (name, _) in &inputs.callers {
            if !self.scenario_names.callers.contains(name) && self.suggests() {
                let options = ["level", "stacks", "target", "magnitude", "causer"];
                let known = self.scenario_names.callers.iter().map(Name::as_str).chain(options);
                let help = match nearest(name.as_str(), known) {
                    Some(near) if near == name.as_str() => format!("this step has no option `{near}`"),
                    Some(near) => format!("did you mean `{near}`?"),
                    None => continue,
                };
                self.warn(name.span(), format!("no rule reads the caller value `{name}`"), help);
            }
        }
        self.scenario_names.extra_tags.extend(inputs.tags.iter().cloned());
    }

    fn request(&mut self, request: &Request<Name>) {
        self.actor(&request.actor);
        if let RequestKind::Activate { ability, .. } | RequestKind::Cancel { ability } = &request.kind {
            self.name(DefinitionKind::Ability, ability);
        }
        if let RequestKind::Activate { targets, inputs, .. } | RequestKind::Event { targets, inputs, .. } =
            &request.kind
        {
            targets.iter().for_each(|target| self.actor(target));
            self.inputs(inputs);
        }
    }

    fn actor_and(&mut self, actor: &Name, kind: DefinitionKind, name: &Name) {
        self.actor(actor);
        self.name(kind, name);
    }

    fn command(&mut self, command: &Command) {
        match command {
            Command::Spawn { actor, archetype, .. } => {
                self.names(DefinitionKind::Archetype, archetype);
                self.make(Made::Actor, [actor]);
            }
            Command::Despawn { actor } | Command::Level { actor, .. } | Command::Tag { actor, .. } => self.actor(actor),
            Command::Attach { actor, set } | Command::Detach { actor, set } => {
                self.actor_and(actor, DefinitionKind::AttributeSet, set)
            }
            Command::Set { actor, attribute, .. } => {
                self.actor(actor);
                self.attribute(attribute);
            }
            Command::Spec { label, effect, source, inputs, .. } => {
                self.actor_and(source, DefinitionKind::Effect, effect);
                self.inputs(inputs);
                self.make(Made::Spec, [label]);
            }
            Command::DropSpec { label } => self.label(Made::Spec, label),
            Command::Apply { effect, target, source, inputs, label, .. } => {
                self.actor_and(target, DefinitionKind::Effect, effect);
                source.iter().for_each(|source| self.actor(source));
                self.inputs(inputs);
                self.make(Made::Effect, label);
            }
            Command::ApplySpec { spec, target, label } => {
                self.label(Made::Spec, spec);
                self.actor(target);
                self.make(Made::Effect, label);
            }
            Command::Remove { label, .. } => self.label(Made::Effect, label),
            Command::RemoveSelected { selector, actor } => {
                self.selector(selector);
                self.actor(actor);
            }
            Command::Grant { actor, ability, label, .. } => {
                self.actor_and(actor, DefinitionKind::Ability, ability);
                self.make(Made::Gift, label);
            }
            Command::Give { actor, set, label, .. } => {
                self.actor_and(actor, DefinitionKind::AbilitySet, set);
                self.make(Made::Gift, label);
            }
            Command::Take { label } => self.label(Made::Gift, label),
            Command::Request(request) => self.request(request),
            Command::Land { actor, effect, target } => {
                self.actor_and(actor, DefinitionKind::Effect, effect);
                self.actor(target);
            }
            Command::Drop { actor, effect } => self.actor_and(actor, DefinitionKind::Effect, effect),
            Command::At { actor, action, .. } => {
                self.actor(actor);
                if let PlaceAction::Land { target } = action {
                    self.actor(target);
                }
            }
            Command::Global(_, Global::Effect(effect)) => self.global(effect),
            Command::Global(_, Global::Ability(ability)) => self.names(DefinitionKind::Ability, [ability]),
            Command::Global(_, Global::AbilitySet(set)) => self.names(DefinitionKind::AbilitySet, [set]),
            Command::Experience(experience) => self.names(DefinitionKind::Experience, [experience]),
            Command::Feature(_, feature) => self.names(DefinitionKind::Feature, [feature]),
        }
    }

    /// An unknown global is parsed as an effect, so the suggestion also considers abilities and ability sets.
    fn global(&mut self, name: &Name) {
        if self.index.place(DefinitionKind::Effect, name).is_none() {
            let kinds = [DefinitionKind::Effect, DefinitionKind::Ability, DefinitionKind::AbilitySet]
                .into_iter()
                .filter(|_| self.suggests());
            let known = kinds.flat_map(|kind| kind.names(self.rules)).map(Name::as_str);
            self.report(unknown("effect, ability or ability set", name.as_str(), name.span(), known));
        }
    }
}
