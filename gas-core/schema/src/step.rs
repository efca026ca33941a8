//! Scenarios and their steps.

use crate::{
    AttributeName, FindingKind, Formula, Hook, Micros, Name, Operation, Refusal, RuleSet, Selector, Span, Tag,
};
use crate::{WarningKind, word::words};

/// Rules and the steps to play on them: a `.gas` file, or a generated case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// The rules.
    pub rules: RuleSet,
    /// `seed N`
    pub seed: u64,
    /// The steps, without the `seed` line.
    pub lines: Vec<Line>,
}

/// A step, and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// What it does.
    pub step: Step,
    /// Where it was written.
    pub span: Span,
}

impl From<Step> for Line {
    fn from(step: Step) -> Self {
        Self { step, span: Span::default() }
    }
}

/// One line of a scenario.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A command from the host.
    Command(Command),
    /// `apply ... stacks=N`, for an N that is not 1: the command, N times.
    Repeated(Command, u32),
    /// `wait SECONDS`
    Wait(Micros),
    /// `until FORMULA max=SECONDS`
    Until(Formula, Micros),
    /// `client C owns A,B latency=...`
    Client(Name, Vec<Name>, Link),
    /// `leave C`
    Leave(Name),
    /// `on C: REQUEST [as L]`
    Request(Name, Request<Name>, Option<Name>),
    /// `sync`
    Sync,
    /// `measure Name FORMULA`
    Measure(Name, Formula),
    /// `explain A.X`
    Explain(Name, AttributeName),
    /// `expect ...`, or with a client `on C: expect ...`
    Expect(Option<Name>, Expectation),
    /// `relevant C A,B`, or with no list `relevant C *`: the actors that a client is told of (NET-13).
    Relevant(Name, Option<Vec<Name>>),
}

/// What an `expect` line asks.
#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// `expect FORMULA`
    Holds(Formula),
    /// `expect no FINDING`
    No(FindingKind),
    /// `expect refused REASON`
    Refused(Refusal),
    /// `expect warning NAME`
    Warning(WarningKind),
    /// `expect hooks A.X: HOOK ...`
    Hooks(Name, AttributeName, Vec<Hook>),
}

/// The network between a client and the server (NET-11).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Link {
    /// The least time that a message takes.
    pub latency: Micros,
    /// How far the client's clock is ahead; `latency` if left out.
    pub lead: Option<Micros>,
    /// The most extra time that a message takes.
    pub jitter: Micros,
    /// The chance that a message is lost, below 1.
    pub loss: f32,
    /// The chance that a message arrives twice.
    pub repeat: f32,
}

/// A command from the host.
///
/// An actor's name means the last actor spawned under it. An unknown name acts as a forgotten actor, and is left
/// out of a list of targets. Labels have three namespaces: specs, effects, and the results of `grant` and `give`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line shows its fields")]
pub enum Command {
    /// `spawn A [Archetype] [group=G] [level=N]`
    Spawn { actor: Name, archetype: Option<Name>, group: Option<Name>, level: Option<f32> },
    /// `despawn A`
    Despawn { actor: Name },
    /// `attach A Set`
    Attach { actor: Name, set: Name },
    /// `detach A Set`
    Detach { actor: Name, set: Name },
    /// `set A.X N`
    Set { actor: Name, attribute: AttributeName, value: f32 },
    /// `level A Group N`
    Level { actor: Name, group: Name, level: f32 },
    /// `tag A +Tag -Tag ...`
    Tag { actor: Name, changes: Vec<(Sign, Tag)> },
    /// `spec L Effect from A ...`. The spec that L named before is dropped afterwards, even if this one is refused.
    Spec { label: Name, effect: Name, source: Name, level: f32, inputs: Inputs },
    /// `drop L`: lets go of a spec. Refused as `no-effect` if L names none.
    DropSpec { label: Name },
    /// `apply Effect to A [from B] ... [as L]`. L is bound only if an effect was added or restacked.
    Apply { effect: Name, target: Name, source: Option<Name>, level: f32, inputs: Inputs, label: Option<Name> },
    /// `apply L to A [as L2]`. Refused as `no-effect` if L names no spec, which is checked before `no-actor`.
    ApplySpec { spec: Name, target: Name, label: Option<Name> },
    /// `remove L [stacks=N]`
    Remove { label: Name, stacks: Option<u32> },
    /// `remove SELECTOR from A`
    RemoveSelected { selector: Selector, actor: Name },
    /// `grant A Ability [level=N] [input=Tag] [source=Name] [as L]`. If refused, L names nothing.
    Grant { actor: Name, ability: Name, level: f32, input: Option<Tag>, source: Option<Name>, label: Option<Name> },
    /// `give A AbilitySet [source=Name] [as L]`. If refused, L names nothing.
    Give { actor: Name, set: Name, source: Option<Name>, label: Option<Name> },
    /// `take L`
    Take { label: Name },
    /// `activate`, `cancel`, `press`, `release` or `event`, from the host. An `as L` on it means nothing.
    Request(Request<Name>),
    /// `land A Effect on B`
    Land { actor: Name, effect: Name, target: Name },
    /// `drop A Effect`
    Drop { actor: Name, effect: Name },
    /// Acts on the item at `place`, from 0 and oldest first, among an actor's effects, grants or launched specs.
    /// A recording uses this for what has no label.
    At { actor: Name, place: u32, action: PlaceAction },
    /// `global +Name`, `global -Name`
    Global(Sign, Global),
    /// `experience Name`
    Experience(Name),
    /// `feature +Name`, `feature -Name`
    Feature(Sign, Name),
    /// `time_scale A N`
    TimeScale { actor: Name, scale: f32 },
    /// `shift L SECONDS`, `effect_level L N` or `grant_level L N`. If L names no grant, the last is refused as
    /// `not-granted`.
    Change { label: Name, change: Change, value: f32 },
}

words! {
    /// What the host changes of a running effect (FX-12) or a grant (ABIL-17).
    #[non_exhaustive]
    Change { Shift = "shift", EffectLevel = "effect_level", GrantLevel = "grant_level" }
}

/// What [`Command::At`] does. With no item there it is refused as `no-effect`, or for a grant as `take` would be.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line shows its fields")]
pub enum PlaceAction {
    /// `remove @N from A [stacks=N]`
    Remove { stacks: Option<u32> },
    /// `revoke A @N`
    Revoke,
    /// `land A @N on B`
    Land { target: Name },
    /// `drop A @N`
    Drop,
    /// `shift @N on A SECONDS`, `effect_level @N on A N` or `grant_level @N on A N`
    Change { change: Change, value: f32 },
}

words! {
    /// Whether something is added or taken away.
    Sign { Plus = "+", Minus = "-" }
}

/// An effect, ability or ability set that every actor is given (KIT-2).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Global {
    /// An effect, at level 1.
    Effect(Name),
    /// An ability, at level 1 and with no input.
    Ability(Name),
    /// An ability set.
    AbilitySet(Name),
}

/// The values that a step hands to a spec, an activation or an event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// `Name=N`, each name at most once.
    pub callers: Vec<(Name, f32)>,
    /// `+Tag`
    pub tags: Vec<Tag>,
    /// `causer=Name`; see [`Token::of`](crate::Token::of).
    pub causer: Option<Name>,
    /// `hit=Name`
    pub hit: Option<Name>,
    /// `add(X, N)` and the other operations: modifiers for the spec of an `apply` or a `spec` (SPEC-8).
    pub modifiers: Vec<(AttributeName, Operation, f32)>,
}

/// What a client may ask for (NET-2), with actors given as `A`.
#[derive(Clone, Debug, PartialEq)]
pub struct Request<A> {
    /// The actor that it is for.
    pub actor: A,
    /// What it asks.
    pub kind: RequestKind<A>,
}

/// What a [`Request`] asks.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line shows its fields")]
pub enum RequestKind<A> {
    /// `activate A Ability [target=B,C] ...`
    Activate { ability: Name, targets: Vec<A>, inputs: Inputs },
    /// `cancel A Ability`
    Cancel { ability: Name },
    /// `press A Tag`
    Press { input: Tag },
    /// `release A Tag`
    Release { input: Tag },
    /// `event A Tag [target=B,C] [magnitude=N] ...`
    Event { tag: Tag, targets: Vec<A>, magnitude: f32, inputs: Inputs },
}

impl<A> Request<A> {
    /// The same request with its actors given another way. Targets that `find` lacks are left out.
    #[doc(hidden)]
    pub fn map<B>(&self, find: impl Fn(&A) -> Option<B>) -> Option<Request<B>> {
        let all = |targets: &[A]| targets.iter().filter_map(&find).collect();
        let kind = match &self.kind {
            RequestKind::Activate { ability, targets, inputs } => {
                RequestKind::Activate { ability: ability.clone(), targets: all(targets), inputs: inputs.clone() }
            }
            RequestKind::Cancel { ability } => RequestKind::Cancel { ability: ability.clone() },
            RequestKind::Press { input } => RequestKind::Press { input: input.clone() },
            RequestKind::Release { input } => RequestKind::Release { input: input.clone() },
            RequestKind::Event { tag, targets, magnitude, inputs } => RequestKind::Event {
                tag: tag.clone(),
                targets: all(targets),
                magnitude: *magnitude,
                inputs: inputs.clone(),
            },
        };
        Some(Request { actor: find(&self.actor)?, kind })
    }
}

/// Tags and caller values that steps use, which the rules need not mention.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vocabulary {
    /// Tags, in any order and with repeats.
    pub tags: Vec<Tag>,
    /// The names of caller values, in any order and with repeats.
    pub callers: Vec<Name>,
}
