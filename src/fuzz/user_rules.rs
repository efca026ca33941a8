//! A target on a game's own rules: the bytes choose the steps, as the seed does in `gas check`.

use super::failure::Failure;
use crate::explore::choose::{Chooser, Clients, Mode};
use crate::explore::shrink::Reach;
use crate::run::{Options, PlayError, PreparedRules};
use arbitrary::Unstructured;
use gas_schema::{RuleSet, Scenario};

pub(crate) struct UserRulesTarget {
    rules: RuleSet,
    options: Options,
    chooser: Chooser,
    prepared: PreparedRules,
}

impl UserRulesTarget {
    /// The rules must be valid.
    pub fn new(rules: RuleSet, options: &Options, steps: usize) -> Result<Self, PlayError> {
        let options = options.for_random_cases();
        let chooser = Chooser::new(&rules, Mode { clients: Clients::Sometimes, steps, ..Mode::default() });
        let prepared = PreparedRules::new(&rules, &chooser.vocabulary(), &options)?;
        Ok(Self { rules, options, chooser, prepared })
    }

    pub fn try_input(&self, bytes: &[u8]) -> Result<(), Failure> {
        let mut bytes = Unstructured::new(bytes);
        let seed = bytes.arbitrary::<u8>().unwrap_or(0).into();
        let mut player = self.prepared.player(seed);
        let lines = self.chooser.play(&mut bytes, &mut player);
        let findings = crate::run::findings(&player.finish()).to_vec();
        let Some(finding) = findings.iter().find(|it| !self.rules.check.allow.contains(&it.kind)) else {
            return Ok(());
        };
        let scenario = Scenario { rules: self.rules.clone(), seed, lines };
        Err(Failure::of_finding_within(&scenario, finding, self.options.clone(), Reach::Steps))
    }
}
