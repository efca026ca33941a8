//! The trait of an engine under test, and how one answers the protocol's requests.

use super::messages::{ActorReply, Reply, Request};
use super::{Activate, Apply, Capability, Declaration, Remove, Rules};
use std::io::{self, BufRead, Write};
use std::time::Duration;

/// An application or an activation did nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Refused;

/// An adapter for an engine. A method with a default is called only if the engine declares the capability for it.
///
/// A later release may add methods with defaults, and capabilities that an engine has to declare first.
#[allow(unused_variables, reason = "the defaults' parameters are named for the reader")]
pub trait Engine {
    /// What it has, and where it differs on purpose.
    fn declaration(&self) -> Declaration;

    /// Forgets everything, takes these rules, and makes their actors.
    fn define(&mut self, rules: &Rules);

    /// Applies an effect. The result is compared only with [`Capability::Refusals`].
    fn apply(&mut self, apply: &Apply) -> Result<(), Refused>;

    /// Removes an effect, unless it is gone already.
    fn remove(&mut self, remove: &Remove);

    /// An attribute's current value.
    fn current(&self, actor: &str, attribute: &str) -> f32;

    /// Lets time pass, for [`Capability::Duration`] and [`Capability::Periodic`].
    fn advance(&mut self, time: Duration) {}

    /// Writes a base, for [`Capability::SetBase`].
    fn set_base(&mut self, actor: &str, attribute: &str, value: f32) {}

    /// Adds 1 or -1 to an actor's own count of a tag, which never goes below 0. It is for [`Capability::LooseTags`].
    fn change_tag(&mut self, actor: &str, tag: &str, change: i8) {}

    /// Tries to activate an ability, for [`Capability::Abilities`].
    fn activate(&mut self, activate: &Activate) -> Result<(), Refused> {
        Err(Refused)
    }

    /// An attribute's base, for [`Capability::Bases`].
    fn base(&self, actor: &str, attribute: &str) -> f32 {
        f32::NAN
    }

    /// An effect's stacks, summed over its instances, for [`Capability::Stacks`].
    fn stacks(&self, actor: &str, effect: &str) -> u32 {
        0
    }

    /// The tags that an actor holds, without their parents, for [`Capability::Tags`].
    fn tags(&self, actor: &str) -> Vec<String> {
        Vec::new()
    }
}

/// An engine, with the rules that say what to ask it after each request.
pub(super) struct Responder<E> {
    engine: E,
    pub declaration: Declaration,
    rules: Rules,
}

impl<E: Engine> Responder<E> {
    pub fn new(engine: E) -> Self {
        Self { declaration: engine.declaration(), engine, rules: Rules::default() }
    }

    pub fn reply(&mut self, request: &Request) -> Reply {
        let mut result = Ok(());
        match request {
            Request::Reset { .. } => return Reply::default(),
            Request::Define(rules) => {
                self.rules.clone_from(rules);
                self.engine.define(rules);
            }
            Request::Apply(apply) => result = self.engine.apply(apply),
            Request::Remove(remove) => self.engine.remove(remove),
            Request::Advance { microseconds, .. } => self.engine.advance(Duration::from_micros(*microseconds)),
            Request::SetBase { actor, attribute, value } => self.engine.set_base(actor, attribute, *value),
            Request::Tag { actor, tag, change } => self.engine.change_tag(actor, tag, *change),
            Request::Activate(activate) => result = self.engine.activate(activate),
        }
        let actors = self.rules.actors.iter().map(|actor| (actor.clone(), self.observe(actor))).collect();
        Reply { actors, refused: result.is_err(), error: None, unsupported: false }
    }

    fn observe(&self, actor: &str) -> ActorReply {
        let (engine, has) = (&self.engine, |capability| self.declaration.has(capability));
        let values = |read: fn(&E, &str, &str) -> f32| {
            self.rules
                .attributes
                .iter()
                .map(|it| (it.name.clone(), Some(read(engine, actor, &it.name).into())))
                .collect()
        };
        let effects = self.rules.effects.iter().filter(|_| has(Capability::Stacks));
        ActorReply {
            current: values(E::current),
            base: if has(Capability::Bases) { values(E::base) } else { Default::default() },
            stacks: effects.map(|effect| (effect.name.clone(), engine.stacks(actor, &effect.name).into())).collect(),
            tags: if has(Capability::Tags) { engine.tags(actor) } else { Vec::new() },
        }
    }
}

/// Speaks the protocol on standard input and output until the input ends, so that `gas conform` can drive the engine.
pub fn serve(engine: impl Engine) -> io::Result<()> {
    let (mut responder, mut output) = (Responder::new(engine), io::stdout());
    for line in io::stdin().lock().lines() {
        let answer = match serde_json::from_str(&line?)? {
            Request::Reset { .. } => serde_json::to_string(&responder.declaration)?,
            request => serde_json::to_string(&responder.reply(&request))?,
        };
        writeln!(output, "{answer}")?;
    }
    Ok(())
}
