//! Chooses the steps of a case from bytes, one by one as it is played, the way a game would.

mod actors;
mod clients;
mod dice;
mod effects;
mod game;
mod guess;
mod limits;
mod memory;
pub(crate) mod menu;
mod needs;
mod numbers;
mod requests;
mod style;
pub(crate) mod survey;
mod suspects;
mod table;
mod time;
mod turn;

pub(crate) use {actors::NAMES, style::mix};

use arbitrary::Unstructured;
use game::Game;
use gas_schema::{Ability, Effect, Line, Name, RuleSet, State, Step, Vocabulary};
use menu::Menu;
use needs::Needs;
use std::collections::{BTreeMap, BTreeSet};
use survey::Survey;

/// What steps may say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// What the game's host would do, within the rules' `[check]`.
    #[default]
    Host,
    /// Every kind of step, with any rule and any number.
    Everything,
    /// Everything, and often on labels and actors that are gone.
    Stale,
}

/// Which cases have clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clients {
    /// None.
    #[default]
    Never,
    /// One in eight for a host and one in five otherwise, if the rules have abilities.
    Sometimes,
    /// All.
    Always,
}

/// Which kinds of step are most common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emphasis {
    /// Effects and abilities alike.
    #[default]
    Mixed,
    /// Applications, removals and waits, on one or two actors.
    Effects,
    /// Activations, inputs and events.
    Abilities,
}

/// How a [`Chooser`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// What steps may say.
    pub scope: Scope,
    /// Which cases have clients.
    pub clients: Clients,
    /// Which kinds of step are most common.
    pub emphasis: Emphasis,
    /// Makes every kind of step and every name equally likely, whatever the state: a baseline for measuring.
    pub uniform: bool,
    /// The most steps in a case. Outside [`Scope::Host`], winding down comes on top.
    pub steps: usize,
}

impl Default for Mode {
    fn default() -> Self {
        Self { scope: Scope::Host, clients: Clients::Never, emphasis: Emphasis::Mixed, uniform: false, steps: 64 }
    }
}

/// What a [`Chooser`] needs to know of a step that was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Played {
    /// The command or request was refused.
    pub refused: bool,
    /// No step can follow.
    pub ends_case: bool,
}

/// What a case is played on.
pub trait Table {
    /// Plays one line.
    fn play(&mut self, step: &Step) -> Played;

    /// The server's state after the last line.
    fn state(&self) -> &State;

    /// What a client sees, unless it has left or never joined.
    fn view(&self, client: &Name) -> Option<&State>;
}

/// Chooses steps for one set of valid rules.
pub struct Chooser {
    rules: RuleSet,
    mode: Mode,
    menu: Menu,
    needs: Needs,
    applied_by_rules: BTreeSet<Name>,
    effect_places: BTreeMap<Name, usize>,
    ability_places: BTreeMap<Name, usize>,
    /// Every caller value that the rules read.
    callers: Vec<Name>,
    /// The numbers written in the rules, which are where their behaviour changes.
    numbers: Vec<f32>,
    /// Groups of names, of which a case may dwell on one.
    suspects: Vec<suspects::Suspects>,
    /// Whether a hook or an execution applies effects, so that even an instant one can leave some behind.
    has_side_effects: bool,
}

impl Chooser {
    /// Studies the rules.
    pub fn new(rules: &RuleSet, mode: Mode) -> Self {
        let survey = Survey::of(rules);
        let mut numbers: Vec<f32> = survey.all().flat_map(|rule| &rule.numbers).map(|number| number + 0.0).collect();
        numbers.sort_by(f32::total_cmp);
        numbers.dedup();
        let executed =
            rules.effects.iter().zip(&survey.effects).filter(|it| !it.0.executions.is_empty()).map(|it| it.1);
        Self {
            mode,
            menu: match mode.scope {
                Scope::Host => Menu::for_host(rules, &survey),
                Scope::Everything | Scope::Stale => Menu::of_everything(rules, &survey),
            },
            needs: Needs::of(rules, &survey),
            applied_by_rules: menu::applied_by_rules(rules, &survey),
            effect_places: rules.effects.iter().map(|effect| effect.name.clone()).zip(0..).collect(),
            ability_places: rules.abilities.iter().map(|ability| ability.name.clone()).zip(0..).collect(),
            callers: menu::distinct(survey.all().flat_map(|rule| &rule.callers).map(|(name, _)| name)),
            numbers,
            suspects: if mode.scope == Scope::Host { suspects::of_each_invariant(rules, &survey) } else { Vec::new() },
            has_side_effects: executed.chain([&survey.attributes]).any(|it| it.applies.len() + it.sends.len() > 0),
            rules: rules.clone(),
        }
    }

    /// One on the same rules, some of whose cases dwell on what bears on the rule or attribute of this name.
    pub(crate) fn aimed_at(&self, subject: &Name) -> Self {
        let suspects = vec![suspects::of_rule(&self.rules, &Survey::of(&self.rules), subject)];
        Self { suspects, ..Self::new(&self.rules, self.mode) }
    }

    /// How many bytes the longest case is unlikely to use up.
    pub(crate) fn bytes_needed(&self) -> usize {
        self.mode.steps.saturating_add(8).saturating_mul(48).min(1 << 24)
    }

    /// The tags and caller values that its steps may use.
    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary { tags: self.menu.tags(), callers: self.callers.clone() }
    }

    /// Plays one case on a fresh table, and gives its lines. It winds down when the bytes are used up, if not before.
    pub fn play(&self, bytes: &mut Unstructured, table: &mut impl Table) -> Vec<Line> {
        let mut game = Game::new(self, bytes, table);
        game.go_on(self.mode.steps);
        game.wind_down();
        game.into_lines()
    }

    /// Plays the start of an earlier case on a fresh table, whole or thinned, then up to `most` steps of its own.
    pub(crate) fn play_on(
        &self,
        start: &[Step],
        is_thinned: bool,
        most: usize,
        bytes: &mut Unstructured,
        table: &mut impl Table,
    ) -> Vec<Line> {
        let mut game = Game::new(self, bytes, table);
        game.replay(start, is_thinned);
        game.go_on(most);
        game.wind_down();
        game.into_lines()
    }

    fn effect(&self, name: &Name) -> Option<&Effect> {
        self.effect_places.get(name).map(|place| &self.rules.effects[*place])
    }

    fn ability(&self, name: &Name) -> Option<&Ability> {
        self.ability_places.get(name).map(|place| &self.rules.abilities[*place])
    }
}
