//! Parses tag queries and effect selectors.

use super::{Parsed, Parser};
use crate::{Query, Selector};

impl Parser<'_> {
    pub fn query(&mut self) -> Parsed<Query> {
        self.series("|", Query::Any, |parser| parser.series("&", Query::All, Self::query_operand))
    }

    fn series(
        &mut self,
        sign: &str,
        join: fn(Vec<Query>) -> Query,
        read: fn(&mut Self) -> Parsed<Query>,
    ) -> Parsed<Query> {
        let mut operands = vec![read(self)?];
        while self.eat(sign) {
            // `&&` and `||` are accepted too, because they can only mean `&` and `|`.
            self.eat(sign);
            self.count_term()?;
            operands.push(read(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
    }

    fn query_operand(&mut self) -> Parsed<Query> {
        if self.eat("!") {
            Ok(Query::Not(Box::new(self.prefixed(Self::query_operand)?)))
        } else if self.rest().starts_with('(') {
            self.nested(|parser| parser.enclosed(Self::query))
        } else if self.eat("=") {
            self.tag().map(Query::Exact)
        } else if self.looks_ahead(|parser| parser.eat_word("not") && parser.at_name()) {
            Err(self.expected("a tag"))
        } else {
            self.tag().map(Query::Tag)
        }
    }

    /// A query inside a formula or statement, which may nest as deep as one that stands alone.
    pub(super) fn inner_query(&mut self) -> Parsed<Query> {
        let nesting = std::mem::take(&mut self.nesting);
        let query = self.query();
        self.nesting = nesting;
        query
    }

    pub fn selector(&mut self) -> Parsed<Selector> {
        let at = self.at;
        if let Ok(name) = self.name("an effect")
            && self.known.is_effect(&name)
            && !self.rest().starts_with(['&', '|'])
        {
            return Ok(Selector::Effect(name));
        }
        self.at = at;
        self.inner_query().map(Selector::Labels)
    }
}
