//! Translates a gameplay ability's settings. What it does is in a graph or in C++, so its script is a placeholder.

use super::Translator;
use super::tags::{any_of, joined};
use crate::notes::NoteKind;
use crate::package::Value;
use crate::project::{Asset, ClassKind, Outline};
use gas_schema::{Ability, Action, Activation, Group, Instances, Name, Net, Query, Tag};
use std::collections::BTreeSet;

/// What only Unreal's own replication and Blueprint machinery use.
const WITHOUT_BEARING: [&str; 7] = [
    "UberGraphFrame",
    "NativeClass",
    "ReplicationPolicy",
    "bReplicateInputDirectly",
    "bHasBlueprintActivate",
    "bHasBlueprintActivateFromEvent",
    "bHasBlueprintCanUse",
];
const INSTANCING: [(&str, Instances); 3] = [
    ("InstancedPerActor", Instances::One),
    ("InstancedPerExecution", Instances::Many),
    ("NonInstanced", Instances::Many),
];
const NET_POLICIES: [(&str, Net); 4] = [
    ("LocalPredicted", Net::Predicted),
    ("LocalOnly", Net::Predicted),
    ("ServerInitiated", Net::Server),
    ("ServerOnly", Net::Server),
];
/// Whether a client may start an ability, and whether it may cancel one.
const CLIENT_RIGHTS: [(&str, (bool, bool)); 4] = [
    ("ClientOrServer", (true, true)),
    ("ServerOnlyExecution", (false, true)),
    ("ServerOnlyTermination", (true, false)),
    ("ServerOnly", (false, false)),
];
const ACTIVATIONS: [(&str, Activation); 3] =
    [("OnInputTriggered", Activation::Input), ("WhileInputActive", Activation::Held), ("OnSpawn", Activation::Granted)];
const GROUPS: [(&str, Group); 3] = [
    ("Independent", Group::Independent),
    ("Exclusive_Replaceable", Group::Replaceable),
    ("Exclusive_Blocking", Group::Blocking),
];

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Event,
    TagAdded,
    TagPresent,
}

const TRIGGERS: [(&str, Trigger); 3] =
    [("GameplayEvent", Trigger::Event), ("OwnedTagAdded", Trigger::TagAdded), ("OwnedTagPresent", Trigger::TagPresent)];

impl Translator<'_> {
    pub(super) fn ability(&mut self, asset: &Asset, object: &Value) -> Ability {
        object.ignore(&WITHOUT_BEARING);
        self.note_graph(asset);
        let retriggers = object.get("bRetriggerInstancedAbility").boolean() == Some(true);
        let (client_activates, client_cancels) =
            object.variant("NetSecurityPolicy", &CLIENT_RIGHTS).unwrap_or((true, true));
        let required = self.all_and_none(object.get("ActivationRequiredTags"), object.get("ActivationBlockedTags"));
        let mut ability = Ability {
            name: self.current.1.clone(),
            tags: self.tags(object.get("AbilityTags")),
            grants: self.tags(object.get("ActivationOwnedTags")),
            require: joined(required, Query::All),
            cancels: any_of(self.tags(object.get("CancelAbilitiesWithTag"))),
            blocks: any_of(self.tags(object.get("BlockAbilitiesWithTag"))),
            cost: self.reference(ClassKind::Effect, object.get("CostGameplayEffectClass")),
            cooldown: self.cooldown(object.get("CooldownGameplayEffectClass")),
            containers: self.containers(object.get("EffectContainerMap")),
            activation: object.variant("ActivationPolicy", &ACTIVATIONS).unwrap_or_default(),
            instances: match object.variant("InstancingPolicy", &INSTANCING).unwrap_or(Instances::Many) {
                Instances::One if retriggers => Instances::Retrigger,
                instances => instances,
            },
            group: object.variant("ActivationGroup", &GROUPS).unwrap_or_default(),
            net: object.variant("NetExecutionPolicy", &NET_POLICIES).unwrap_or_default(),
            client_activates,
            client_cancels,
            ..Ability::default()
        };
        self.triggers(object.get("AbilityTriggers"), &mut ability);
        ability.script.extend((ability.cost.is_some() || ability.cooldown.is_some()).then(|| Action::Commit.into()));
        ability
    }

    /// Notes the placeholder, with the effects that the Blueprint and its parents refer to as a help in writing it.
    fn note_graph(&mut self, asset: &Asset) {
        let project = self.project;
        let outlines = project.lineage(asset).into_iter().flat_map(|it| it.blueprints).map(|it| &it.outline);
        let used = outlines.flat_map(|outline| if let Outline::Blueprint(it) = outline { &it.uses[..] } else { &[] });
        let effects = used.filter_map(|path| project.find(path)).filter(|asset| asset.kind == Some(ClassKind::Effect));
        let names: BTreeSet<&str> =
            effects.filter_map(|asset| Some(self.names.get(asset.path.as_str())?.as_str())).collect();
        let reason = "its script is not written yet";
        let message = match Vec::from_iter(names).join(", ") {
            names if names.is_empty() => reason.to_owned(),
            names => format!("{reason}; it refers to {names}"),
        };
        self.done.incomplete.insert(self.current.clone(), reason.into());
        self.done.note(NoteKind::Placeholder, &self.current, message);
    }

    fn cooldown(&mut self, class: &Value) -> Option<Name> {
        let name = self.reference(ClassKind::Effect, class)?;
        if self.done.rules.effects.iter().any(|effect| effect.name == name && effect.grants.is_empty()) {
            self.flaw(format!(
                "its cooldown {name} grants no tag, so it is left out; if C++ adds one, write `cooldown` and `cooldown_tags`"
            ));
            return None;
        }
        Some(name)
    }

    /// A container's target type is a class, which stays unread: the rules apply its effects to the event's targets.
    fn containers(&mut self, map: &Value) -> Vec<(Tag, Vec<Name>)> {
        let mut containers: Vec<(Tag, Vec<Name>)> = Vec::new();
        for entry in map.items() {
            let (key, removed) = (self.tag(entry.get("Key")), self.tag(entry.get("Removed")));
            containers.retain(|(tag, _)| ![key.as_ref(), removed.as_ref()].contains(&Some(tag)));
            let effects = self.effects(entry.get("Value").get("TargetGameplayEffectClasses"));
            containers.extend(key.map(|tag| (tag, effects)));
        }
        containers
    }

    fn triggers(&self, triggers: &Value, ability: &mut Ability) {
        let trigger = |it: &Value| {
            Some((it.variant("TriggerSource", &TRIGGERS).unwrap_or(Trigger::Event), self.tag(it.get("TriggerTag"))?))
        };
        let all: Vec<_> = triggers.items().iter().filter_map(trigger).collect();
        let of = |kinds: &[Trigger]| {
            all.iter().filter(|it| kinds.contains(&it.0)).map(|it| it.1.clone()).collect::<Vec<_>>()
        };
        let mut events = of(&[Trigger::Event]).into_iter();
        (ability.on_event, ability.on_further_events) = (events.next(), events.collect());
        ability.on_tags = any_of(of(&[Trigger::TagAdded, Trigger::TagPresent]));
        ability.cancel_when = any_of(of(&[Trigger::TagPresent])).map(|present| Query::Not(present.into()));
    }
}
