//! Edits that make single lines plainer.

use super::{Reach, edit::Editor, names};
use gas_schema::{CheckScope, Command, Global, Inputs, Line, Link, Name, Request, RequestKind, RuleSet, Scenario};
use gas_schema::{Micros, PlaceAction, Sign, Step};

/// The numbers that steps may be given.
pub(super) struct Ranges<'a>(Option<&'a CheckScope>);

impl<'a> Ranges<'a> {
    const ANY: (f32, f32) = (f32::MIN, f32::MAX);

    pub fn of(rules: &'a RuleSet, reach: Reach) -> Self {
        Self((reach == Reach::Steps).then_some(&rules.check))
    }

    pub fn levels(&self) -> (f32, f32) {
        self.0.map_or(Self::ANY, |check| check.levels.unwrap_or((1., 1.)))
    }

    pub fn caller(&self, name: &Name) -> (f32, f32) {
        self.0.map_or(Self::ANY, |check| check.caller_range(name))
    }
}

pub(super) fn simplify(scenario: &mut Scenario, editor: &mut Editor) {
    editor.clear(&mut scenario.seed);
    let ranges = Ranges::of(&scenario.rules, editor.reach);
    for Line { step, .. } in &mut scenario.lines {
        let simpler = match step {
            Step::Repeated(command, _) => Some(Step::Command(command.clone())),
            Step::Until(_, most) => Some(Step::Wait(*most)),
            // A client's request becomes a host command, so that the client can then be dropped.
            Step::Request(_, request, _) => Some(Step::Command(Command::Request(request.clone()))),
            Step::Sync => Some(Step::Wait(Micros(1_000_000))),
            _ => None,
        };
        editor.choose(step, simpler);
        match step {
            Step::Command(command) => editor.command(command, &ranges),
            Step::Repeated(command, times) => {
                editor.count(times, 2);
                editor.command(command, &ranges);
            }
            Step::Wait(time) | Step::Until(_, time) => editor.time(time),
            Step::Client(_, owned, link) => {
                editor.drop_items_down_to(owned, 1);
                editor.link(link);
            }
            Step::Request(_, request, label) => {
                editor.clear(label);
                editor.request(request, &ranges);
            }
            Step::Relevant(_, actors) => actors.iter_mut().for_each(|actors| editor.drop_items(actors)),
            Step::Leave(_) | Step::Sync | Step::Measure(..) | Step::Explain(..) | Step::Expect(..) => {}
        }
    }
}

impl Editor {
    fn command(&mut self, command: &mut Command, ranges: &Ranges) {
        match command {
            Command::Spawn { archetype, group, level, .. } => {
                if self.reach == Reach::StepsAndRules {
                    self.clear(archetype);
                }
                self.clear(group);
                self.clear(level);
                level.iter_mut().for_each(|level| self.level(level, ranges.levels()));
            }
            Command::Set { value, .. } | Command::Change { value, .. } => self.number(value),
            Command::TimeScale { scale, .. } => self.number(scale),
            Command::Level { level, .. } => self.level(level, ranges.levels()),
            Command::Tag { changes, .. } => self.drop_items_down_to(changes, 1),
            Command::Spec { level, inputs, .. } => {
                self.level(level, ranges.levels());
                self.inputs(inputs, ranges);
            }
            Command::Apply { source, level, inputs, label, .. } => {
                self.clear(source);
                self.clear(label);
                self.level(level, ranges.levels());
                self.inputs(inputs, ranges);
            }
            Command::ApplySpec { label, .. } => self.clear(label),
            Command::Remove { stacks, .. } => {
                self.clear(stacks);
                stacks.iter_mut().for_each(|stacks| self.count(stacks, 1));
            }
            Command::Grant { level, input, source, label, .. } => {
                self.level(level, ranges.levels());
                self.clear(input);
                self.clear(source);
                self.clear(label);
            }
            Command::Give { source, label, .. } => {
                self.clear(source);
                self.clear(label);
            }
            Command::At { place, action, .. } => {
                self.count(place, 0);
                if let PlaceAction::Change { value, .. } = action {
                    self.number(value);
                }
            }
            Command::Request(request) => self.request(request, ranges),
            _ => {}
        }
    }

    fn request(&mut self, request: &mut Request<Name>, ranges: &Ranges) {
        if let RequestKind::Activate { targets, inputs, .. } | RequestKind::Event { targets, inputs, .. } =
            &mut request.kind
        {
            self.drop_items(targets);
            self.inputs(inputs, ranges);
        }
        if let RequestKind::Event { magnitude, .. } = &mut request.kind {
            self.number(magnitude);
        }
    }

    fn inputs(&mut self, inputs: &mut Inputs, ranges: &Ranges) {
        // An ability reads an absent value as 0, which the host might never give.
        let may_go = |name: &Name| (ranges.caller(name).0..=ranges.caller(name).1).contains(&0.);
        if let Some(place) = inputs.callers.iter().position(|(name, _)| may_go(name) && self.takes()) {
            inputs.callers.remove(place);
        }
        inputs.callers.iter_mut().for_each(|(name, value)| self.number_within(value, ranges.caller(name)));
        self.drop_items(&mut inputs.tags);
        self.drop_items(&mut inputs.modifiers);
        inputs.modifiers.iter_mut().for_each(|(.., magnitude)| self.number(magnitude));
        self.clear(&mut inputs.causer);
        self.clear(&mut inputs.hit);
    }

    fn link(&mut self, link: &mut Link) {
        self.set(link, Link { latency: link.latency, ..Link::default() });
        self.clear(&mut link.lead);
        [&mut link.latency, &mut link.jitter].into_iter().chain(&mut link.lead).for_each(|time| self.time(time));
        self.number_within(&mut link.loss, (0., 0.9));
        self.number_within(&mut link.repeat, (0., 1.));
    }
}

/// Has a line do directly what it does through some rule, so that the rule can go.
pub(super) fn bypass_rules(scenario: &mut Scenario, editor: &mut Editor) {
    let first_actor = scenario.lines.iter().find_map(names::spawned).cloned();
    for line in &mut scenario.lines {
        if let Step::Command(command) | Step::Repeated(command, _) = &mut line.step {
            let direct = direct_commands(&scenario.rules, command, first_actor.as_ref());
            editor.choose(command, direct);
        }
        if let Step::Command(Command::Request(request)) | Step::Request(_, request, _) = &mut line.step
            && matches!(request.kind, RequestKind::Press { .. } | RequestKind::Event { .. })
        {
            let activations = scenario.rules.abilities.iter().map(|ability| RequestKind::Activate {
                ability: ability.name.clone(),
                targets: Vec::new(),
                inputs: Inputs::default(),
            });
            editor.choose(&mut request.kind, activations);
        }
    }
}

fn direct_commands(rules: &RuleSet, command: &Command, first_actor: Option<&Name>) -> Vec<Command> {
    let apply = |effect: &Name, target: &Name| Command::Apply {
        effect: effect.clone(),
        target: target.clone(),
        source: None,
        level: 1.,
        inputs: Inputs::default(),
        label: None,
    };
    let grant = |ability: &Name, actor: &Name, level, input| Command::Grant {
        actor: actor.clone(),
        ability: ability.clone(),
        level,
        input,
        source: None,
        label: None,
    };
    let apply_any = |target| rules.effects.iter().map(|effect| apply(&effect.name, target)).collect();
    match (command, first_actor) {
        (Command::Land { effect, target, .. }, _) => vec![apply(effect, target)],
        (Command::Request(request), _) => apply_any(&request.actor),
        (Command::Give { actor, set, .. }, _) => {
            let sets = rules.ability_sets.iter().filter(|each| each.name == *set);
            let grants =
                sets.flat_map(|set| &set.abilities).map(|it| grant(&it.name, actor, it.level, it.input.clone()));
            grants.chain::<Vec<_>>(apply_any(actor)).collect()
        }
        (Command::Global(Sign::Plus, global), Some(actor)) => vec![match global {
            Global::Effect(effect) => apply(effect, actor),
            Global::Ability(ability) => grant(ability, actor, 1., None),
            Global::AbilitySet(set) => {
                Command::Give { actor: actor.clone(), set: set.clone(), source: None, label: None }
            }
        }],
        // Only later effects are offered, so that edits cannot cycle. Generated chains also lead to later effects.
        (Command::Apply { effect, .. }, _) => {
            let later = rules.effects.iter().skip_while(|each| each.name != *effect).skip(1);
            let with = |name: &Name| {
                let mut command = command.clone();
                if let Command::Apply { effect, .. } = &mut command {
                    *effect = name.clone();
                }
                command
            };
            later.filter(|each| each.name != *effect).map(|each| with(&each.name)).collect()
        }
        _ => Vec::new(),
    }
}
