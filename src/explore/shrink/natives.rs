//! Puts a native callback's templates in its place, since no file can hold the callback itself.

use super::edit::Editor;
use gas_schema::visit::{self, PartMut};
use gas_schema::{Action, Formula, Native, Scenario, Script, Statement, Template, Term};

pub(super) fn inline(scenario: &mut Scenario, editor: &mut Editor) {
    let natives = scenario.rules.natives.clone();
    if natives.is_empty() {
        return;
    }
    visit::parts_mut(&mut scenario.rules, &mut |part| match part {
        PartMut::Formula(formula) => editor.inline_term(formula, &natives),
        PartMut::Script(script) => editor.inline_script(script, &natives),
        _ => {}
    });
    for native in &mut scenario.rules.natives {
        editor.drop_items(&mut native.waits);
        editor.drop_items(&mut native.actions);
        editor.drop_items(&mut native.reads);
    }
}

impl Editor {
    fn inline_term(&mut self, formula: &mut Formula, natives: &[Native]) {
        if let Term::Native(name) = &formula.term {
            let native = natives.iter().find(|native| native.name == *name);
            self.choose(formula, native.into_iter().flat_map(reads_in_turn));
        }
        formula.children_mut().into_iter().for_each(|child| self.inline_term(child, natives));
    }

    fn inline_script(&mut self, script: &mut Script, natives: &[Native]) {
        for statement in script {
            if let Action::Native(name) = &statement.action {
                let native = natives.iter().find(|native| native.name == *name);
                self.choose(&mut statement.action, native.map(written_out));
            }
            statement.formulas_mut().into_iter().for_each(|formula| self.inline_term(formula, natives));
            statement.blocks_mut().into_iter().for_each(|block| self.inline_script(block, natives));
        }
    }
}

/// Each read, with the one before it as its arguments.
fn reads_in_turn(native: &Native) -> impl Iterator<Item = Formula> {
    fn bind(formula: &mut Formula, argument: &Formula) {
        match formula.term {
            Term::Variable(_) => *formula = argument.clone(),
            _ => formula.children_mut().into_iter().for_each(|child| bind(child, argument)),
        }
    }
    native.reads.iter().scan(Formula::from(0.), |last, read| {
        let mut formula = read.body.clone();
        bind(&mut formula, last);
        *last = formula.clone();
        Some(formula)
    })
}

/// One block that reads, does the first action, waits, and does the others.
fn written_out(native: &Native) -> Action {
    fn bound<T>(template: &Template<T>, body: Script) -> impl Iterator<Item = Statement> {
        let arguments = [Term::Variable("read".into()).into()].into_iter().chain(std::iter::repeat(0.0.into()));
        let lets =
            template.parameters.iter().zip(arguments).map(|(name, value)| Action::Let(name.clone(), value).into());
        lets.chain(body)
    }
    let read = reads_in_turn(native).last().unwrap_or(0.0.into());
    let mut actions = native.actions.iter().map(|action| bound(action, action.body.clone()));
    let mut script: Script = vec![Action::Let("read".into(), read).into()];
    script.extend(actions.next().into_iter().flatten());
    script.extend(native.waits.iter().flat_map(|wait| bound(wait, vec![Action::Wait(None, wait.body.clone()).into()])));
    script.extend(actions.flatten());
    Action::If(1.0.into(), script, Script::new())
}
