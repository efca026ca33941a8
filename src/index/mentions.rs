//! What each rule mentions, followed through `[formulas]`, executions and native callbacks.

use super::{RuleIndex, tag_matches};
use gas_schema::visit::{self, DefinitionKind, Part, QuerySubject};
use gas_schema::{
    Ability, Action, Argument, Attribute, AttributeName, Effect, Formula, Function, Name, Operator, Query, Selector,
    Statement, Tag, Term, Wait, Who,
};

/// One tag that a query or a listener asks about.
#[derive(Clone, Debug)]
pub(crate) struct TagTest {
    pub tag: Tag,
    pub exact: bool,
}

impl TagTest {
    pub fn is_met_by(&self, held: &Tag) -> bool {
        if self.exact { *held == self.tag } else { tag_matches(held, &self.tag) }
    }
}

/// An effect that a rule applies, holds, launches or pays with.
#[derive(Clone, Debug)]
pub(crate) struct Application {
    pub effect: Name,
    /// The caller values that the rule itself gives it.
    pub passed: Vec<Name>,
}

/// What one rule mentions, in the order written and with repeats.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    pub applies: Vec<Application>,
    pub sends: Vec<Tag>,
    pub listens: Vec<Tag>,
    pub actor_tests: Vec<TagTest>,
    pub spec_tests: Vec<TagTest>,
    /// Caller values, each with whether it has a default.
    pub callers: Vec<(Name, bool)>,
    pub reads: Vec<AttributeName>,
    /// The attributes that its modifiers and outputs change.
    pub writes: Vec<AttributeName>,
    /// The attributes that its hooks assign to or absorb from.
    pub assigns: Vec<AttributeName>,
    /// The effects that it removes, shifts or asks about by name, and the abilities that it activates.
    pub names: Vec<Name>,
    pub removes: bool,
    pub aims_at_target: bool,
    /// Executions, `[formulas]` entries and curves.
    pub uses: Vec<Name>,
    pub numbers: Vec<f32>,
    pub montages: Vec<Name>,
    /// The text of each division, root and power that may not be finite, and of each `activate`, which may loop.
    pub hazards: Vec<String>,
}

/// The mentions of every rule.
pub(crate) struct RuleMentions {
    /// In the order of the rules' effects.
    pub effects: Vec<Mentions>,
    /// In the order of the rules' abilities.
    pub abilities: Vec<Mentions>,
    pub attributes: Mentions,
    /// In the order of the rules' attributes.
    pub each_attribute: Vec<Mentions>,
    /// In the order of the rules' invariants.
    pub invariants: Vec<Mentions>,
}

impl RuleMentions {
    pub fn of(rules: &RuleIndex) -> Self {
        fn each<'a, T>(
            rules: &'a RuleIndex,
            items: &'a [T],
            walk: fn(&mut MentionCollector<'a>, &'a T),
        ) -> Vec<Mentions> {
            items.iter().map(|item| MentionCollector::over(rules, |collector| walk(collector, item))).collect()
        }
        Self {
            effects: each(rules, &rules.effects, MentionCollector::effect),
            abilities: each(rules, &rules.abilities, MentionCollector::ability),
            attributes: MentionCollector::over(rules, |all| rules.attributes().for_each(|it| all.attribute(it))),
            each_attribute: rules
                .attributes()
                .map(|it| MentionCollector::over(rules, |one| one.attribute(it)))
                .collect(),
            invariants: each(rules, &rules.invariants, |collector, (_, holds)| collector.formula(holds)),
        }
    }

    pub fn effect(&self, rules: &RuleIndex, name: &Name) -> Option<&Mentions> {
        self.effects.get(*rules.effect_places.get(name)?)
    }

    pub fn ability(&self, rules: &RuleIndex, name: &Name) -> Option<&Mentions> {
        self.abilities.get(*rules.ability_places.get(name)?)
    }

    pub fn all(&self) -> impl Iterator<Item = &Mentions> {
        self.effects.iter().chain(&self.abilities).chain([&self.attributes]).chain(&self.invariants)
    }
}

struct MentionCollector<'a> {
    rules: &'a RuleIndex,
    found: Mentions,
    followed_formulas: Vec<&'a Name>,
    followed_natives: Vec<&'a Name>,
}

impl<'a> MentionCollector<'a> {
    fn over(rules: &'a RuleIndex, walk: impl FnOnce(&mut Self)) -> Mentions {
        let mut state =
            Self { rules, found: Mentions::default(), followed_formulas: Vec::new(), followed_natives: Vec::new() };
        walk(&mut state);
        state.found
    }

    fn attribute(&mut self, attribute: &'a Attribute) {
        self.found.numbers.push(attribute.base);
        visit::fields(attribute, &mut |part| self.part(part));
    }

    /// Collects an effect's mentions, listing its own queries after those of its formulas and modifiers.
    fn effect(&mut self, effect: &'a Effect) {
        self.found.writes.extend(effect.modifiers.iter().map(|modifier| modifier.attribute.clone()));
        self.found.removes |= effect.removes.is_some();
        let mut queries = Vec::new();
        visit::fields(effect, &mut |part| match part {
            Part::Query(QuerySubject::Actor | QuerySubject::EffectLabels, _) => queries.push(part),
            _ => self.part(part),
        });
        queries.into_iter().for_each(|part| self.part(part));
    }

    fn ability(&mut self, ability: &'a Ability) {
        self.found.listens.extend(ability.trigger_events().chain(ability.containers.iter().map(|it| &it.0)).cloned());
        visit::fields(ability, &mut |part| self.part(part));
    }

    fn part(&mut self, part: Part<'a>) {
        match part {
            Part::Formula(_, formula) => self.formula(formula),
            Part::Script(_, script) => self.script(script),
            Part::Query(QuerySubject::Actor | QuerySubject::TargetTags, query) => {
                collect_tag_tests(query, &mut self.found.actor_tests)
            }
            Part::Query(QuerySubject::EffectLabels | QuerySubject::SourceTags, query) => {
                collect_tag_tests(query, &mut self.found.spec_tests);
            }
            Part::Reference(DefinitionKind::Effect, effect) => {
                self.found.applies.push(Application { effect: effect.clone(), passed: Vec::new() });
            }
            Part::Reference(DefinitionKind::Execution, used) => {
                self.found.uses.push(used.clone());
                let scripts = self.rules.executions.iter().filter(|(name, _)| name == used);
                scripts.for_each(|(_, script)| self.script(script));
            }
            Part::Query(QuerySubject::AbilityTags, _)
            | Part::Reference(..)
            | Part::Tag(_)
            | Part::Caller(_)
            | Part::Wait(_) => {}
        }
    }

    fn script(&mut self, script: &'a [Statement]) {
        for statement in visit::statements(script) {
            match &statement.action {
                Action::Output(attribute, ..) => self.found.writes.push(attribute.clone()),
                Action::Play(montage, _) => self.found.montages.push(montage.clone()),
                Action::Apply(effect, ..) | Action::Hold(effect, ..) | Action::Launch(effect, _) => {
                    let caller =
                        |it: &Argument| if let Argument::Caller(name, _) = it { Some(name.clone()) } else { None };
                    let passed = statement.arguments().iter().filter_map(caller).collect();
                    self.found.applies.push(Application { effect: effect.clone(), passed });
                }
                Action::Remove(selector, ..) | Action::Shift(selector, ..) => {
                    self.found.removes = true;
                    self.selector(selector);
                }
                // An assignment to a variable changes no attribute.
                Action::Assign(name, ..) if self.rules.attributes_named(name) == 0 => {}
                Action::ForTarget(_) => self.found.aims_at_target = true,
                Action::Assign(attribute, ..) | Action::Absorb(_, attribute, _) => {
                    self.found.assigns.push(attribute.clone())
                }
                Action::Event(tag, ..) => self.found.sends.push(tag.clone()),
                Action::Wait(_, waits) => self.waits(waits),
                Action::Native(name) => self.native(name),
                Action::Activate(ability) => {
                    self.found.hazards.push(ability.to_string());
                    self.found.names.push(ability.clone());
                }
                _ => {}
            }
            if let Action::Apply(_, who, _)
            | Action::Hold(_, who, _)
            | Action::Remove(_, who, _)
            | Action::Shift(_, who, _)
            | Action::Event(_, who, ..) = &statement.action
            {
                self.found.aims_at_target |= *who == Who::Target;
            }
            statement.formulas().into_iter().for_each(|formula| self.formula(formula));
        }
    }

    fn waits(&mut self, waits: &'a [Wait]) {
        let events = waits
            .iter()
            .filter_map(|wait| if let Wait::Event(tag) | Wait::ExactEvent(tag) = wait { Some(tag) } else { None });
        self.found.listens.extend(events.cloned());
    }

    fn selector(&mut self, selector: &Selector) {
        match selector {
            Selector::Labels(query) => collect_tag_tests(query, &mut self.found.spec_tests),
            Selector::Effect(effect) => self.found.names.push(effect.clone()),
        }
    }

    fn native(&mut self, name: &'a Name) {
        let Some(native) = self.rules.native(name) else { return };
        if !self.followed_natives.contains(&name) {
            self.followed_natives.push(name);
            native.reads.iter().for_each(|read| self.formula(&read.body));
            native.actions.iter().for_each(|action| self.script(&action.body));
            for waits in &native.waits {
                self.waits(&waits.body);
                waits.body.iter().filter_map(Wait::formula).for_each(|formula| self.formula(formula));
            }
        }
    }

    fn formula(&mut self, formula: &'a Formula) {
        match &formula.term {
            Term::Number(number) => self.found.numbers.push(*number),
            Term::Read(read) => {
                self.found.aims_at_target |= read.who == Some(Who::Target);
                self.found.reads.push(read.attribute.clone());
            }

            Term::Curve(name, _) => {
                self.found.uses.push(name.clone());
                let keys = self.rules.curve(name).into_iter().flat_map(|curve| &curve.keys);
                self.found.numbers.extend(keys.map(|&(x, _)| x));
            }
            Term::Caller(name, default) => self.found.callers.push((name.clone(), default.is_some())),
            Term::Named(name) => {
                self.found.uses.push(name.clone());
                if let Some(body) = self.rules.formula(name).filter(|_| !self.followed_formulas.contains(&name)) {
                    self.followed_formulas.push(name);
                    self.formula(body);
                }
            }
            Term::Native(name) => self.native(name),
            Term::Binary(Operator::Divide, _, divisor) if !matches!(divisor.term, Term::Number(_)) => {
                self.found.hazards.push(divisor.to_string())
            }
            Term::Call(Function::Sqrt | Function::Pow, _) => self.found.hazards.push(formula.to_string()),
            Term::Has(who, query) | Term::HeldFor(who, query) => {
                self.found.aims_at_target |= *who == Who::Target;
                collect_tag_tests(query, &mut self.found.actor_tests);
            }
            Term::SpecHas(query) => collect_tag_tests(query, &mut self.found.spec_tests),
            Term::Count(_, tag) => self.found.actor_tests.push(TagTest { tag: tag.clone(), exact: false }),
            Term::Stacks(_, selector) | Term::Remaining(_, selector) => self.selector(selector),
            _ => {}
        }
        formula.children().into_iter().for_each(|child| self.formula(child));
    }
}

/// Adds the tags that a query asks about.
pub(crate) fn collect_tag_tests(query: &Query, found: &mut Vec<TagTest>) {
    match query {
        Query::Tag(tag) => found.push(TagTest { tag: tag.clone(), exact: false }),
        Query::Exact(tag) => found.push(TagTest { tag: tag.clone(), exact: true }),
        Query::Not(inner) => collect_tag_tests(inner, found),
        Query::All(parts) | Query::Any(parts) => parts.iter().for_each(|part| collect_tag_tests(part, found)),
    }
}
