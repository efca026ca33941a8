//! Turns one side's successive states into curves and bars.

use super::timeline::{Bar, BarContent, BarKind, Curve, Seconds, Side, StepId, Timeline};
use crate::index::will_fire;
use gas_schema::{ActorNumber, ActorState, AttributeName, Entry, Happening, Presence, State};
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Tracks {
    side: Side,
    actors: BTreeMap<ActorNumber, ActorTracks>,
    /// How many points and bars it has added.
    pub size: usize,
}

#[derive(Default)]
struct ActorTracks {
    last: Option<ActorState>,
    /// Places in [`Timeline::curves`].
    curves: Vec<(AttributeName, usize)>,
    /// Places in [`Timeline::bars`], of those that have not ended.
    open: Vec<usize>,
}

impl Tracks {
    pub fn new(side: Side) -> Self {
        Self { side, actors: BTreeMap::new(), size: 0 }
    }

    /// Records the state and `entries` after a step, and returns whether anything that is drawn has changed.
    pub fn follow(&mut self, timeline: &mut Timeline, step: StepId, state: &State, entries: &[Entry]) -> bool {
        let living = state.actors.iter().filter(|actor| actor.presence != Presence::Despawned);
        let living: BTreeMap<_, _> = living.map(|actor| (actor.number, actor)).collect();
        let known = self.actors.iter().filter(|(_, tracks)| tracks.last.is_some()).map(|(number, _)| number);
        let (side, mut changes) = (self.side, 0);
        for number in known.chain(living.keys()).copied().collect::<BTreeSet<_>>() {
            let (tracks, actor) = (self.actors.entry(number).or_default(), living.get(&number).copied());
            if tracks.last.as_ref() != actor {
                tracks.last = actor.cloned();
                changes += tracks.extend_curves(timeline, step, side, number);
                changes += tracks.update_bars(timeline, step, side, number);
            }
        }
        for entry in entries {
            let Happening::Activated { ability } = &entry.happening else { continue };
            let mut running = living.get(&entry.actor).into_iter().flat_map(|actor| &actor.running);
            if !running.any(|run| run.ability == *ability && run.started == state.now) {
                let content = content(BarKind::Ability, ability.as_str());
                timeline.bars.push(Bar { side, actor: entry.actor.0, content, from: step, to: Some(step) });
                changes += 1;
            }
        }
        self.size += changes;
        changes > 0
    }
}

impl ActorTracks {
    /// Adds a point for each attribute that changed, and returns how many it added.
    fn extend_curves(&mut self, timeline: &mut Timeline, step: StepId, side: Side, number: ActorNumber) -> usize {
        let attributes = self.last.as_ref().map_or(&[][..], |actor| &actor.attributes);
        for name in attributes.iter().map(|attribute| &attribute.name) {
            if !self.curves.iter().any(|(known, _)| known == name) {
                self.curves.push((name.clone(), timeline.curves.len()));
                timeline.curves.push(Curve { side, actor: number.0, name: name.to_string(), points: Vec::new() });
            }
        }
        let mut added = 0;
        for (name, place) in &self.curves {
            let value = attributes.iter().find(|it| it.name == *name).map(|it| [it.base, it.current]);
            let points = &mut timeline.curves[*place].points;
            if points.last().is_none_or(|(_, last)| *last != value) {
                points.push((step, value));
                added += 1;
            }
        }
        added
    }

    /// Ends the bars that changed, starts bars for what is new, and returns the number of both.
    fn update_bars(&mut self, timeline: &mut Timeline, step: StepId, side: Side, number: ActorNumber) -> usize {
        let (mut fresh, before) = (self.last.as_ref().map(bar_contents).unwrap_or_default(), self.open.len());
        // Bars are matched newest first, since among identical ones it is the oldest that ends.
        for place in std::mem::take(&mut self.open).into_iter().rev() {
            match fresh.iter().rposition(|content| *content == timeline.bars[place].content) {
                Some(same) => {
                    fresh.remove(same);
                    self.open.push(place);
                }
                None => timeline.bars[place].to = Some(step),
            }
        }
        self.open.reverse();
        let changes = before - self.open.len() + fresh.len();
        for content in fresh {
            self.open.push(timeline.bars.len());
            timeline.bars.push(Bar { side, actor: number.0, content, from: step, to: None });
        }
        changes
    }
}

fn content(kind: BarKind, name: &str) -> BarContent {
    BarContent { kind, name: name.into(), count: 1, on: true, source: None, until: None, since: None }
}

fn bar_contents(actor: &ActorState) -> Vec<BarContent> {
    let effects = actor.effects.iter().map(|effect| BarContent {
        count: effect.count.into(),
        on: effect.on,
        source: Some(effect.spec.source.0),
        until: effect.expiry.filter(will_fire).map(Seconds),
        ..content(BarKind::Effect, effect.spec.effect.as_str())
    });
    let running = actor.running.iter();
    let running =
        running.map(|run| BarContent { since: Some(run.started), ..content(BarKind::Ability, run.ability.as_str()) });
    let montage = actor.montage.iter();
    let montage = montage.map(|(name, end)| BarContent {
        until: will_fire(end).then_some(Seconds(*end)),
        ..content(BarKind::Montage, name.as_str())
    });
    let tags = actor.tags.iter().map(|tag| BarContent { count: tag.count, ..content(BarKind::Tag, tag.tag.as_str()) });
    effects.chain(running).chain(montage).chain(tags).collect()
}
