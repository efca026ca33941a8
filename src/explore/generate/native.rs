//! Generates native callbacks (NUM-5). Each roughly runs its templates in order, so that the shrinker can replace it
//! with them.

use super::builder::{RuleGenerator, numbered};
use super::{allowed_reads::AllowedReads, script::ScriptSite};
use gas_schema::{ActionId, Acts, Name, Native, NativeBody, Next, ReadId, Reads, Template, WaitId};
use std::{mem, sync::Arc};

/// A misuse of the callback API that the engines must tolerate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Misbehaviour {
    None,
    /// It hands on a number that is not finite.
    Overflows,
    /// It leaves its arguments out.
    NoArguments,
    /// It acts again after being told that the script has stopped.
    Persists,
}

impl Misbehaviour {
    fn maybe_overflow(self, number: f32) -> f32 {
        if self == Self::Overflows { number * f32::MAX * 2. } else { number }
    }

    fn pass(self, arguments: &[f32]) -> &[f32] {
        if self == Self::NoArguments { &[] } else { arguments }
    }
}

/// Runs the reads in order, passing each the result of the one before.
fn chain_of_reads(host: &mut dyn Reads, count: usize, misbehaviour: Misbehaviour) -> f32 {
    (0..count)
        .fold(0., |last, read| misbehaviour.maybe_overflow(host.read_with(ReadId(read), misbehaviour.pass(&[last]))))
}

/// Acts, and then waits and acts again for each round. The wait and the second action may not be declared.
fn act_and_wait(host: &mut dyn Acts, reads: usize, rounds: f32, misbehaviour: Misbehaviour) -> Next {
    let (action, place) = match host.woken() {
        None => {
            host.memory()[0] = chain_of_reads(host, reads, misbehaviour);
            (ActionId(0), 0)
        }
        Some((_, place)) => (ActionId(1), place),
    };
    let number = host.memory()[0];
    let arguments = [number, place as f32];
    if !host.act(action, misbehaviour.pass(&arguments)) && misbehaviour != Misbehaviour::Persists {
        return Next::Done;
    }
    if misbehaviour == Misbehaviour::Persists {
        host.act(ActionId(1), &arguments);
    }
    host.memory()[1] += 1.;
    if host.memory()[1] > rounds { Next::Done } else { Next::Wait(WaitId(0), number) }
}

impl RuleGenerator<'_, '_> {
    pub(super) fn native_formula(&mut self, place: AllowedReads) -> Name {
        let place = place.without(AllowedReads::NATIVE);
        let reads = self.some(2, 50, |this| this.template(&["p"], |this| this.formula(place)));
        let (count, misbehaviour) = (reads.len(), self.misbehaviour());
        let body = NativeBody::Formula(Arc::new(move |host| chain_of_reads(host, count, misbehaviour)));
        self.declare(Native { name: Name::default(), reads, actions: Vec::new(), waits: Vec::new(), body })
    }

    pub(super) fn native_script(&mut self, site: ScriptSite) -> Name {
        let place = site.place.without(AllowedReads::NATIVE);
        let inner = ScriptSite { place, may_wait: false, may_loop_over_targets: false, depth: 1, ..site };
        let reads = self.some(2, 20, |this| this.template(&["p"], |this| this.formula(place)));
        let actions = self.some(2, 60, |this| this.template(&["p", "q"], |this| this.script(inner)));
        let waits = (site.may_wait && self.random.chance(70)).then(|| self.template(&["p"], |this| this.waits(place)));
        let (count, rounds, misbehaviour) = (reads.len(), self.random.pick(&[1., 1., 2., 3.]), self.misbehaviour());
        let body = NativeBody::Script(Arc::new(move |host| act_and_wait(host, count, rounds, misbehaviour)));
        self.declare(Native { name: Name::default(), reads, actions, waits: waits.into_iter().collect(), body })
    }

    fn misbehaviour(&mut self) -> Misbehaviour {
        self.random.weighted(&[
            (7, Misbehaviour::None),
            (1, Misbehaviour::Overflows),
            (1, Misbehaviour::NoArguments),
            (2, Misbehaviour::Persists),
        ])
    }

    fn template<T>(&mut self, parameters: &[&str], make: impl FnOnce(&mut Self) -> T) -> Template<T> {
        let outer = mem::replace(&mut self.variables, parameters.iter().map(|&name| name.into()).collect());
        let body = make(self);
        Template { parameters: mem::replace(&mut self.variables, outer), body }
    }

    fn declare(&mut self, native: Native) -> Name {
        let name = numbered("Rust", self.rules.natives.len());
        self.rules.natives.push(Native { name: name.clone(), ..native });
        self.or_unknown(Some(name))
    }
}
