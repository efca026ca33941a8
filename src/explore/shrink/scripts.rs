//! Edits that drop and flatten statements, and the walk over every script, formula and query of the rules.

use super::edit::Editor;
use gas_schema::visit::{self, PartMut};
use gas_schema::{Action, Formula, Name, Operation, Scenario, Script, Statement};

pub(super) fn simplify(scenario: &mut Scenario, editor: &mut Editor) {
    let named = scenario.rules.formulas.clone();
    visit::parts_mut(&mut scenario.rules, &mut |part| match part {
        PartMut::Formula(formula) => editor.formula(formula, &named),
        PartMut::Script(script) => editor.script(script, &named),
        PartMut::Query(query) => editor.query(query),
        _ => {}
    });
}

impl Editor {
    fn script(&mut self, script: &mut Script, named: &[(Name, Formula)]) {
        self.drop_items(script);
        let mut blocks = script.iter().enumerate().flat_map(|(place, statement)| {
            statement.blocks().into_iter().filter(|block| !block.is_empty()).map(move |block| (place, block))
        });
        if let Some((place, block)) = blocks.find(|_| self.takes()).map(|(place, block)| (place, block.clone())) {
            script.splice(place..=place, block);
        }
        script.iter_mut().for_each(|statement| self.statement(statement, named));
    }

    fn statement(&mut self, statement: &mut Statement, named: &[(Name, Formula)]) {
        match &mut statement.action {
            Action::Absorb(variable, ..) => self.clear(variable),
            Action::Output(_, operation, _) => self.set(operation, Operation::Add),
            Action::Apply(_, _, arguments) | Action::Hold(_, _, arguments) | Action::Launch(_, arguments) => {
                self.drop_items(arguments);
            }
            Action::Remove(selector, _, counts) => {
                self.drop_items(counts);
                self.selector(selector);
            }
            Action::Shift(selector, ..) => self.selector(selector),
            Action::Event(_, _, magnitude, arguments) => {
                self.drop_items(arguments);
                self.clear(magnitude);
            }
            Action::Wait(variable, waits) => {
                self.clear(variable);
                self.drop_items_down_to(waits, 1);
            }
            _ => {}
        }
        statement.blocks_mut().into_iter().for_each(|block| self.script(block, named));
        statement.formulas_mut().into_iter().for_each(|formula| self.formula(formula, named));
    }
}
