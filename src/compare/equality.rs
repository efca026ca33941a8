//! Whether two states or two outcomes are the same to the bit.

use gas_schema::{ActorState, Carried, Entry, Happening, Outcome, SpecState, State, WarningKind};

/// Whether two states are the same to the bit. `==` alone takes -0 for 0.
pub(crate) fn same_state(a: &State, b: &State) -> bool {
    a == b && a.actors.iter().zip(&b.actors).all(|(a, b)| negative_zeros(a) == negative_zeros(b))
}

/// Lists the positions of -0 among the actor's numbers. The list allocates nothing unless NUM-2 is broken.
fn negative_zeros(actor: &ActorState) -> Vec<usize> {
    let (mut places, mut place) = (Vec::new(), 0);
    let mut see = |number: f32| {
        if number.to_bits() == (-0.0f32).to_bits() {
            places.push(place);
        }
        place += 1;
    };
    fn carried(carried: &Carried, see: &mut impl FnMut(f32)) {
        carried.callers.iter().for_each(|caller| see(caller.1));
        carried.modifiers.iter().for_each(|modifier| see(modifier.2));
    }
    fn spec(spec: &SpecState, see: &mut impl FnMut(f32)) {
        see(spec.level);
        carried(&spec.carried, see);
    }
    for attribute in &actor.attributes {
        see(attribute.base);
        see(attribute.current);
        see(attribute.min.unwrap_or(0.0));
        see(attribute.max.unwrap_or(0.0));
    }
    for effect in &actor.effects {
        spec(&effect.spec, &mut see);
        effect.spent.iter().for_each(|spent| see(spent.1));
    }
    actor.grants.iter().for_each(|grant| see(grant.level));
    for run in &actor.running {
        see(run.magnitude);
        carried(&run.carried, &mut see);
    }
    actor.launched.iter().for_each(|launched| spec(launched, &mut see));
    places
}

/// Whether two outcomes are the same to the bit, but for what TRACE-1 exempts.
pub(crate) fn same_outcome(a: &Outcome, b: &Outcome) -> bool {
    a.refusal == b.refusal && first_unlike(&a.trace, &b.trace).is_none()
}

pub(super) fn compared(trace: &[Entry]) -> impl Iterator<Item = &Entry> {
    trace.iter().filter(|entry| !matches!(entry.happening, Happening::Warning { kind: WarningKind::NonFinite, .. }))
}

/// The place, among the entries that are compared, of the first that differs.
pub(super) fn first_unlike(a: &[Entry], b: &[Entry]) -> Option<usize> {
    let (mut a, mut b, mut place) = (compared(a), compared(b), 0);
    loop {
        match (a.next(), b.next()) {
            (None, None) => return None,
            (Some(a), Some(b)) if same_entry(a, b) => place += 1,
            _ => return Some(place),
        }
    }
}

fn same_entry(a: &Entry, b: &Entry) -> bool {
    a.depth == b.depth
        && a.actor == b.actor
        && match (&a.happening, &b.happening) {
            (Happening::Warning { kind: a, .. }, Happening::Warning { kind: b, .. }) => a == b,
            (a, b) => a == b && bits(a) == bits(b),
        }
}

fn bits(happening: &Happening) -> (u32, u32) {
    use Happening as H;
    match happening {
        H::Clamped { from: a, to: b, .. }
        | H::PostChange { old: a, new: b, .. }
        | H::PostBaseChange { old: a, new: b, .. } => (a.to_bits(), b.to_bits()),
        H::Apply { level: a, .. }
        | H::Granted { level: a, .. }
        | H::EffectLevel { level: a, .. }
        | H::GrantLevel { level: a, .. }
        | H::Output { magnitude: a, .. }
        | H::PreExecute { magnitude: a, .. }
        | H::PostExecute { magnitude: a, .. }
        | H::Cue { magnitude: a, .. }
        | H::Event { magnitude: a, .. }
        | H::PreBaseChange { value: a, .. }
        | H::PreChange { value: a, .. }
        | H::Notified { value: a, .. }
        | H::Rate { rate: a, .. }
        | H::TimeScale { scale: a }
        | H::Absorbed { amount: a, .. } => (a.to_bits(), 0),
        _ => (0, 0),
    }
}
