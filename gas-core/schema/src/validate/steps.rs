//! Validates a scenario's steps: their names, formulas, caller values and link settings.

use super::Validator;
use super::needs::Site;
use crate::suggest::{nearest, unknown};
use crate::visit::{self, DefinitionKind, NameKind, Part, StepNames};
use crate::{Command, Diagnostic, Expectation, Global, Inputs, Line, Link, Name, Probe, Request, RequestKind};
use crate::{Formula, Given, RuleSet, Span, Step, Tag, Term, Word};
use std::collections::BTreeSet;

/// The names that a step may use: those that earlier lines made, and those that the rules mention.
#[derive(Default)]
pub(super) struct ScenarioNames {
    made: BTreeSet<(NameKind, Name)>,
    on_client: bool,
    /// The caller values that the rules mention.
    pub callers: BTreeSet<Name>,
    /// The notifications and montages that the rules mention.
    announced: BTreeSet<Name>,
    pub extra_tags: Vec<Tag>,
    pub loose_tags: Vec<Tag>,
    /// Whether any rule reads `level`.
    reads_level: bool,
}

impl Validator<'_> {
    pub fn lines(&mut self, lines: &[Line]) {
        self.owner = None;
        self.terms = 0;
        let actions = visit::actions(self.rules).into_iter().filter(|_| !lines.is_empty());
        self.scenario_names.announced.extend(actions.filter_map(super::rules::notification_or_montage).cloned());
        self.scenario_names.announced.insert("Ready".into());
        self.scenario_names.reads_level = !lines.is_empty() && reads_level(self.rules);
        for line in lines {
            self.line_span = line.span;
            self.step(&line.step, line.span);
        }
        self.line_span = Span::default();
    }

    /// Checks the actors, clients and labels that a step uses, and notes the one that it makes.
    fn step_names(&mut self, mut step: Step) {
        let StepNames { declared, needed, listed } = StepNames::of(&mut step);
        for (kind, name) in needed.into_iter().chain(listed.into_iter().flatten().map(|name| (NameKind::Actor, name))) {
            match (kind, self.unmade(kind, name)) {
                (_, None) => {}
                (NameKind::Actor | NameKind::Client | NameKind::Request, Some(error)) => self.report(error),
                // A scenario may mean to show that a step with an unknown label is refused.
                (NameKind::Effect, Some(error)) if self.index.place(DefinitionKind::Effect, name).is_some() => {
                    self.warn(error.span, error.message, format!("to remove by name: `remove {name} from ACTOR`"));
                }
                (_, Some(error)) => self.warn(error.span, error.message, error.help.unwrap_or_default()),
            }
        }
        if let Some((kind, name)) = declared {
            self.free_name(name);
            self.scenario_names.made.insert((kind, name.clone()));
        }
    }

    fn unmade(&self, kind: NameKind, name: &Name) -> Option<Diagnostic> {
        // The line that makes it may be one that did not parse.
        if self.scenario_names.made.contains(&(kind, name.clone())) || !self.is_full() {
            return None;
        }
        let made = self.scenario_names.made.iter().take_while(|_| self.suggests()).filter(|(made, _)| *made == kind);
        let mut error = unknown(kind.word(), name.as_str(), name.span(), made.map(|(_, name)| name.as_str()));
        error.help.get_or_insert_with(|| "no earlier line makes it".to_owned());
        Some(error)
    }

    pub fn client_probe(&mut self, probe: &Probe, span: Span) {
        if !self.scenario_names.on_client {
            let error = Diagnostic::error(span, format!("`{probe}` is asked of a client"));
            self.report(error.with_help("write `on CLIENT: expect ...`"));
        }
    }

    /// Warns of a name that is nearly one of `known`.
    fn warn_if_misspelled(&mut self, name: &Name, verb: &str, known: fn(&ScenarioNames) -> &BTreeSet<Name>) {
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
        self.warn_if_misspelled(name, "plays or notifies", |scenario_names| &scenario_names.announced);
    }

    fn step(&mut self, step: &Step, span: Span) {
        self.scenario_names.on_client = matches!(step, Step::Expect(Some(_), _));
        self.step_names(step.clone());
        match step {
            Step::Command(command)
            | Step::Repeated(command @ (Command::Apply { .. } | Command::ApplySpec { .. }), _) => {
                self.command(command);
            }
            Step::Repeated(..) => self.error(span, "only `apply` can be repeated"),
            Step::Until(formula, _) | Step::Measure(_, formula) | Step::Expect(_, Expectation::Holds(formula)) => {
                self.formula(formula, Site::step());
            }
            Step::Client(.., link) => self.link(link, span),
            Step::Request(_, request, _) => self.request(request),
            Step::Explain(_, attribute) | Step::Expect(_, Expectation::Hooks(_, attribute, _)) => {
                _ = self.attribute(attribute)
            }
            Step::Wait(_) | Step::Leave(_) | Step::Relevant(..) | Step::Sync | Step::Expect(..) => {}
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
        inputs.modifiers.iter().for_each(|(attribute, ..)| _ = self.attribute(attribute));
    }

    fn request(&mut self, request: &Request<Name>) {
        if let RequestKind::Activate { ability, .. } | RequestKind::Cancel { ability } = &request.kind {
            self.name(DefinitionKind::Ability, ability);
        }
        if let RequestKind::Activate { inputs, .. } | RequestKind::Event { inputs, .. } = &request.kind {
            self.inputs(inputs);
            if let Some((attribute, ..)) = inputs.modifiers.first() {
                self.error(attribute.name.span(), "only `apply` and `spec` can add modifiers");
            }
        }
    }

    fn command(&mut self, command: &Command) {
        match command {
            Command::Spawn { actor, archetype, level, .. } => {
                self.names(DefinitionKind::Archetype, archetype);
                if level.is_some() {
                    self.warn_if_level_is_unused(actor, archetype.as_ref());
                }
            }
            Command::Tag { changes, .. } => {
                self.scenario_names.loose_tags.extend(changes.iter().map(|it| it.1.clone()))
            }
            Command::Attach { set, .. } | Command::Detach { set, .. } => {
                self.names(DefinitionKind::AttributeSet, [set])
            }
            Command::Set { attribute, .. } => _ = self.attribute(attribute),
            Command::Spec { effect, inputs, .. } | Command::Apply { effect, inputs, .. } => {
                self.name(DefinitionKind::Effect, effect);
                self.inputs(inputs);
            }
            Command::Land { effect, .. } | Command::Drop { effect, .. } => self.names(DefinitionKind::Effect, [effect]),
            Command::RemoveSelected { selector, .. } => _ = self.selector(selector),
            Command::Grant { ability, .. } => self.names(DefinitionKind::Ability, [ability]),
            Command::Give { set, .. } => self.names(DefinitionKind::AbilitySet, [set]),
            Command::Request(request) => self.request(request),
            Command::Global(_, Global::Effect(effect)) => self.global(effect),
            Command::Global(_, Global::Ability(ability)) => self.names(DefinitionKind::Ability, [ability]),
            Command::Global(_, Global::AbilitySet(set)) => self.names(DefinitionKind::AbilitySet, [set]),
            Command::Experience(experience) => self.names(DefinitionKind::Experience, [experience]),
            Command::Feature(_, feature) => self.names(DefinitionKind::Feature, [feature]),
            _ => {}
        }
    }

    /// KIT-4: a spawn's level reaches only level tables and the archetype's `effects`.
    fn warn_if_level_is_unused(&mut self, actor: &Name, archetype: Option<&Name>) {
        let rules = self.rules;
        let has_effects = |name| {
            self.index.place(DefinitionKind::Archetype, name).is_some_and(|it| !rules.archetypes[it].effects.is_empty())
        };
        let applies = match archetype {
            Some(archetype) => has_effects(archetype),
            None => rules.experiences.iter().filter_map(|experience| experience.actor.as_ref()).any(has_effects),
        };
        if rules.levels.is_empty() && !(applies && self.scenario_names.reads_level) {
            let help = "it is for level tables, and for an archetype's `effects` that read `level`";
            self.warn(actor.span(), "this spawn's `level=` can change nothing", help);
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

fn reads_level(rules: &RuleSet) -> bool {
    let (mut found, is_level) = (false, |formula: &Formula| formula.term == Term::Given(Given::Level));
    visit::parts(rules, &mut |part| match part {
        Part::Formula(_, formula) => found = found || visit::terms(formula).any(is_level),
        Part::Script(_, script) => found = found || visit::script_terms(script).any(is_level),
        _ => {}
    });
    found
}
