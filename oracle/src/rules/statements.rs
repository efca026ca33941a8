//! Checks each statement of a script, and whether it may stand where it is written.

use super::names::each_once;
use super::terms::{FormulaSite, RuleWalker, check_who};
use super::{Checked, defined, require};
use gas_schema::{Action, Argument, NativeBody, Script, Wait};

impl<'r> RuleWalker<'r> {
    /// A variable lasts to the end of its block.
    pub(super) fn script(&mut self, script: &'r Script, site: FormulaSite) -> Checked {
        let outer_variables = self.variables.len();
        for statement in script {
            let action = &statement.action;
            require(self.may_stand(action, site), format_args!("{action:?} cannot stand in {site:?}"))?;
            self.statement(action, site)?;
            if let Action::Let(name, _) | Action::Absorb(Some(name), ..) | Action::Wait(Some(name), _) = action {
                self.variables.push(name);
            }
        }
        self.variables.truncate(outer_variables);
        Ok(())
    }

    fn may_stand(&self, action: &Action, site: FormulaSite) -> bool {
        match action {
            Action::Wait(..) => site == FormulaSite::Ability && !self.in_native,
            _ if site == FormulaSite::Unused => true,
            Action::Assign(..) | Action::Absorb(..) => {
                matches!(site, FormulaSite::ChangeHook | FormulaSite::ExecuteHook)
            }
            Action::Output(..) => site == FormulaSite::Execution,
            Action::Commit
            | Action::Activate(_)
            | Action::Repeat(..)
            | Action::Hold(..)
            | Action::Launch(..)
            | Action::Play(..) => site == FormulaSite::Ability,
            _ => true,
        }
    }

    fn statement(&mut self, action: &'r Action, site: FormulaSite) -> Checked {
        let rules = self.rules;
        match action {
            Action::Stop => Ok(()),
            Action::Let(_, formula) | Action::Notify(_, formula) | Action::Play(_, formula) => {
                self.formula(formula, site)
            }
            Action::If(test, yes, no) => {
                self.formula(test, site)?;
                self.script(yes, site)?;
                self.script(no, site)
            }
            Action::Repeat(passes, body) => self.formula(passes, site).and_then(|()| self.script(body, site)),
            Action::Assign(name, _, formula) | Action::Absorb(_, name, formula) | Action::Output(name, _, formula) => {
                defined(rules.attribute(name), name).and_then(|_| self.formula(formula, site))
            }
            Action::Apply(effect, who, arguments) | Action::Hold(effect, who, arguments) => {
                check_who(who).and(rules.check_effect_names([effect]))?;
                self.arguments(arguments, site)
            }
            Action::Launch(effect, arguments) => {
                rules.check_effect_names([effect]).and_then(|()| self.arguments(arguments, site))
            }
            Action::Remove(selector, who, counts) => {
                check_who(who).and(rules.check_selector(selector))?;
                each_once(counts.iter().map(|(kind, _)| kind))?;
                counts.iter().try_for_each(|(_, formula)| self.formula(formula, site))
            }
            Action::Shift(selector, who, seconds) => {
                check_who(who).and(rules.check_selector(selector))?;
                self.formula(seconds, site)
            }
            Action::Event(tag, who, magnitude, arguments) => {
                check_who(who).and(rules.check_tags([tag]))?;
                require(levels(arguments) == 0, "an event has a level")?;
                magnitude.iter().try_for_each(|magnitude| self.formula(magnitude, site))?;
                self.arguments(arguments, site)
            }
            Action::Cue(tag) => rules.check_tags([tag]),
            Action::Commit => {
                self.commits = true;
                Ok(())
            }
            Action::Activate(name) => defined(rules.ability(name), name).map(drop),
            Action::Wait(_, waits) => self.waits(waits, site),
            Action::Native(name) => {
                let found = rules.native(name).filter(|native| matches!(native.body, NativeBody::Script(_)));
                self.native(defined(found, name)?, site)
            }
        }
    }

    fn arguments(&mut self, arguments: &'r [Argument], site: FormulaSite) -> Checked {
        require(levels(arguments) <= 1, "`level` is given twice")?;
        each_once(arguments.iter().filter_map(|argument| match argument {
            Argument::Caller(name, _) => Some(name),
            Argument::Level(_) | Argument::Tag(_) => None,
        }))?;
        arguments.iter().try_for_each(|argument| match argument {
            Argument::Level(formula) | Argument::Caller(_, formula) => self.formula(formula, site),
            Argument::Tag(tag) => self.rules.check_tags([tag]),
        })
    }

    pub(super) fn waits(&mut self, waits: &'r [Wait], site: FormulaSite) -> Checked {
        require(!waits.is_empty(), "an ability waits for nothing")?;
        waits.iter().try_for_each(|wait| match wait {
            Wait::Time(seconds) => self.formula(seconds, site),
            Wait::Until(formula) if site == FormulaSite::Unused => self.formula(formula, site),
            Wait::Until(formula) => self.formula(formula, FormulaSite::Until),
            Wait::Event(tag) => self.rules.check_tags([tag]),
            Wait::Montage | Wait::Press | Wait::Release => Ok(()),
        })
    }
}

fn levels(arguments: &[Argument]) -> usize {
    arguments.iter().filter(|argument| matches!(argument, Argument::Level(_))).count()
}
