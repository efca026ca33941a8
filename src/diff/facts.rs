//! What a host can see of one line: its result, the state after it, and what listeners were told.
//!
//! How the rules got there is left out, so that moving a number into `[formulas]` or splitting a wait is no difference.

use super::Row;
use crate::index::tag_matches;
use crate::run::Player;
use crate::wording::Number;
use gas_schema::{ActorNumber, ActorState, Happening, Micros, Name, Presence, Query, Refusal, State, Tag};
use std::collections::BTreeMap;

/// The most items of a list that a row shows.
const SHOWN: usize = 3;
pub(super) const RESULT: &str = "result";
const ORDER: &str = "order of notifications";

struct Fact {
    label: String,
    /// A formula by which a scenario can ask for it.
    probe: Option<String>,
    /// How it reads on a side that lacks it.
    absent: &'static str,
    values: Vec<String>,
    /// Its place among the facts, which is the order to show them in.
    place: usize,
}

/// A fact on which two sides disagree.
pub(super) struct FactDifference {
    pub key: String,
    pub probe: Option<String>,
    pub row: Row,
}

#[derive(Default)]
pub(super) struct Facts(BTreeMap<String, Fact>);

impl Facts {
    pub fn of(player: &Player, refusal: Option<Refusal>, clients: &[Name]) -> Self {
        let mut facts = Self::default();
        facts.add_event(RESULT.into(), None, refusal.map_or("done".into(), |reason| format!("refused: {reason}")));
        facts.state(player, player.state(), "");
        for client in clients {
            player.view(client).into_iter().for_each(|view| facts.state(player, view, &format!("on {client}: ")));
        }
        let mut time = None;
        for (actor, happening) in observable_entries(player) {
            if let Happening::Timer { time: due, .. } = happening {
                time = Some(*due);
            }
            player.names().name(actor).into_iter().for_each(|who| facts.entry(who, happening, time));
        }
        facts
    }

    pub fn differences(old: &Self, new: &Self) -> Vec<FactDifference> {
        let only_new = new.0.iter().filter(|(key, _)| !old.0.contains_key(*key));
        let mut facts: Vec<_> = old.0.iter().chain(only_new).collect();
        facts.sort_by_key(|(_, fact)| fact.place);
        let difference = |(key, fact): (&String, &Fact)| {
            let [old, new] = [old, new].map(|side| side.0.get(key).map_or(&[][..], |fact| &fact.values));
            let shared = old.iter().zip(new).take_while(|(old, new)| old == new).count();
            let show = |values: &[String]| listed(values, shared, fact.absent);
            let row = || Row { what: fact.label.clone(), old: show(old), new: show(new) };
            (old != new).then(|| FactDifference { key: key.clone(), probe: fact.probe.clone(), row: row() })
        };
        let mut all: Vec<_> = facts.into_iter().filter_map(difference).collect();
        let implied: Vec<_> =
            all.iter().map(|it| (base_of(&it.row.what), it.row.old.clone(), it.row.new.clone())).collect();
        all.retain(|FactDifference { row, .. }| {
            !implied.contains(&(row.what.clone(), row.old.clone(), row.new.clone()))
        });
        if all.len() > 1 {
            all.retain(|difference| difference.key != ORDER);
        }
        all
    }

    fn state(&mut self, player: &Player, state: &State, prefix: &str) {
        for actor in state.actors.iter().filter(|actor| actor.presence != Presence::Despawned) {
            if let Some(who) = player.names().name(actor.number) {
                ActorFacts { facts: self, prefix, who }.look_at(actor, state.now);
            }
        }
    }

    fn entry(&mut self, who: &Name, happening: &Happening, time: Option<Micros>) {
        let at = time.map_or(String::new(), |time| format!(" at {time} s"));
        match happening {
            Happening::Notified { name, value, .. } => {
                let probe = Some(format!("notified({who}, {name})"));
                self.add_event(format!("{who} is notified {name}"), probe, format!("{}{at}", Number(*value)));
                self.add_event(ORDER.into(), None, format!("{who} {name}"));
            }
            Happening::Cue { tag, kind, magnitude, .. } => {
                let (label, probe) =
                    (format!("{who} cue {tag} {kind}"), format!("cues({who}, {}, {kind})", quoted(tag)));
                let key = format!("{who} cue {} {kind}", tag.folded());
                self.add(key, label, Some(probe), "never", format!("{}{at}", Number(*magnitude)));
            }
            Happening::Activated { ability } => self.add_event(format!("{who} {ability}"), None, format!("starts{at}")),
            Happening::Ended { ability, cancelled } => {
                self.add_event(
                    format!("{who} {ability}"),
                    None,
                    format!("{}{at}", if *cancelled { "cancelled" } else { "ends" }),
                );
            }
            Happening::Removed { effect, .. } => {
                self.add_event(format!("{who} loses {effect}"), None, format!("once{at}"))
            }
            Happening::Warning { kind, .. } if *kind != gas_schema::WarningKind::NonFinite => {
                self.add_event(format!("{who} warning {kind}"), None, format!("once{at}"));
            }
            _ => {}
        }
    }

    fn add_event(&mut self, label: String, probe: Option<String>, value: String) {
        self.add(label.clone(), label, probe, "nothing", value);
    }

    fn add(&mut self, key: String, label: String, probe: Option<String>, absent: &'static str, value: String) {
        let place = self.0.len();
        self.0.entry(key).or_insert(Fact { label, probe, absent, values: Vec::new(), place }).values.push(value);
    }
}

/// Lists the trace entries of the last line that a host can observe.
pub(super) fn observable_entries(player: &Player) -> impl Iterator<Item = (ActorNumber, &Happening)> {
    use Happening as H;
    let entries = player.outcomes().iter().flat_map(|outcome| &outcome.trace);
    entries.map(|entry| (entry.actor, &entry.happening)).filter(|(_, happening)| {
        matches!(
            happening,
            H::Timer { .. }
                | H::Notified { .. }
                | H::Cue { .. }
                | H::Activated { .. }
                | H::Ended { .. }
                | H::Removed { .. }
                | H::Warning { .. }
        )
    })
}

/// Whether two states agree in everything that facts are drawn from, ignoring the order of attributes.
pub(super) fn are_alike(old: &State, new: &State) -> bool {
    let alike = |(old, new): (&ActorState, &ActorState)| {
        (old.number, old.presence, &old.tags, &old.effects) == (new.number, new.presence, &new.tags, &new.effects)
            && (&old.grants, &old.running, &old.montage, &old.launched)
                == (&new.grants, &new.running, &new.montage, &new.launched)
            && old.attributes.len() == new.attributes.len()
            && (old.attributes == new.attributes || old.attributes.iter().all(|it| new.attributes.contains(it)))
    };
    old.actors.len() == new.actors.len() && old.actors.iter().zip(&new.actors).all(alike)
}

/// Notes the facts of one actor, on the server or in a client's view.
struct ActorFacts<'a> {
    facts: &'a mut Facts,
    prefix: &'a str,
    who: &'a Name,
}

impl ActorFacts<'_> {
    fn look_at(&mut self, actor: &ActorState, now: Micros) {
        let who = self.who;
        let left = |due: Micros| due.time_left(now);
        for attribute in &actor.attributes {
            let is_alone = actor.attributes.iter().filter(|other| other.name.name == attribute.name.name).count() == 1;
            let full = format!("{who}.{}", attribute.name);
            let short = if is_alone { format!("{who}.{}", attribute.name.name) } else { full.clone() };
            self.note(&base_of(&full), &base_of(&short), "none", Number(attribute.base));
            self.note(&full, &short, "none", Number(attribute.current));
        }
        for effect in &actor.effects {
            let name = &effect.spec.effect;
            let off = if effect.on { "" } else { " (off)" };
            self.asked(format!("stacks({who}, {name})"), "0", format_args!("{}{off}", effect.count));
            let left = effect.expiry.map_or("-1".into(), |due| left(due).to_string());
            self.asked(format!("remaining({who}, {name})"), "0", left);
        }
        for held in &actor.tags {
            let count: u32 = actor.tags.iter().filter(|it| tag_matches(&it.tag, &held.tag)).map(|it| it.count).sum();
            let label = format!("count({who}, {})", quoted(&held.tag));
            self.note(&format!("count({who}, {})", held.tag.folded()), &label, "0", count);
        }
        for grant in &actor.grants {
            let input = grant.input.as_ref().map_or(String::new(), |input| format!(" on {}", input.folded()));
            self.asked(
                format!("granted({who}, {})", grant.ability),
                "no",
                format_args!("level {}{input}", Number(grant.level)),
            );
        }
        for run in &actor.running {
            self.asked(format!("running({who}, {})", run.ability), "no", format_args!("since {} s", run.started));
        }
        if let Some((montage, end)) = &actor.montage {
            self.asked(format!("playing({who}, {montage})"), "no", format_args!("for {} s more", left(*end)));
        }
        for spec in &actor.launched {
            self.facts.add_event(format!("{}{who} has in flight", self.prefix), None, spec.effect.to_string());
        }
    }

    fn asked(&mut self, formula: String, absent: &'static str, value: impl ToString) {
        self.note(&formula, &formula, absent, value);
    }

    fn note(&mut self, key: &str, formula: &str, absent: &'static str, value: impl ToString) {
        let (prefix, probe) = (self.prefix, self.prefix.is_empty().then(|| formula.to_owned()));
        self.facts.add(format!("{prefix}{key}"), format!("{prefix}{formula}"), probe, absent, value.to_string());
    }
}

/// `base(a.X)` for `a.X`, and `on c: base(a.X)` for `on c: a.X`.
fn base_of(label: &str) -> String {
    let (prefix, read) = label.split_at(label.find(": ").map_or(0, |colon| colon + 2));
    format!("{prefix}base({read})")
}

fn quoted(tag: &Tag) -> Query {
    Query::Tag(tag.clone())
}

/// Lists a few values around the first that differs. `shared` is how many lead both sides' lists.
fn listed(values: &[String], shared: usize, absent: &str) -> String {
    if values.is_empty() {
        return absent.into();
    }
    let first = (shared + 1).saturating_sub(SHOWN);
    let shown = &values[first..values.len().min(first + SHOWN)];
    let dots = |is_cut: bool| is_cut.then_some("...");
    let items = dots(first > 0).into_iter().chain(shown.iter().map(String::as_str));
    items.chain(dots(first + SHOWN < values.len())).collect::<Vec<_>>().join(", ")
}
