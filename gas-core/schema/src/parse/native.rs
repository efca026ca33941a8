//! Builds a native callback, and parses the formulas, scripts and waits that it declares.

use super::{KnownNames, Parsed, Parser, TextOffsets};
use crate::{ActionId, Acts, Diagnostic, Formula, LoadError, Name, Native, NativeBody, Next, ReadId, Reads, Script};
use crate::{Sources, Template, Wait, WaitId};
use std::{path::Path, sync::Arc};

/// Declares what a [`Native`] may read, do and wait for, and then takes its closure (NUM-5).
///
/// ```
/// use gas_schema::Native;
///
/// let mut native = Native::builder("Mitigated");
/// let (attack, armor) = (native.read("source.Attack"), native.read("target.Armor"));
/// let native = native.formula(move |reads| reads.read(attack) * 100.0 / (100.0 + reads.read(armor)))?;
/// # Ok::<(), gas_schema::LoadError>(())
/// ```
///
/// A selector of one word with no dots is an effect's name here. Put it in parentheses to mean a tag.
#[derive(Debug)]
pub struct NativeBuilder {
    name: Name,
    reads: Vec<Template<Formula>>,
    actions: Vec<Template<Script>>,
    waits: Vec<Template<Vec<Wait>>>,
    sources: Sources,
    errors: Vec<Diagnostic>,
}

impl Native {
    /// Starts the callback that rules call as `native(name)`.
    pub fn builder(name: &str) -> NativeBuilder {
        let (reads, actions, waits, sources, errors) = Default::default();
        NativeBuilder { name: name.into(), reads, actions, waits, sources, errors }
    }
}

impl NativeBuilder {
    /// Declares a formula that it may compute, such as `"source.Attack"`.
    pub fn read(&mut self, formula: &str) -> ReadId {
        self.read_with(&[], formula)
    }

    /// Declares a formula with parameters, such as `&["x"], "curve(Falloff, x)"`.
    pub fn read_with(&mut self, parameters: &[&str], formula: &str) -> ReadId {
        let template = self.template(parameters, formula, |parser| parser.formula());
        ReadId(push(&mut self.reads, template))
    }

    /// Declares a script that it may run, such as `&["amount"], "Health -= amount"`.
    pub fn action(&mut self, parameters: &[&str], script: &str) -> ActionId {
        let template = self.template(parameters, script, |parser| parser.script());
        ActionId(push(&mut self.actions, template))
    }

    /// Declares what it may wait for, as the list of a `wait_any`, such as `&["t"], "time(t), release"`.
    pub fn wait(&mut self, parameters: &[&str], waits: &str) -> WaitId {
        let template = self.template(parameters, waits, |parser| parser.waits());
        WaitId(push(&mut self.waits, template))
    }

    /// Finishes a callback that stands as a term. Fails if any declaration did not parse.
    pub fn formula(self, body: impl Fn(&mut dyn Reads) -> f32 + Send + Sync + 'static) -> Result<Native, LoadError> {
        self.finish(NativeBody::Formula(Arc::new(body)))
    }

    /// Finishes a callback that stands as a statement. Fails if any declaration did not parse.
    pub fn script(self, body: impl Fn(&mut dyn Acts) -> Next + Send + Sync + 'static) -> Result<Native, LoadError> {
        self.finish(NativeBody::Script(Arc::new(body)))
    }

    fn template<T>(
        &mut self,
        parameters: &[&str],
        text: &str,
        read: fn(&mut Parser) -> Parsed<T>,
    ) -> Option<Template<T>> {
        let parameters: Vec<Name> = parameters.iter().map(|&name| name.into()).collect();
        let known = KnownNames::default();
        // Spans get file 0 (no file), so that they never point into the files of the rules.
        let mut parser = Parser::new(text, TextOffsets::at(0, 0), &known);
        parameters.iter().for_each(|parameter| parser.variables.declare(parameter));
        match parser.whole(read) {
            Ok(body) => Some(Template { parameters, body }),
            Err(mut error) => {
                error.span.file = self.sources.add(Path::new(&format!("native({})", self.name)), text.into());
                self.errors.push(error);
                None
            }
        }
    }

    fn finish(self, body: NativeBody) -> Result<Native, LoadError> {
        if !self.errors.is_empty() {
            return Err(LoadError::new(self.sources, self.errors));
        }
        Ok(Native { name: self.name, reads: self.reads, actions: self.actions, waits: self.waits, body })
    }
}

fn push<T>(list: &mut Vec<T>, item: Option<T>) -> usize {
    let place = list.len();
    list.extend(item);
    place
}
