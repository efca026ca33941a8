//! Parses the steps of a scenario.

use super::{KnownNames, Parsed, Parser, TextOffsets};
use crate::limits::MAX_SHOWN;
use crate::suggest::unknown;
use crate::{AttributeName, Command, Diagnostic, Expectation, Global, Line, Name, Request, RequestKind, Sign, Step};
use crate::{Change, PlaceAction};
use std::collections::BTreeSet;

const REQUESTS: [&str; 5] = ["activate", "cancel", "press", "release", "event"];
const OTHER_STEPS: [&str; 34] = [
    "seed",
    "spawn",
    "despawn",
    "attach",
    "detach",
    "set",
    "level",
    "tag",
    "spec",
    "apply",
    "remove",
    "wait",
    "until",
    "grant",
    "give",
    "take",
    "revoke",
    "land",
    "drop",
    "global",
    "experience",
    "feature",
    "client",
    "leave",
    "on",
    "sync",
    "measure",
    "explain",
    "expect",
    "time_scale",
    "shift",
    "effect_level",
    "grant_level",
    "relevant",
];

const INPUT_HAS_NO_TARGETS: &str = "an input has no targets; write `activate ACTOR ABILITY target=...`, \
    or let the ability wait for an `event` that carries them";

/// The labels that `spec` lines have bound so far. In `apply`, a label wins over an effect of the same name.
#[derive(Default)]
pub(crate) struct SpecLabels(BTreeSet<Name>);

impl SpecLabels {
    pub fn note(&mut self, step: &Step) {
        if let Step::Command(Command::Spec { label, .. }) = step {
            self.0.insert(label.clone());
        }
    }

    pub fn contains(&self, name: &Name) -> bool {
        self.0.contains(name)
    }
}

/// The seed and lines of `text`, which starts at byte `start` of `file`. A line with an error is left out.
pub(crate) fn steps(
    text: &str,
    (file, mut start): (u32, usize),
    known: &KnownNames,
    errors: &mut Vec<Diagnostic>,
) -> (u64, Vec<Line>) {
    let (mut seed, mut lines, mut specs) = (None, Vec::new(), SpecLabels::default());
    for line in text.split('\n') {
        let parser = Parser::new(line, TextOffsets::at(file, start), known);
        start += line.len() + 1;
        let read = parser.whole(|parser| {
            let start = parser.start();
            if parser.eat_word("seed") {
                if seed.is_some() || !lines.is_empty() {
                    return Err(Diagnostic::error(parser.span_from(start), "`seed` must be the first step"));
                }
                seed = Some(parser.whole_number(u64::MAX)?);
            } else if !parser.rest().is_empty() {
                let step = parser.step(&specs)?;
                specs.note(&step);
                lines.push(Line { step, span: parser.span_from(start) });
            }
            Ok(())
        });
        errors.extend(read.err());
        if errors.len() > MAX_SHOWN {
            break;
        }
    }
    (seed.unwrap_or(0), lines)
}

impl Parser<'_> {
    pub(super) fn step(&mut self, specs: &SpecLabels) -> Parsed<Step> {
        self.in_scenario = true;
        let word = self.identifier("a step")?;
        Ok(match word.as_str() {
            "wait" => Step::Wait(self.seconds()?),
            "until" => {
                let condition = self.formula()?;
                if !(self.eat_word("max") && self.eat("=")) {
                    return Err(self.expected("`max=SECONDS`"));
                }
                Step::Until(condition, self.seconds()?)
            }
            "client" => {
                let client = self.name("the client's name")?;
                let owned = if self.eat_word("owns") { self.actors()? } else { Vec::new() };
                Step::Client(client, owned, self.options(&["latency", "lead", "jitter", "loss", "repeat"])?.link)
            }
            "leave" => Step::Leave(self.name("a client")?),
            "on" => self.on_client()?,
            "relevant" => match self.name("a client")? {
                client if self.eat("*") => Step::Relevant(client, None),
                client if self.rest().is_empty() => Step::Relevant(client, Some(Vec::new())),
                client => Step::Relevant(client, Some(self.actors()?)),
            },
            "sync" => Step::Sync,
            "measure" => Step::Measure(self.name("the figure's name")?, self.formula()?),
            "explain" => self.actors_attribute().map(|(actor, attribute)| Step::Explain(actor, attribute))?,
            "expect" => Step::Expect(None, self.expectation()?),
            "apply" => self.apply(specs)?,
            other if REQUESTS.contains(&other) => Step::Command(Command::Request(self.request(other)?.0)),
            _ => Step::Command(self.command(&word)?),
        })
    }

    fn actor(&mut self) -> Parsed<Name> {
        self.name("an actor")
    }

    fn actor_after(&mut self, word: &str) -> Parsed<Name> {
        self.expect_word(word)?;
        self.actor()
    }

    fn actors_attribute(&mut self) -> Parsed<(Name, AttributeName)> {
        let actor = self.joined("an actor", &['-'])?;
        if self.eat(".") { Ok((actor, self.attribute()?)) } else { Err(self.expected("`.` and an attribute")) }
    }

    fn sign(&mut self) -> Parsed<Sign> {
        if self.eat("+") {
            Ok(Sign::Plus)
        } else if self.eat("-") {
            Ok(Sign::Minus)
        } else {
            Err(self.expected("`+` or `-`"))
        }
    }

    fn on_client(&mut self) -> Parsed<Step> {
        let client = self.name("a client")?;
        self.expect(":")?;
        let word = self.identifier("a request or `expect`")?;
        match word.as_str() {
            "expect" => Ok(Step::Expect(Some(client), self.expectation()?)),
            word if REQUESTS.contains(&word) => {
                self.request(word).map(|(request, label)| Step::Request(client, request, label))
            }
            other if OTHER_STEPS.contains(&other) => {
                Err(Diagnostic::error(word.span(), format!("a client cannot `{other}`"))
                    .with_help("it can `activate`, `cancel`, `press`, `release`, send an `event`, or `expect`"))
            }
            other => Err(unknown("request", other, word.span(), REQUESTS.into_iter().chain(["expect"]))),
        }
    }

    fn expectation(&mut self) -> Parsed<Expectation> {
        // Followed by a dot or a sign, these words are an actor's or a formula's name.
        let word = self.word();
        let stands_alone =
            self.looks_ahead(|parser| parser.eat(word) && (parser.at_name() || parser.rest().is_empty()));
        if !(stands_alone && matches!(word, "no" | "refused" | "warning" | "hooks")) {
            return self.formula().map(Expectation::Holds);
        }
        match self.take(word.len()) {
            "no" => self.choice("finding").map(Expectation::No),
            "refused" => self.choice("reason").map(Expectation::Refused),
            "warning" => self.choice("warning").map(Expectation::Warning),
            _ => {
                let ((actor, attribute), mut hooks) = (self.actors_attribute()?, Vec::new());
                self.expect(":")?;
                while !self.rest().is_empty() {
                    hooks.push(self.choice("hook")?);
                    self.eat(",");
                }
                Ok(Expectation::Hooks(actor, attribute, hooks))
            }
        }
    }

    fn apply(&mut self, specs: &SpecLabels) -> Parsed<Step> {
        // `apply spec L to A` and `apply effect E to A` say which is meant.
        let told = self.looks_ahead(|parser| parser.name("").is_ok() && !parser.eat_word("to"));
        let is_spec = told && self.eat_word("spec");
        let is_effect = told && !is_spec && self.eat_word("effect");
        let (name, target) = (self.name("an effect or a spec's label")?, self.actor_after("to")?);
        let (command, stacks) = if is_spec || (!is_effect && specs.contains(&name)) {
            let options = self.options(&["stacks", "as"])?;
            (Command::ApplySpec { spec: name, target, label: options.label }, options.stacks)
        } else {
            let options = self.options(&["from", "level", "stacks", "causer", "hit", "as"])?;
            let (source, level, inputs) = (options.from, options.level.unwrap_or(1.0), options.inputs);
            (Command::Apply { effect: name, target, source, level, inputs, label: options.label }, options.stacks)
        };
        Ok(match stacks {
            None | Some(1) => Step::Command(command),
            Some(times) => Step::Repeated(command, times),
        })
    }

    fn request(&mut self, word: &str) -> Parsed<(Request<Name>, Option<Name>)> {
        let actor = self.actor()?;
        let kind = match word {
            "activate" => {
                let (ability, options) = (self.name("an ability")?, self.options(&["target", "causer", "hit", "as"])?);
                let kind = RequestKind::Activate { ability, targets: options.targets, inputs: options.inputs };
                return Ok((Request { actor, kind }, options.label));
            }
            "event" => {
                let (tag, options) = (self.tag()?, self.options(&["target", "magnitude", "causer", "hit", "as"])?);
                let (targets, magnitude, inputs) = (options.targets, options.magnitude, options.inputs);
                let kind = RequestKind::Event { tag, targets, magnitude, inputs };
                return Ok((Request { actor, kind }, options.label));
            }
            "cancel" => RequestKind::Cancel { ability: self.name("an ability")? },
            "press" => RequestKind::Press { input: self.tag()? },
            _ => RequestKind::Release { input: self.tag()? },
        };
        let aims =
            self.looks_ahead(|parser| (!parser.eat_word("as") || parser.name("").is_ok()) && parser.eat_word("target"));
        match self.options(&["as"]) {
            Err(error) if aims && word != "cancel" => Err(error.with_help(INPUT_HAS_NO_TARGETS)),
            options => Ok((Request { actor, kind }, options?.label)),
        }
    }

    fn command(&mut self, word: &Name) -> Parsed<Command> {
        Ok(match word.as_str() {
            "spawn" => {
                let actor = self.name("the actor's name")?;
                let has_archetype = self.looks_ahead(|parser| parser.name("").is_ok() && !parser.eat("="));
                let archetype = has_archetype.then(|| self.name("an archetype")).transpose()?;
                let options = self.options(&["group", "level"])?;
                Command::Spawn { actor, archetype, group: options.group, level: options.level }
            }
            "despawn" => Command::Despawn { actor: self.actor()? },
            "attach" => Command::Attach { actor: self.actor()?, set: self.name("an attribute set")? },
            "detach" => Command::Detach { actor: self.actor()?, set: self.name("an attribute set")? },
            "set" => {
                let (actor, attribute) = self.actors_attribute()?;
                self.eat("=");
                Command::Set { actor, attribute, value: self.number()? }
            }
            "level" => Command::Level { actor: self.actor()?, group: self.name("a group")?, level: self.number()? },
            "tag" => {
                let (actor, mut changes) = (self.actor()?, Vec::new());
                while !self.rest().is_empty() {
                    changes.push((self.sign()?, self.tag()?));
                }
                Command::Tag { actor, changes }
            }
            "spec" => {
                let (label, effect, source) =
                    (self.name("a label")?, self.name("an effect")?, self.actor_after("from")?);
                let options = self.options(&["level", "causer", "hit"])?;
                Command::Spec { label, effect, source, level: options.level.unwrap_or(1.0), inputs: options.inputs }
            }
            "remove" => self.remove()?,
            "grant" => {
                let (actor, ability) = (self.actor()?, self.name("an ability")?);
                let options = self.options(&["level", "input", "source", "as"])?;
                let (level, input, source) = (options.level.unwrap_or(1.0), options.input, options.source);
                Command::Grant { actor, ability, level, input, source, label: options.label }
            }
            "give" => {
                let (actor, set, options) =
                    (self.actor()?, self.name("an ability set")?, self.options(&["source", "as"])?);
                Command::Give { actor, set, source: options.source, label: options.label }
            }
            "take" => Command::Take { label: self.name("a label")? },
            "revoke" => Command::At { actor: self.actor()?, place: self.place()?, action: PlaceAction::Revoke },
            "land" => match self.actor()? {
                actor if self.at_place() => Command::At {
                    actor,
                    place: self.place()?,
                    action: PlaceAction::Land { target: self.actor_after("on")? },
                },
                actor => Command::Land { actor, effect: self.name("an effect")?, target: self.actor_after("on")? },
            },
            "drop" => match self.name("an actor or a spec's label")? {
                label if self.rest().is_empty() => Command::DropSpec { label },
                actor if self.at_place() => Command::At { actor, place: self.place()?, action: PlaceAction::Drop },
                actor => Command::Drop { actor, effect: self.name("an effect")? },
            },
            "time_scale" => Command::TimeScale { actor: self.actor()?, scale: self.number()? },
            "shift" => self.change(Change::Shift)?,
            "effect_level" => self.change(Change::EffectLevel)?,
            "grant_level" => self.change(Change::GrantLevel)?,
            "global" => self.global()?,
            "experience" => Command::Experience(self.name("an experience")?),
            "feature" => Command::Feature(self.sign()?, self.name("a feature")?),
            other => return Err(unknown("step", other, word.span(), OTHER_STEPS.into_iter().chain(REQUESTS))),
        })
    }

    fn at_place(&self) -> bool {
        self.rest().starts_with('@')
    }

    fn place(&mut self) -> Parsed<u32> {
        self.expect("@")?;
        self.whole_number(u32::MAX)
    }

    fn change(&mut self, change: Change) -> Parsed<Command> {
        if self.at_place() {
            let (place, actor) = (self.place()?, self.actor_after("on")?);
            return Ok(Command::At { actor, place, action: PlaceAction::Change { change, value: self.number()? } });
        }
        Ok(Command::Change { label: self.name("a label")?, change, value: self.number()? })
    }

    fn remove(&mut self) -> Parsed<Command> {
        if self.at_place() {
            let (place, actor, stacks) = (self.place()?, self.actor_after("from")?, self.options(&["stacks"])?.stacks);
            return Ok(Command::At { actor, place, action: PlaceAction::Remove { stacks } });
        }
        let ends = |parser: &mut Self| parser.word() != "from" && !parser.rest().starts_with(['&', '|']);
        if self.looks_ahead(|parser| parser.name("").is_ok() && ends(parser)) {
            Ok(Command::Remove { label: self.name("a label")?, stacks: self.options(&["stacks"])?.stacks })
        } else {
            Ok(Command::RemoveSelected { selector: self.selector()?, actor: self.actor_after("from")? })
        }
    }

    fn global(&mut self) -> Parsed<Command> {
        type Kind = fn(Name) -> Global;
        let kinds: [(&str, Kind); 3] =
            [("effect", Global::Effect), ("ability", Global::Ability), ("ability_set", Global::AbilitySet)];
        let kind = kinds.into_iter().find(|(word, _)| self.eat_word(word));
        let (sign, name) = (self.sign()?, self.name("an effect, ability or ability set")?);
        Ok(Command::Global(sign, kind.map_or_else(|| self.known.global(name.clone()), |(_, kind)| kind(name.clone()))))
    }
}
