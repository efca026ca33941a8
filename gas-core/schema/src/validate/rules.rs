//! Checks a whole rule set, one kind of definition at a time.

use super::Validator;
use super::index::with_parents;
use super::needs::Site;
use crate::limits::{MAX_BUDGET, MAX_OF_A_KIND};
use crate::suggest::unknown;
use crate::visit::{self, DefinitionKind, FieldKind, Named, Part, Table};
use crate::{
    Action, Attribute, AttributeName, AttributeSet, Curve, Diagnostic, Interpolation, Name, Span, Tag, Vocabulary,
};
use std::collections::BTreeSet;

impl<'a> Validator<'a> {
    fn each<T: Named>(&mut self, kind: DefinitionKind, items: &'a [T], check: impl Fn(&mut Self, &'a T)) {
        for item in items {
            self.owner = Some((kind, item.name()));
            check(self, item);
        }
        self.owner = None;
    }

    /// Checks the formulas, scripts, queries and names in a table's fields.
    pub fn fields(&mut self, table: &impl Table) {
        visit::fields(table, &mut |part| match part {
            // `effect` and `ability` check these, because the checks depend on their other fields.
            Part::Formula(FieldKind::Modifier, _) | Part::Script(FieldKind::Ability, _) => {}
            Part::Formula(place, formula) => {
                self.in_duration = place == FieldKind::Duration;
                self.formula(formula, Site::of(place));
                self.in_duration = false;
            }
            Part::Script(place, script) => _ = self.script(script, Site::of(place)),
            Part::Query(_, query) => _ = self.query(query),
            Part::Reference(kind, name) => _ = self.name(kind, name),
            // Tags and caller values are checked with the vocabulary, which has those inside formulas too.
            Part::Tag(_) | Part::Caller(_) | Part::Wait(_) => {}
        });
    }

    /// Checks everything except `[formulas]` and native callbacks, which `Validator::new` has checked.
    pub fn rule_set(&mut self) {
        let rules = self.rules;
        self.owner = None;
        self.definitions();
        self.settings();
        self.each(DefinitionKind::Curve, &rules.curves, Self::curve);
        self.each(DefinitionKind::AttributeSet, &rules.attribute_sets, Self::attribute_set);
        self.each(DefinitionKind::LevelGroup, &rules.levels, |validator, group| {
            validator.table(&group.rows, Vec::as_slice)
        });
        self.each(DefinitionKind::Execution, &rules.executions, |validator, (_, script)| {
            validator.script(script, Site::of(FieldKind::Execution));
        });
        let costs: BTreeSet<&Name> = rules.abilities.iter().filter_map(|ability| ability.cost.as_ref()).collect();
        self.each(DefinitionKind::Effect, &rules.effects, |validator, it| {
            validator.effect(it, costs.contains(&it.name))
        });
        self.each(DefinitionKind::Ability, &rules.abilities, Self::ability);
        self.kits();
        self.each(DefinitionKind::Invariant, &rules.invariants, |validator, (_, formula)| {
            validator.formula(formula, Site::of(FieldKind::Invariant));
        });
        self.check_scope();
        self.totals();
        for (key, _) in &rules.incomplete {
            match DefinitionKind::parse_key(key) {
                Some((kind, name)) => _ = self.name(kind, &name),
                None => {
                    self.error(key.span(), "a key of `[incomplete]` is a table and a name, such as \"effects.Burn\"")
                }
            }
        }
        for (old, new) in &rules.redirects {
            for flaw in [old, new].into_iter().filter_map(|tag| super::tag_flaw(tag.as_str())) {
                self.error(old.span(), format!("a tag of this redirect {flaw}"));
            }
        }
    }

    fn settings(&mut self) {
        let (settings, most) = (&self.rules.settings, MAX_OF_A_KIND as u32);
        for (key, value, highest) in [
            ("budget", settings.budget, MAX_BUDGET),
            ("max_effects", settings.max_effects, most),
            ("max_grants", settings.max_grants, most),
            ("max_running", settings.max_running, most),
            ("max_launched", settings.max_launched, most),
        ] {
            if !(1..=highest).contains(&value) {
                self.error(Span::default(), format!("the setting `{key}` is from 1 to {highest}"));
            }
        }
    }

    fn curve(&mut self, curve: &Curve) {
        let (name, span) = (&curve.name, curve.name.span());
        curve.keys.iter().chain(&curve.slopes).flat_map(|&(x, y)| [x, y]).for_each(|number| self.number(number, span));
        if !curve.slopes.is_empty() && self.is_full() {
            let (span, keys, slopes) = (self.key_span(name, "slopes"), curve.keys.len(), curve.slopes.len());
            if curve.interpolation != Interpolation::Cubic {
                let error =
                    Diagnostic::error(span, format!("`slopes` could never act on a {} curve", curve.interpolation));
                self.report(error.with_help("add `interpolation = \"cubic\"`, or take this out"));
            } else if slopes != keys {
                self.error(
                    span,
                    format!("`slopes` needs a pair for each of the {keys} keys of `{name}`, and has {slopes}"),
                );
            }
        }
        if curve.keys.is_empty() && self.is_full() {
            self.error(span, format!("the curve `{name}` has no keys"));
        }
        if let Some(pair) = curve.keys.windows(2).find(|pair| pair[0].0 >= pair[1].0) {
            self.error(span, format!("the keys of `{name}` must rise, but {} comes after {}", pair[1].0, pair[0].0));
        }
    }

    fn attribute_set(&mut self, set: &AttributeSet) {
        if matches!(set.name.as_str(), "source" | "target") {
            self.error(set.name.span(), format!("`{}` means an actor, so it cannot name a set", set.name));
        }
        self.distinct("attribute", "defined", set.attributes.iter().map(|it| (&it.name, it.name.span())));
        set.attributes.iter().for_each(|attribute| self.attribute_fields(attribute));
    }

    fn attribute_fields(&mut self, attribute: &Attribute) {
        self.plain_name(&attribute.name);
        self.number(attribute.base, attribute.name.span());
        self.fields(attribute);
    }

    /// Checks a table of numbers for each attribute: a level table, or an archetype's `values`.
    fn table<T>(&mut self, rows: &[(AttributeName, T)], numbers: fn(&T) -> &[f32]) {
        let mut resolved = Vec::new();
        for (attribute, row) in rows {
            let span = attribute.name.span();
            resolved.extend(self.attribute(attribute).map(|(set, name)| (format!("{set}.{name}"), span)));
            numbers(row).iter().for_each(|&number| self.number(number, span));
            if numbers(row).is_empty() && self.is_full() {
                self.error(span, format!("the row `{attribute}` has no values"));
            }
        }
        self.distinct("attribute", "given", resolved);
    }

    fn kits(&mut self) {
        let rules = self.rules;
        self.each(DefinitionKind::AbilitySet, &rules.ability_sets, |validator, set| {
            validator.fields(set);
            set.effects.iter().for_each(|(effect, level)| validator.number(*level, effect.span()));
            validator.grants(&set.abilities);
        });
        self.each(DefinitionKind::Archetype, &rules.archetypes, |validator, archetype| {
            validator.fields(archetype);
            validator.table(&archetype.values, std::slice::from_ref);
        });
        self.each(DefinitionKind::Feature, &rules.features, |validator, feature| {
            let archetypes = feature.ability_sets.iter().map(|(archetype, _)| archetype);
            validator.distinct("archetype", "given", archetypes.map(|name| (name, name.span())));
            validator.fields(feature);
        });
        self.each(DefinitionKind::Experience, &rules.experiences, Self::fields);
    }

    fn check_scope(&mut self) {
        let check = &self.rules.check;
        self.fields(check);
        for attribute in &check.set {
            self.attribute(attribute);
        }
        self.distinct("condition", "given", check.when.iter().map(|(name, _)| (name, name.span())));
        check.when.iter().for_each(|(name, _)| self.host_condition_subject(name));
        self.distinct("caller value", "given", check.callers.iter().map(|(name, _)| (name, name.span())));
        let callers = check.callers.iter().map(|(name, range)| (name.span(), *range));
        for (span, (low, high)) in callers.chain(check.levels.map(|range| (Span::default(), range))) {
            if !(low.is_finite() && high.is_finite() && low <= high) {
                self.error(span, "a range in `[check]` is two finite numbers, the lower first");
            }
        }
    }

    /// Checks that a key of `when` names an effect, an ability, or an event's tag or a parent of one.
    fn host_condition_subject(&mut self, name: &Name) {
        let rules = self.rules;
        let is_rule = [DefinitionKind::Effect, DefinitionKind::Ability]
            .iter()
            .any(|&kind| self.index.place(kind, name).is_some());
        if is_rule || !self.is_full() {
            return;
        }
        let tags = rules.vocabulary().tags;
        if !with_parents(&tags).contains(&Tag::from(name.as_str())) {
            let known = rules
                .effects
                .iter()
                .map(|it| it.name.as_str())
                .chain(rules.abilities.iter().map(|it| it.name.as_str()));
            self.report(unknown(
                "effect, ability or event",
                name.as_str(),
                name.span(),
                known.chain(tags.iter().map(Tag::as_str)),
            ));
        }
    }

    /// Checks the limits on the total number of attributes, and of notifications and montages.
    fn totals(&mut self) {
        let attributes = self.rules.attribute_sets.iter().flat_map(|set| &set.attributes);
        self.at_most(attributes.clone().count(), "attribute", attributes.last().map(|it| it.name.span()));
        let names: BTreeSet<&Name> =
            visit::actions(self.rules).into_iter().filter_map(notification_or_montage).collect();
        self.at_most(names.len(), "notification or montage", names.last().map(|name| name.span()));
    }

    /// Checks the tags and caller values in `used`, and that they stay within the limits together with `beside`.
    pub fn check_vocabulary(&mut self, used: &Vocabulary, beside: &Vocabulary) {
        self.owner = None;
        used.tags.iter().for_each(|tag| self.tag(tag));
        used.callers.iter().for_each(|caller| self.free_name(caller));
        if let Some(last) = used.tags.last() {
            self.at_most(with_parents(used.tags.iter().chain(&beside.tags)).len(), "tag", Some(last.span()));
        }
        if let Some(last) = used.callers.last() {
            let callers: BTreeSet<&Name> = used.callers.iter().chain(&beside.callers).collect();
            self.at_most(callers.len(), "caller value", Some(last.span()));
        }
    }
}

pub(super) fn notification_or_montage(action: &Action) -> Option<&Name> {
    if let Action::Notify(name, _) | Action::Play(name, _) = action { Some(name) } else { None }
}
