//! Parses the statements and blocks of scripts.

use super::tokens::too_deep;
use super::{Parsed, Parser};
use crate::limits::{MAX_NESTING, MAX_TERMS};
use crate::suggest::unknown;
use crate::{
    Action, Argument, Assignment, CommitPart, Diagnostic, Name, Script, Side, Span, Statement, Wait, Who, Word,
};

const STATEMENTS: [&str; 31] = [
    "let",
    "if",
    "stop",
    "absorb",
    "output",
    "apply",
    "remove",
    "shift",
    "event",
    "notify",
    "cue",
    "commit",
    "activate",
    "repeat",
    "hold",
    "launch",
    "play",
    "wait",
    "wait_montage",
    "wait_event",
    "wait_press",
    "wait_release",
    "wait_until",
    "wait_any",
    "native",
    "commit_cost",
    "commit_cooldown",
    "cancel",
    "while",
    "for",
    "add_tag",
];
const WAITS: [&str; 6] = ["montage", "time", "event", "press", "release", "until"];

/// Whether `word` is a keyword of formulas, and so cannot name a variable.
pub(crate) fn is_reserved(word: &str) -> bool {
    matches!(word, "and" | "or" | "not" | "source" | "target")
}

pub(crate) fn is_statement(word: &str) -> bool {
    STATEMENTS.contains(&word)
}

pub(crate) fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("a script has at most {MAX_TERMS} statements"))
}

impl Parser<'_> {
    pub fn script(&mut self) -> Parsed<Script> {
        self.by_line = true;
        self.statements(0)
    }

    fn statements(&mut self, depth: usize) -> Parsed<Script> {
        let (mut script, in_scope) = (Vec::new(), self.variables.names().len());
        loop {
            while self.eat(";") || self.eat("\n") {}
            if self.rest().is_empty() || self.rest().starts_with('}') {
                self.variables.truncate(in_scope);
                return Ok(script);
            }
            self.terms = 0;
            let statement = self.statement(depth)?;
            let ends = self.rest().is_empty() || self.rest().starts_with([';', '\n', '}']);
            if !ends && statement.blocks().is_empty() {
                return Err(self.expected("`;` or a new line"));
            }
            if script.len() == MAX_TERMS {
                return Err(too_long(statement.span));
            }
            script.push(statement);
        }
    }

    fn block(&mut self, depth: usize) -> Parsed<Script> {
        self.skip_lines();
        let start = self.start();
        self.expect("{")?;
        let brace = self.span_from(start);
        if depth >= MAX_NESTING {
            return Err(too_deep(brace));
        }
        let script = self.statements(depth + 1)?;
        if self.eat("}") { Ok(script) } else { Err(Diagnostic::error(brace, "this `{` is never closed")) }
    }

    fn statement(&mut self, depth: usize) -> Parsed<Statement> {
        let start = self.start();
        let action = if self.looks_ahead(|parser| parser.attribute().is_ok() && parser.assignment().is_some()) {
            self.assign()?
        } else if self.eat_word("if") {
            let (condition, then) = (self.formula()?, self.block(depth)?);
            Action::If(condition, then, self.otherwise(depth)?)
        } else if self.eat_word("repeat") {
            Action::Repeat(self.formula()?, self.block(depth)?)
        } else if self.eat_word("while") {
            Action::While(self.formula()?, self.block(depth)?)
        } else if self.eat_word("for") {
            self.expect_word("target").map_err(|error| error.with_help("write `for target { ... }`"))?;
            Action::ForTarget(self.block(depth)?)
        } else if self.eat_word("let") {
            self.binding()?
        } else {
            let word = self.identifier("a statement")?;
            self.simple(&word)?
        };
        Ok(Statement { action, span: self.span_from(start) })
    }

    fn otherwise(&mut self, depth: usize) -> Parsed<Script> {
        let at = self.at;
        self.skip_lines();
        if !self.eat_word("else") {
            self.at = at;
            Ok(Vec::new())
        } else if self.word() == "if" {
            Ok(vec![self.statement(depth + 1)?])
        } else {
            self.block(depth)
        }
    }

    fn assignment(&mut self) -> Option<Assignment> {
        Assignment::ALL.iter().copied().find(|assignment| self.eat_lone(assignment.word()))
    }

    fn assign(&mut self) -> Parsed<Action> {
        // A hook may write only its owner, which is `target`, so `source.X = ...` is refused.
        if self.looks_ahead(|parser| parser.eat_word("source") && parser.eat(".")) {
            return Err(self.unexpected().with_help("a hook writes only its owner: apply an effect to `source`"));
        }
        let attribute = self.read()?.attribute;
        let assignment = self.assignment().ok_or_else(|| self.expected("`=`, `+=` or `-=`"))?;
        self.skip_lines();
        Ok(Action::Assign(attribute, assignment, self.formula()?))
    }

    fn binding(&mut self) -> Parsed<Action> {
        if self.at_digits() || self.at_quote() || is_reserved(self.word()) {
            return Err(self.expected("a variable's name"));
        }
        let name = self.identifier("a variable's name")?;

        self.expect("=")?;
        self.skip_lines();
        let word = self.word();
        let calls = self.looks_ahead(|parser| parser.eat(word) && parser.eat("("));
        let action = if calls && word == "absorb" {
            self.eat(word);
            self.enclosed(|parser| parser.absorb(Some(name.clone())))?
        } else if calls && word == "wait_any" {
            self.eat(word);
            Action::Wait(Some(name.clone()), self.enclosed(Self::waits)?)
        } else {
            Action::Let(name.clone(), self.formula()?)
        };
        self.variables.declare(&name);
        Ok(action)
    }

    fn absorb(&mut self, variable: Option<Name>) -> Parsed<Action> {
        Ok(Action::Absorb(variable, self.attribute()?, self.then(Self::formula)?))
    }

    /// Parses the rest of a statement that has no block and starts with `word`.
    fn simple(&mut self, word: &Name) -> Parsed<Action> {
        let wait = |wait| Action::Wait(None, vec![wait]);
        let action = match word.as_str() {
            "stop" => Action::Stop,
            "commit" => Action::Commit,
            "commit_cost" => Action::CommitOnly(CommitPart::Cost),
            "commit_cooldown" => Action::CommitOnly(CommitPart::Cooldown),
            "cancel" => Action::Cancel,
            "wait_montage" => wait(Wait::Montage),
            "wait_press" => wait(Wait::Press),
            "wait_release" => wait(Wait::Release),
            "wait" => return self.enclosed(Self::formula).map(Wait::Time).map(wait),
            "wait_event" => return self.enclosed(Self::awaited_event).map(wait),
            "wait_until" => return self.enclosed(Self::formula).map(Wait::Until).map(wait),
            known if STATEMENTS.contains(&known) => return self.enclosed(|parser| parser.called(known)),
            other => return Err(unknown("statement", other, word.span(), STATEMENTS)),
        };
        self.empty_parentheses()?;
        Ok(action)
    }

    fn empty_parentheses(&mut self) -> Parsed<()> {
        if self.rest().starts_with('(') { self.enclosed(|_| Ok(())) } else { Ok(()) }
    }

    /// Parses the arguments of the statement `word(...)`.
    fn called(&mut self, word: &str) -> Parsed<Action> {
        Ok(match word {
            "absorb" => self.absorb(None)?,
            "output" => {
                let (attribute, operation) = (self.attribute()?, self.then(|parser| parser.choice("operation"))?);
                Action::Output(attribute, operation, self.then(Self::formula)?)
            }
            "apply" => Action::Apply(self.name("an effect")?, self.then(Self::who)?, self.arguments(true)?),
            "hold" => {
                let effect = self.name("an effect")?;
                let who = if self.at_positional() { self.then(Self::who)? } else { Who::Source };
                Action::Hold(effect, who, self.arguments(true)?)
            }
            "launch" => Action::Launch(self.name("an effect")?, self.arguments(true)?),
            "remove" => {
                let (selector, who, mut counts) = (self.selector()?, self.then(Self::who)?, Vec::new());
                while self.eat_comma() {
                    let count = self.choice("argument")?;
                    self.expect("=")?;
                    counts.push((count, self.formula()?));
                }
                Action::Remove(selector, who, counts)
            }
            "shift" => Action::Shift(self.selector()?, self.then(Self::who)?, self.then(Self::formula)?),
            "event" => {
                let (tag, who) = (self.tag()?, self.then(Self::who)?);
                let magnitude = self.at_positional().then(|| self.then(Self::formula)).transpose()?;
                Action::Event(tag, who, magnitude, self.arguments(false)?)
            }
            "notify" => {
                let name = self.name("the name of a notification")?;
                Action::Notify(name, if self.eat_comma() { self.formula()? } else { 0.0.into() })
            }
            "cue" => Action::Cue(self.tag()?),
            "add_tag" => Action::AddTag(self.tag()?),
            "activate" => Action::Activate(self.name("an ability")?),
            "play" => Action::Play(self.name("a montage")?, self.then(Self::formula)?),
            "native" => Action::Native(self.name("a native callback")?),
            _ => Action::Wait(None, self.waits()?),
        })
    }

    /// Whether an argument follows that is neither `Name = F` nor `+Tag`.
    fn at_positional(&mut self) -> bool {
        let is_named = |parser: &mut Self| parser.eat("+") || (parser.name("").is_ok() && parser.eat_lone("="));
        self.looks_ahead(|parser| parser.eat_comma() && !is_named(parser))
    }

    fn arguments(&mut self, has_level: bool) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        while self.eat_comma() {
            if self.eat("+") {
                arguments.push(Argument::Tag(self.tag()?));
                continue;
            }
            if let Some(side) = self.source_argument() {
                arguments.push(Argument::From(side));
                continue;
            }
            let is_level = self.run(&['.', '-']) == "level";
            if self.at_digits() {
                return Err(self.expected("`Name = ...` or `+Tag`"));
            }
            let name = self.name("`Name = ...` or `+Tag`")?;
            if is_level && !has_level {
                return Err(Diagnostic::error(name.span(), "an event has no level"));
            }
            self.expect("=")?;
            let value = self.formula()?;
            arguments.push(if is_level { Argument::Level(value) } else { Argument::Caller(name, value) });
        }
        Ok(arguments)
    }

    /// Takes `from = source` or `from = target`. With anything else after the `=`, `from` is a caller value.
    fn source_argument(&mut self) -> Option<Side> {
        let at = self.at;
        let side = (self.eat_word("from") && self.eat_lone("=")).then(|| Side::from_word(self.word())).flatten();
        let side = side.filter(|side| self.eat(side.word()) && self.rest().starts_with([',', ')']));
        if side.is_none() {
            self.at = at;
        }
        side
    }

    fn awaited_event(&mut self) -> Parsed<Wait> {
        if self.eat("=") { self.tag().map(Wait::ExactEvent) } else { self.tag().map(Wait::Event) }
    }

    /// Parses the arguments of `wait_any`.
    pub(super) fn waits(&mut self) -> Parsed<Vec<Wait>> {
        let mut waits = Vec::new();
        while waits.is_empty() || self.eat_comma() {
            let word = self.identifier("something to wait for")?;
            waits.push(match word.as_str() {
                "montage" => self.empty_parentheses().map(|()| Wait::Montage)?,
                "press" => self.empty_parentheses().map(|()| Wait::Press)?,
                "release" => self.empty_parentheses().map(|()| Wait::Release)?,
                "time" => Wait::Time(self.enclosed(Self::formula)?),
                "event" => self.enclosed(Self::awaited_event)?,
                "until" => Wait::Until(self.enclosed(Self::formula)?),
                other => return Err(unknown("wait", other, word.span(), WAITS)),
            });
        }
        Ok(waits)
    }
}
