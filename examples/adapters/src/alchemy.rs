//! bevy_alchemy has effects as entities, with timers, stacks and ways to merge. What an effect does is up to the game.

use bevy_alchemy::{
    AlchemyPlugin, Delay, EffectCommandsExt, EffectMode, EffectStacks, EffectTimer, EffectedBy, Effecting, Lifetime,
    TimerMergeMode,
};
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use gas_harness::conform::{Apply, Capability, Declaration, Engine, Formula, Refused, Remove, Restack, Rules};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Component)]
struct Bases(BTreeMap<String, f32>);

/// What an effect adds to each attribute, for each stack.
#[derive(Component, Clone)]
struct Amounts(Vec<(String, f32)>);

#[derive(Default)]
pub struct Alchemy {
    app: App,
    rules: Rules,
    actors: BTreeMap<String, Entity>,
    handles: BTreeMap<u32, Entity>,
}

/// A periodic effect acts when its delay finishes, as the poison in the crate's README does.
fn tick(effects: Query<(&Effecting, &Delay, &Amounts, &EffectStacks)>, mut targets: Query<&mut Bases>) {
    for (target, _, amounts, stacks) in effects.iter().filter(|(_, delay, ..)| delay.timer.is_finished()) {
        let mut bases = targets.get_mut(target.0).unwrap();
        amounts.0.iter().for_each(|(name, amount)| *bases.0.get_mut(name).unwrap() += amount * f32::from(stacks.0));
    }
}

fn timer<T: EffectTimer>(seconds: &Option<Formula>, policy: Option<Restack>) -> Option<T> {
    let mode = match policy {
        Some(Restack::Keep) => TimerMergeMode::Keep,

        Some(Restack::Longest) => TimerMergeMode::Max,
        _ => TimerMergeMode::Replace,
    };
    Some(T::from_seconds(seconds.as_ref()?.number()?).with_mode(mode))
}

impl Alchemy {
    fn effects_on(&self, actor: &str) -> impl DoubleEndedIterator<Item = EntityRef<'_>> {
        let effects = self.app.world().get::<EffectedBy>(self.actors[actor]);
        effects.into_iter().flat_map(|effects| effects.iter()).map(|entity| self.app.world().entity(entity))
    }

    /// The newest effect of this name.
    fn stack(&self, actor: &str, name: &str) -> Option<Entity> {
        self.effects_on(actor).rfind(|it| it.get::<Name>().is_some_and(|own| own.as_str() == name)).map(|it| it.id())
    }

    fn give(&mut self, target: Entity, bundle: impl Bundle + Clone) {
        self.app.world_mut().commands().entity(target).with_effect(bundle);
        self.app.world_mut().flush();
    }
}

impl Engine for Alchemy {
    fn declaration(&self) -> Declaration {
        use Capability::*;
        let mut declaration = Declaration::new([
            Infinite,
            Duration,
            Periodic,
            Add,
            StackByTarget,
            StackDurationReset,
            StackDurationKeep,
            StackDurationLongest,
            StackPeriodReset,
            StackPeriodKeep,
            StackUnscaled,
            Bases,
        ]);
        // Timers run once a frame, and finished lifetimes are despawned before the delays run.
        (declaration.dialect.frames, declaration.dialect.expires_before_last_tick) = (true, true);
        declaration
    }

    fn define(&mut self, rules: &Rules) {
        *self = Self { rules: rules.clone(), ..Self::default() };
        self.app.add_plugins(AlchemyPlugin).init_resource::<Time>().add_systems(Update, tick);
        for actor in &rules.actors {
            let bases = Bases(rules.attributes.iter().map(|it| (it.name.clone(), it.base)).collect());
            self.actors.insert(actor.clone(), self.app.world_mut().spawn(bases).id());
        }
    }

    fn apply(&mut self, apply: &Apply) -> Result<(), Refused> {
        let (effect, target) = (self.rules.effect(&apply.effect).clone(), self.actors[&apply.target]);
        let lifetime = timer::<Lifetime>(&effect.duration, effect.stacking.as_ref().map(|it| it.duration));
        let delay = timer::<Delay>(&effect.period, effect.stacking.as_ref().map(|it| it.period));
        // Inserting overwrites every component, which is a stack that does not grow and whose timers restart.
        let restarts = |policy: Restack, is_timed: bool| policy == Restack::Reset || !is_timed;
        let (mode, growth) = match &effect.stacking {
            None => (EffectMode::Stack, 1),
            Some(it)
                if !it.scale && restarts(it.duration, lifetime.is_some()) && restarts(it.period, delay.is_some()) =>
            {
                (EffectMode::Insert, 1)
            }
            Some(it) => (EffectMode::Merge, u8::from(it.scale || self.stack(&apply.target, &effect.name).is_none())),
        };
        let amounts = effect.modifiers.iter().map(|it| (it.attribute.clone(), it.magnitude.number().unwrap()));
        let common = (Name::new(effect.name.clone()), mode, Amounts(amounts.collect()), EffectStacks(growth));
        match (lifetime, delay) {
            (Some(lifetime), Some(delay)) => self.give(target, (common, lifetime, delay)),
            (Some(lifetime), None) => self.give(target, (common, lifetime)),
            (None, Some(delay)) => self.give(target, (common, delay)),
            (None, None) => self.give(target, common),
        }
        self.handles.extend(self.stack(&apply.target, &effect.name).map(|entity| (apply.handle, entity)));
        Ok(())
    }

    fn remove(&mut self, remove: &Remove) {
        let _ = self.app.world_mut().try_despawn(self.handles[&remove.handle]);
    }

    fn advance(&mut self, time: Duration) {
        self.app.world_mut().resource_mut::<Time>().advance_by(time);
        self.app.update();
    }

    fn current(&self, actor: &str, attribute: &str) -> f32 {
        let lasting = self.effects_on(actor).filter(|effect| !effect.contains::<Delay>());
        let bonus = |effect: EntityRef| {
            let amounts = effect.get::<Amounts>().unwrap().0.iter().filter(|(name, _)| name == attribute);
            amounts.map(|(_, amount)| amount).sum::<f32>() * f32::from(effect.get::<EffectStacks>().unwrap().0)
        };
        self.base(actor, attribute) + lasting.map(bonus).sum::<f32>()
    }

    fn base(&self, actor: &str, attribute: &str) -> f32 {
        self.app.world().get::<Bases>(self.actors[actor]).unwrap().0[attribute]
    }
}
