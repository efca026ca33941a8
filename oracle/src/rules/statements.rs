//! Checks each statement of a script, and whether it may stand where it is written.

use super::names::each_once;
use super::terms::{FormulaSite, RuleWalker, check_who};
use super::{Checked, defined, require};
use gas_schema::{Action, Argument, Assignment, AttributeName, CommitPart, NativeBody, Script, Wait};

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
            // ABIL-14: `for target` cannot be nested, and a callback cannot declare one.
            Action::ForTarget(_) => site == FormulaSite::Ability && !self.in_native && !self.in_for_target,
            Action::Assign(name, ..) if self.means_a_variable(name, site) => true,
            // NUM-7: an attribute takes only `=`, `+=` and `-=`.
            Action::Assign(_, Assignment::Multiply | Assignment::Divide, _) => false,
            // FX-8: only an `apply` in `post_execute` or in an execution may have `from`.
            Action::Hold(_, _, arguments) | Action::Launch(_, arguments) | Action::Event(.., arguments)
                if named_sources(arguments) > 0 =>
            {
                false
            }
            _ if site == FormulaSite::Unused => true,
            Action::Apply(_, _, arguments) if named_sources(arguments) > 0 => {
                matches!(site, FormulaSite::ExecuteHook | FormulaSite::Execution)
            }
            Action::Assign(..) | Action::Absorb(..) => is_hook(site),
            Action::Output(..) | Action::AddTag(_) => site == FormulaSite::Execution,
            Action::Commit
            | Action::CommitOnly(_)
            | Action::Cancel
            | Action::While(..)
            | Action::Activate(_)
            | Action::Repeat(..)
            | Action::Hold(..)
            | Action::Launch(..)
            | Action::Play(..) => site == FormulaSite::Ability,
            _ => true,
        }
    }

    /// NUM-7: in a hook and in a callback's action, a name that also means an attribute is the attribute.
    fn means_a_variable(&self, name: &AttributeName, site: FormulaSite) -> bool {
        let means_an_attribute = (is_hook(site) || self.in_native) && self.rules.attribute(name).is_some();
        name.set.is_none() && self.variables.contains(&&name.name) && !means_an_attribute
    }

    fn statement(&mut self, action: &'r Action, site: FormulaSite) -> Checked {
        let rules = self.rules;
        match action {
            Action::Stop | Action::Cancel => Ok(()),
            Action::Let(_, formula) | Action::Notify(_, formula) | Action::Play(_, formula) => {
                self.formula(formula, site)
            }
            Action::If(test, yes, no) => {
                self.formula(test, site)?;
                self.script(yes, site)?;
                self.script(no, site)
            }
            Action::Repeat(formula, body) | Action::While(formula, body) => {
                self.formula(formula, site).and_then(|()| self.script(body, site))
            }
            Action::ForTarget(body) => {
                self.in_for_target = true;
                self.script(body, site)?;
                self.in_for_target = false;
                Ok(())
            }
            Action::Assign(name, _, formula) if self.means_a_variable(name, site) => self.formula(formula, site),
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
            Action::Cue(tag) | Action::AddTag(tag) => rules.check_tags([tag]),
            Action::CommitOnly(CommitPart::Cooldown) => Ok(()),
            Action::Commit | Action::CommitOnly(_) => {
                self.commits_cost = true;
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
        require(named_sources(arguments) <= 1, "`from` is given twice")?;
        each_once(arguments.iter().filter_map(|argument| match argument {
            Argument::Caller(name, _) => Some(name),
            Argument::Level(_) | Argument::Tag(_) | Argument::From(_) => None,
        }))?;
        arguments.iter().try_for_each(|argument| match argument {
            Argument::Level(formula) | Argument::Caller(_, formula) => self.formula(formula, site),
            Argument::Tag(tag) => self.rules.check_tags([tag]),
            Argument::From(_) => Ok(()),
        })
    }

    pub(super) fn waits(&mut self, waits: &'r [Wait], site: FormulaSite) -> Checked {
        require(!waits.is_empty(), "an ability waits for nothing")?;
        waits.iter().try_for_each(|wait| match wait {
            Wait::Time(seconds) => self.formula(seconds, site),
            Wait::Until(formula) if site == FormulaSite::Unused => self.formula(formula, site),
            Wait::Until(formula) => self.formula(formula, FormulaSite::Until),
            Wait::Event(tag) | Wait::ExactEvent(tag) => self.rules.check_tags([tag]),
            Wait::Montage | Wait::Press | Wait::Release => Ok(()),
        })
    }
}

fn is_hook(site: FormulaSite) -> bool {
    matches!(site, FormulaSite::ChangeHook | FormulaSite::ExecuteHook)
}

fn named_sources(arguments: &[Argument]) -> usize {
    arguments.iter().filter(|argument| matches!(argument, Argument::From(_))).count()
}

fn levels(arguments: &[Argument]) -> usize {
    arguments.iter().filter(|argument| matches!(argument, Argument::Level(_))).count()
}
