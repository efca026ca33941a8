//! Makes the branches of scripts visible in traces, by starting each with a `notify`, which is free (STEP-3).

use super::Branch;
use gas_schema::{Action, Name, RuleSet, Script};

/// A copy of the rules in which each branch starts with a `notify`, so that traces show which were taken.
pub(super) struct ProbedRules {
    pub rules: RuleSet,
    /// Each block that was written, with the notification that it sends.
    pub branches: Vec<(Name, Branch)>,
}

impl ProbedRules {
    pub fn new(rules: &RuleSet) -> Self {
        let mut rules = rules.clone();
        let mut prober = Prober::default();
        for set in &mut rules.attribute_sets {
            for attribute in &mut set.attributes {
                let key = format!("attributes.{}.{}", set.name, attribute.name);
                prober.probe(&format!("{key}.post_change"), &mut attribute.post_change);
                prober.probe(&format!("{key}.post_base_change"), &mut attribute.post_base_change);
                prober.probe(&format!("{key}.post_execute"), &mut attribute.post_execute);
            }
        }
        for (name, script) in &mut rules.executions {
            prober.probe(&format!("executions.{name}"), script);
        }
        for ability in &mut rules.abilities {
            prober.probe(&format!("abilities.{}.script", ability.name), &mut ability.script);
        }
        Self { rules, branches: prober.branches }
    }
}

#[derive(Default)]
struct Prober {
    probes: usize,
    branches: Vec<(Name, Branch)>,
}

impl Prober {
    fn probe(&mut self, rule: &str, script: &mut Script) {
        for statement in script {
            let span = statement.span;
            match &mut statement.action {
                Action::If(condition, then, otherwise) => {
                    for (text, block) in
                        [(format!("if {condition}"), then), (format!("else of if {condition}"), otherwise)]
                    {
                        self.mark(Branch { rule: rule.into(), text, span }, block);
                    }
                }
                Action::Repeat(count, body) => {
                    self.mark(Branch { rule: rule.into(), text: format!("repeat {count}"), span }, body);
                }
                Action::While(condition, body) => {
                    self.mark(Branch { rule: rule.into(), text: format!("while {condition}"), span }, body)
                }
                Action::ForTarget(body) => {
                    self.mark(Branch { rule: rule.into(), text: "for target".into(), span }, body)
                }
                _ => {}
            }
        }
    }

    /// An empty block gets a probe too, which guides the search, but there is nothing in it to report.
    fn mark(&mut self, branch: Branch, block: &mut Script) {
        let (name, rule) = (Name::from(format!("gas_check_branch_{}", self.probes).as_str()), branch.rule.clone());
        self.probes += 1;
        if !block.is_empty() {
            self.branches.push((name.clone(), branch));
        }
        self.probe(&rule, block);
        block.insert(0, Action::Notify(name, 0.0.into()).into());
    }
}
