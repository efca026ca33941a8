//! Translates a gameplay effect, and takes out the fields that can never act.

use super::Translator;
use super::formulas::binary;
use super::magnitude::side;
use super::names::quoted_list;
use super::tags::{any_of, joined};
use crate::notes::NoteKind;
use crate::package::Value;
use crate::project::{Asset, ClassKind, Root};
use gas_schema::visit::DefinitionKind;
use gas_schema::{
    AbilityGrant, AbilityRemoval, AtLimit, Effect, ExecutionUse, Formula, Lifetime, Name, OnResume, Operator, Period,
    Query, Side, StackDuration, StackExpiry, StackPeriod, Stacking, Term,
};
use std::mem::take;

/// What only the editor and a game's interface use. The components have been read as fields.
const WITHOUT_BEARING: [&str; 5] = ["DataVersion", "EditorStatusText", "GEComponents", "UIData", "NativeClass"];

#[derive(Clone, Copy, PartialEq)]
enum DurationPolicy {
    Instant,
    Infinite,
    Timed,
}

const POLICIES: [(&str, DurationPolicy); 3] = [
    ("Instant", DurationPolicy::Instant),
    ("Infinite", DurationPolicy::Infinite),
    ("HasDuration", DurationPolicy::Timed),
];
const RESUMING: [(&str, OnResume); 3] = [
    ("NeverReset", OnResume::Continue),
    ("ResetPeriod", OnResume::Reset),
    ("ExecuteAndResetPeriod", OnResume::Execute),
];
const STACKING_BY: [(&str, Option<Side>); 3] =
    [("None", None), ("AggregateBySource", Some(Side::Source)), ("AggregateByTarget", Some(Side::Target))];
const STACK_DURATIONS: [(&str, StackDuration); 3] = [
    ("RefreshOnSuccessfulApplication", StackDuration::Reset),
    ("NeverRefresh", StackDuration::Keep),
    ("ExtendDuration", StackDuration::Extend),
];
const STACK_PERIODS: [(&str, StackPeriod); 2] =
    [("ResetOnSuccessfulApplication", StackPeriod::Reset), ("NeverReset", StackPeriod::Keep)];
const STACK_EXPIRIES: [(&str, StackExpiry); 3] = [
    ("ClearEntireStack", StackExpiry::Clear),
    ("RemoveSingleStackAndRefreshDuration", StackExpiry::RemoveOne),
    ("RefreshDuration", StackExpiry::Refresh),
];
const REMOVALS: [(&str, AbilityRemoval); 3] = [
    ("CancelAbilityImmediately", AbilityRemoval::Cancel),
    ("RemoveAbilityOnEnd", AbilityRemoval::OnEnd),
    ("DoNothing", AbilityRemoval::Never),
];

impl Translator<'_> {
    pub(super) fn effect(&mut self, asset: &Asset, object: &Value) -> Effect {
        object.ignore(&WITHOUT_BEARING);
        let policy_is_known = !(object.peek("DurationPolicy").is_blank() && self.has_constructor(asset));
        let cues = object.get("GameplayCues").items();
        if cues.iter().any(|cue| !cue.peek("MagnitudeAttribute").is_blank()) {
            // A cue's magnitude changes nothing in play, so the effect is complete without it.
            self.done.note(NoteKind::NotUnderstood, &self.current, "not understood: a cue's `MagnitudeAttribute`");
        }
        cues.iter().for_each(|cue| cue.ignore(&["MinLevel", "MaxLevel", "MagnitudeAttribute"]));
        let always = self.effects(object.get("OnCompleteAlways"));
        let conditions =
            object.get("ApplicationRequirements").items().iter().filter_map(|class| self.calculation(class));
        let mut effect = Effect {
            condition: conditions.reduce(|a, b| binary(Operator::And, a, b)),
            name: self.current.1.clone(),
            duration: self.duration(asset, object),
            period: self.period(object),
            tags: self.inherited_tags(object.get("InheritableGameplayEffectTags")),
            grants: self.inherited_tags(object.get("InheritableOwnedTagsContainer")),
            cues: cues.iter().flat_map(|cue| self.tags(cue.get("GameplayCueTags"))).collect(),
            require: self.requirements(object.get("ApplicationTagRequirements")),
            ongoing: self.requirements(object.get("OngoingTagRequirements")),
            remove_when: self.requirements(object.get("RemovalTagRequirements")),
            blocks: any_of(self.inherited_tags(object.get("InheritableBlockedAbilityTagsContainer"))),
            chance: Some(self.scalable(object.get("ChanceToApplyToTarget"), 1.0))
                .filter(|it| it.term != Term::Number(1.0)),
            modifiers: object
                .get("Modifiers")
                .items()
                .iter()
                .filter_map(|it| self.modifier(it, it.get("Attribute")))
                .collect(),
            executions: object.get("Executions").items().iter().filter_map(|it| self.execution(it)).collect(),
            on_apply: object
                .get("ConditionalGameplayEffects")
                .items()
                .iter()
                .filter_map(|it| self.chained(it))
                .collect(),
            on_expire: self.effects(object.get("RoutineExpirationEffectClasses")),
            on_remove: [self.effects(object.get("PrematureExpirationEffectClasses")), always.clone()].concat(),
            stacking: self.stacking(object),
            ..Effect::default()
        };
        effect.on_expire.extend(always.into_iter().filter(|_| effect.duration != Lifetime::Infinite));
        // FX-6: a chained effect always inherits its parent's values.
        object.ignore(&["bOnApplicationCopyDataFromOriginalSpec"]);
        self.removal_and_immunity(object, &mut effect);
        self.granted_abilities(object, &mut effect);
        for message in drop_what_never_acts(&mut effect) {
            if policy_is_known {
                self.flaw(message);
            } else {
                let doubt = format!("{message}, and is left out; but a constructor may set another duration policy");
                self.done.note(NoteKind::Parent, &self.current, doubt);
            }
        }
        effect
    }

    fn duration(&mut self, asset: &Asset, object: &Value) -> Lifetime {
        let policy =
            object.variant("DurationPolicy", &POLICIES).unwrap_or_else(|| self.inherited_policy(asset, object));
        if policy != DurationPolicy::Timed {
            object.ignore(&["DurationMagnitude"]);
            return if policy == DurationPolicy::Instant { Lifetime::Instant } else { Lifetime::Infinite };
        }
        let seconds = self.magnitude(object.get("DurationMagnitude")).unwrap_or_else(|| Formula::from(0.0));
        if matches!(seconds.term, Term::Number(..=0.0)) {
            self.flaw("its duration is not above 0, so here it is always refused");
        }
        Lifetime::Seconds(seconds)
    }

    /// Whether the effect has a C++ parent whose constructor may set values.
    fn has_constructor(&self, asset: &Asset) -> bool {
        let root = self.project.lineage(asset).map(|lineage| lineage.root);
        root != Some(Root::Native(ClassKind::Effect.base().into())) && self.done.incomplete.contains_key(&self.current)
    }

    /// With no policy in any asset an effect is instant, unless its fields show that a parent's constructor sets one.
    fn inherited_policy(&mut self, asset: &Asset, object: &Value) -> DurationPolicy {
        let has_constructor = self.has_constructor(asset);
        let is_set = |field| !object.peek(field).is_blank();
        let (policy, word) = match () {
            () if has_constructor && is_set("DurationMagnitude") => (DurationPolicy::Timed, "to have a duration"),
            () if has_constructor && (is_set("InheritableOwnedTagsContainer") || is_set("Period")) => {
                (DurationPolicy::Infinite, "to be infinite")
            }
            () => return DurationPolicy::Instant,
        };
        self.done.note(
            NoteKind::Parent,
            &self.current,
            format!("no asset holds its duration policy; by its fields it is taken {word}"),
        );
        policy
    }

    fn period(&mut self, object: &Value) -> Option<Period> {
        let period = Period {
            seconds: self.scalable(object.get("Period"), 0.0),
            execute_on_apply: object.get("bExecutePeriodicEffectOnApplication").boolean().unwrap_or(true),
            on_resume: object.variant("PeriodicInhibitionPolicy", &RESUMING).unwrap_or_default(),
        };
        Some(period).filter(|period| !matches!(period.seconds.term, Term::Number(..=0.0)))
    }

    fn execution(&mut self, execution: &Value) -> Option<ExecutionUse> {
        let class = execution.get("CalculationClass").object();
        let Some(name) = class.and_then(|class| self.placeholder(DefinitionKind::Execution, class)) else {
            execution.ignore(&["CalculationModifiers", "PassedInTags"]);
            if class.is_none() && execution.peek("ConditionalGameplayEffects").is_blank() {
                self.flaw("an execution names no class, so it can never act");
            }
            return None;
        };
        let scoped = execution.get("CalculationModifiers").items().iter().filter_map(|modifier| {
            let is_transient = modifier.peek("AggregatorType").text().is_some_and(|kind| kind.ends_with("Transient"));
            if is_transient {
                return None;
            }
            let capture = modifier.get("CapturedAttribute");
            // The execution's script says whether it reads a snapshot.
            capture.ignore(&["bSnapshot"]);
            modifier.ignore(&["AggregatorType", "TransientAggregatorIdentifier"]);
            Some((side(capture), self.modifier(modifier, capture.get("AttributeToCapture"))?))
        });
        Some(ExecutionUse { name, scoped: scoped.collect(), tags: self.tags(execution.get("PassedInTags")) })
    }

    /// An effect that is applied with this one. The rules cannot make that depend on tags, so such a one stays unread.
    fn chained(&mut self, entry: &Value) -> Option<Name> {
        entry
            .peek("RequiredSourceTags")
            .is_blank()
            .then(|| self.reference(ClassKind::Effect, entry.get("EffectClass")))?
    }

    fn stacking(&mut self, object: &Value) -> Option<Stacking> {
        let (usual, is_set) = (Stacking::default(), |field| object.get(field).boolean() == Some(true));
        let limit = object.get("StackLimitCount").number().filter(|limit| *limit >= 1.0).map(|limit| limit as u16);
        let by = object.variant("StackingType", &STACKING_BY).flatten();
        let stacking = Stacking {
            by: by.unwrap_or(usual.by),
            limit,
            duration: object.variant("StackDurationRefreshPolicy", &STACK_DURATIONS).unwrap_or(usual.duration),
            period: object.variant("StackPeriodResetPolicy", &STACK_PERIODS).unwrap_or(usual.period),
            expiry: object.variant("StackExpirationPolicy", &STACK_EXPIRIES).unwrap_or(usual.expiry),
            at_limit: match (is_set("bDenyOverflowApplication"), is_set("bClearStackOnOverflow")) {
                (true, true) => AtLimit::Clear,
                (true, false) => AtLimit::Deny,
                (false, _) => AtLimit::Refresh,
            },
            overflow: self.effects(object.get("OverflowEffects")),
            scale: object.get("bFactorInStackCount").boolean().unwrap_or(true),
            ..Stacking::default()
        };
        if by.is_none() && stacking != usual {
            self.flaw("its stack settings can never act, since it has no stacking type");
        }
        by.map(|_| stacking)
    }

    /// An upgraded effect keeps its old fields beside the queries that were made from them, so the queries win.
    fn removal_and_immunity(&mut self, object: &Value, effect: &mut Effect) {
        let queries = |list: &str, single: &str| match object.get(list) {
            Value::List(queries) => (queries.iter().collect(), true),
            _ => (vec![object.get(single)], false),
        };
        let any = |queries: &[&Value], fields: &[&str], old: Option<Query>| {
            let all = queries.iter().flat_map(|query| fields.iter().map(move |field| (*query, *field)));
            // Several tests in one query must all hold, which one field of the rules cannot say of labels and source tags.
            let alone =
                all.filter(|(query, field)| query.entries().all(|(name, it)| &**name == *field || is_empty_test(it)));
            let found = alone.filter_map(|(query, field)| {
                query.entries().filter(|(name, _)| &***name != field).for_each(|(name, _)| query.ignore(&[name]));
                self.tag_query(query, field)
            });
            joined(found.chain(old).collect(), Query::Any)
        };
        let (removals, is_new) = queries("RemoveGameplayEffectQueries", "RemoveGameplayEffectQuery");
        let old = any_of(self.inherited_tags(object.get("RemoveGameplayEffectsWithTags"))).filter(|_| !is_new);
        effect.removes = any(&removals, &["OwningTagQuery"], old);
        object.ignore(if is_new { &["RemoveGameplayEffectQuery"] } else { &[] });
        let (immunities, is_new) = queries("ImmunityQueries", "GrantedApplicationImmunityQuery");
        let old = self.requirements(object.get("GrantedApplicationImmunityTags")).filter(|_| !is_new);
        effect.immunity = any(&immunities, &["OwningTagQuery"], None);
        effect.source_immunity = any(&immunities, &["SourceTagQuery", "SourceAggregateTagQuery"], old);
        object.ignore(if is_new { &["GrantedApplicationImmunityQuery"] } else { &[] });
    }

    fn granted_abilities(&mut self, object: &Value, effect: &mut Effect) {
        for entry in object.get("GrantedAbilities").items() {
            entry.ignore(&["InputID", "AssignedHandle", "Level"]);
            let removal = entry.variant("RemovalPolicy", &REMOVALS).unwrap_or_default();
            let level = entry.get("LevelScalableFloat").get("Value").number().unwrap_or(1.0);
            let Some(name) = self.reference(ClassKind::Ability, entry.get("Ability")) else { continue };
            if effect.abilities.is_empty() {
                effect.ability_removal = removal;
            } else if removal != effect.ability_removal {
                entry.put_back("RemovalPolicy");
            }
            effect.abilities.push(AbilityGrant { name, level, input: None });
        }
    }
}

/// Takes out the fields that can never act, which Unreal accepts and the rules refuse, and says what it took.
fn drop_what_never_acts(effect: &mut Effect) -> Vec<String> {
    let (kind, dropped) = match effect.duration {
        Lifetime::Instant => {
            effect.ability_removal = AbilityRemoval::default();
            let dropped = vec![
                ("grants", !take(&mut effect.grants).is_empty()),
                ("period", effect.period.take().is_some()),
                ("ongoing", effect.ongoing.take().is_some()),
                ("immunity", effect.immunity.take().is_some()),
                ("source_immunity", effect.source_immunity.take().is_some()),
                ("blocks", effect.blocks.take().is_some()),
                ("on_expire", !take(&mut effect.on_expire).is_empty()),
                ("on_remove", !take(&mut effect.on_remove).is_empty()),
                ("abilities", !take(&mut effect.abilities).is_empty()),
                ("stacking", effect.stacking.take().is_some()),
            ];
            ("an instant effect", dropped)
        }
        Lifetime::Infinite => ("an infinite effect", vec![("on_expire", !take(&mut effect.on_expire).is_empty())]),
        Lifetime::Seconds(_) => ("", Vec::new()),
    };
    let dropped: Vec<_> = dropped.into_iter().filter_map(|(field, was_set)| was_set.then_some(field)).collect();
    let mut messages = Vec::new();
    if !dropped.is_empty() {
        messages.push(format!("{} can never act on {kind}", quoted_list(dropped)));
    }
    if effect.duration != Lifetime::Instant && effect.period.is_none() && !take(&mut effect.executions).is_empty() {
        messages.push("`executions` can never act on a lasting effect with no period".into());
    }
    messages
}

/// Whether a field of an effect query tests nothing. A delegate has a layout of its own, and the editor cannot set one.
fn is_empty_test(test: &Value) -> bool {
    matches!(test, Value::Unknown)
        || test.is_blank()
        || matches!(test.peek("TagDictionary"), Value::List(tags) if tags.is_empty())
}
