//! Prints steps and scenarios.

use super::{Decimal, attribute, formula::actor, identifier, joined, name, tag, toml};
use crate::PlaceAction;
use crate::parse::{KnownNames, OPTIONS_BESIDE_INPUTS, SpecLabels};
use crate::{Command, Expectation, Global, Inputs, Line, Link, Micros, Name, Request, RequestKind, Scenario, Step};
use std::fmt::{self, Display};

fn optional(prefix: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("{prefix}{value}")).unwrap_or_default()
}

fn named(prefix: &str, value: &Option<Name>) -> String {
    optional(prefix, value.as_ref().map(name))
}

fn unless(default: f32, prefix: &str, value: f32) -> String {
    optional(prefix, (value != default).then_some(Decimal(value)))
}

fn actors(prefix: &str, actors: &[Name]) -> String {
    optional(prefix, (!actors.is_empty()).then(|| joined(actors.iter().map(name), ",")))
}

fn inputs(inputs: &Inputs) -> String {
    let caller =
        |(caller, value): &(Name, f32)| format!(" {}={}", identifier(caller, &OPTIONS_BESIDE_INPUTS), Decimal(*value));
    let tags = inputs.tags.iter().map(|extra| format!(" +{}", tag(extra)));
    let context = [named(" causer=", &inputs.causer), named(" hit=", &inputs.hit)];
    let modifiers =
        inputs.modifiers.iter().map(|(of, operation, by)| format!(" {operation}({}, {})", attribute(of), Decimal(*by)));
    inputs.callers.iter().map(caller).chain(tags).chain(modifiers).chain(context).collect()
}

fn link(link: &Link) -> String {
    let (lead, jitter) = (optional(" lead=", link.lead), (link.jitter != Micros(0)).then_some(link.jitter));
    let (loss, repeat) = (unless(0.0, " loss=", link.loss), unless(0.0, " repeat=", link.repeat));
    format!(" latency={}{lead}{}{loss}{repeat}", link.latency, optional(" jitter=", jitter))
}

impl Display for Request<Name> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actor = name(&self.actor);
        match &self.kind {
            RequestKind::Activate { ability, targets, inputs: given } => {
                write!(f, "activate {actor} {}{}{}", name(ability), actors(" target=", targets), inputs(given))
            }
            RequestKind::Cancel { ability } => write!(f, "cancel {actor} {}", name(ability)),
            RequestKind::Press { input } => write!(f, "press {actor} {}", tag(input)),
            RequestKind::Release { input } => write!(f, "release {actor} {}", tag(input)),
            RequestKind::Event { tag: event, targets, magnitude, inputs: given } => {
                let (targets, magnitude) = (actors(" target=", targets), unless(0.0, " magnitude=", *magnitude));
                write!(f, "event {actor} {}{targets}{magnitude}{}", tag(event), inputs(given))
            }
        }
    }
}

impl Global {
    pub(crate) fn name(&self) -> &Name {
        let (Self::Effect(name) | Self::Ability(name) | Self::AbilitySet(name)) = self;
        name
    }
}

/// Prints a command. `kind` is empty, or a word such as `"effect "` that says what an `apply` or a `global` names.
fn command(command: &Command, times: Option<u32>, kind: &str) -> String {
    let times = optional(" stacks=", times);
    match command {
        Command::Spawn { actor, archetype, group, level } => {
            let level = optional(" level=", level.map(Decimal));
            format!("spawn {}{}{}{level}", name(actor), named(" ", archetype), named(" group=", group))
        }
        Command::Despawn { actor } => format!("despawn {}", name(actor)),
        Command::Attach { actor, set } => format!("attach {} {}", name(actor), name(set)),
        Command::Detach { actor, set } => format!("detach {} {}", name(actor), name(set)),
        Command::Set { actor: who, attribute: what, value } => {
            format!("set {}.{} {}", actor(who), attribute(what), Decimal(*value))
        }
        Command::Level { actor, group, level } => format!("level {} {} {}", name(actor), name(group), Decimal(*level)),
        Command::Tag { actor, changes } => {
            let changes = changes.iter().map(|(sign, changed)| format!(" {sign}{}", tag(changed)));
            format!("tag {}{}", name(actor), joined(changes, ""))
        }
        Command::Spec { label, effect, source, level, inputs: given } => {
            let level = unless(1.0, " level=", *level);
            format!("spec {} {} from {}{level}{}", name(label), name(effect), name(source), inputs(given))
        }
        Command::DropSpec { label } => format!("drop {}", name(label)),
        Command::Apply { effect, target, source, level, inputs: given, label } => {
            let (source, level, label) =
                (named(" from ", source), unless(1.0, " level=", *level), named(" as ", label));
            format!("apply {kind}{} to {}{source}{level}{times}{}{label}", name(effect), name(target), inputs(given))
        }
        Command::ApplySpec { spec, target, label } => {
            format!("apply {kind}{} to {}{times}{}", name(spec), name(target), named(" as ", label))
        }
        Command::Remove { label, stacks } => format!("remove {}{}", name(label), optional(" stacks=", *stacks)),
        Command::RemoveSelected { selector, actor } => format!("remove {selector} from {}", name(actor)),
        Command::Grant { actor, ability, level, input, source, label } => {
            let (level, input) = (unless(1.0, " level=", *level), optional(" input=", input.as_ref().map(tag)));
            let (source, label) = (named(" source=", source), named(" as ", label));
            format!("grant {} {}{level}{input}{source}{label}", name(actor), name(ability))
        }
        Command::Give { actor, set, source, label } => {
            format!("give {} {}{}{}", name(actor), name(set), named(" source=", source), named(" as ", label))
        }
        Command::Take { label } => format!("take {}", name(label)),
        Command::Request(request) => request.to_string(),
        Command::Land { actor, effect, target } => format!("land {} {} on {}", name(actor), name(effect), name(target)),
        Command::Drop { actor, effect } => format!("drop {} {}", name(actor), name(effect)),
        Command::At { actor, place, action } => match action {
            PlaceAction::Remove { stacks } => {
                format!("remove @{place} from {}{}", name(actor), optional(" stacks=", *stacks))
            }
            PlaceAction::Revoke => format!("revoke {} @{place}", name(actor)),
            PlaceAction::Land { target } => format!("land {} @{place} on {}", name(actor), name(target)),
            PlaceAction::Drop => format!("drop {} @{place}", name(actor)),
            PlaceAction::Change { change, value } => {
                format!("{change} @{place} on {} {}", name(actor), Decimal(*value))
            }
        },
        Command::Change { label, change, value } => format!("{change} {} {}", name(label), Decimal(*value)),
        Command::Global(sign, global) => format!("global {kind}{sign}{}", name(global.name())),
        Command::TimeScale { actor, scale } => format!("time_scale {} {}", name(actor), Decimal(*scale)),
        Command::Experience(experience) => format!("experience {}", name(experience)),
        Command::Feature(sign, feature) => format!("feature {sign}{}", name(feature)),
    }
}

impl Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&command(self, None, ""))
    }
}

/// Prints the text that follows the word `expect`.
impl Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(formula) => write!(f, "{formula}"),
            Self::No(finding) => write!(f, "no {finding}"),
            Self::Refused(reason) => write!(f, "refused {reason}"),
            Self::Warning(warning) => write!(f, "warning {warning}"),
            Self::Hooks(who, what, hooks) => {
                write!(f, "hooks {}.{}:", actor(who), attribute(what))?;
                hooks.iter().try_for_each(|hook| write!(f, " {hook}"))
            }
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(once) => write!(f, "{once}"),
            Self::Repeated(repeated, times) => f.write_str(&command(repeated, Some(*times), "")),
            Self::Wait(time) => write!(f, "wait {time}"),
            Self::Until(condition, time) => write!(f, "until {condition} max={time}"),
            Self::Client(client, owned, network) => {
                write!(f, "client {}{}{}", name(client), actors(" owns ", owned), link(network))
            }
            Self::Leave(client) => write!(f, "leave {}", name(client)),
            Self::Request(client, request, label) => {
                write!(f, "on {}: {request}{}", name(client), named(" as ", label))
            }
            Self::Relevant(client, None) => write!(f, "relevant {} *", name(client)),
            Self::Relevant(client, Some(listed)) => write!(f, "relevant {}{}", name(client), actors(" ", listed)),
            Self::Sync => f.write_str("sync"),
            Self::Measure(figure, formula) => write!(f, "measure {} {formula}", name(figure)),
            Self::Explain(who, what) => write!(f, "explain {}.{}", actor(who), attribute(what)),
            Self::Expect(None, expectation) => write!(f, "expect {expectation}"),
            Self::Expect(Some(client), expectation) => write!(f, "on {}: expect {expectation}", name(client)),
        }
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.step.fmt(f)
    }
}

/// The word that a command needs where its name alone would be read as something else.
fn kind(command: &Command, known: &KnownNames, specs: &SpecLabels) -> &'static str {
    match command {
        Command::Apply { effect, .. } if specs.contains(effect) => "effect ",
        Command::ApplySpec { spec, .. } if !specs.contains(spec) => "spec ",
        Command::Global(_, global) if known.global(global.name().clone()) != *global => match global {
            Global::Effect(_) => "effect ",
            Global::Ability(_) => "ability ",
            Global::AbilitySet(_) => "ability_set ",
        },
        _ => "",
    }
}

impl Scenario {
    /// Prints the scenario with an `include` of `paths` in place of its rules.
    pub fn to_string_including(&self, paths: &[&str]) -> String {
        format!("include = {}\n{}", toml::Item::Row(paths.iter().map(toml::Item::string).collect()), self.steps_text())
    }

    fn steps_text(&self) -> String {
        let (known, mut specs) = (KnownNames::of(&self.rules), SpecLabels::default());
        let mut text = if self.seed == 0 { "---\n".to_owned() } else { format!("---\nseed {}\n", self.seed) };
        for Line { step, .. } in &self.lines {
            text += &match step {
                Step::Command(once) => command(once, None, kind(once, &known, &specs)),
                Step::Repeated(repeated, times) => command(repeated, Some(*times), kind(repeated, &known, &specs)),
                _ => step.to_string(),
            };
            text.push('\n');
            specs.note(step);
        }
        text
    }
}

impl Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rules, self.steps_text())
    }
}
