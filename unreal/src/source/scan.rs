//! Finds the declarations in one C++ file: classes, their attributes and constructors, and tags.

use super::tokens::Token::{self, Mark, Text, Word};
use super::tokens::{bracketed, literal, tokens};
use super::{Assignment, NativeClass, Source};

const HOOKS: [&str; 7] = [
    "PreAttributeChange",
    "PreAttributeBaseChange",
    "PostAttributeChange",
    "PostAttributeBaseChange",
    "PreGameplayEffectExecute",
    "PostGameplayEffectExecute",
    "OnAttributeAggregatorCreated",
];

impl Source {
    pub fn scan(&mut self, file: &str, text: &str) {
        let (tokens, adds_tags) = (tokens(text), text.contains("AddNativeGameplayTag"));
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (Word("class"), _) => self.class(file, after),
                (Word(class), [Mark(':'), Mark(':'), Word(name), after @ ..]) if class.starts_with('U') => {
                    self.method(file, class, name, after)
                }
                (Word(name), [Mark('('), ..]) if defines_tag(name) || adds_tags && *name == "AddTag" => self.tag(after),
                _ => None,
            }
            .unwrap_or(after);
        }
    }

    fn entry(&mut self, class: &str) -> Option<&mut NativeClass> {
        Some(self.classes.entry(class.strip_prefix('U')?.to_owned()).or_default())
    }

    /// Reads `MY_API UName final : public UParent { ... }`, and gives what follows.
    fn class<'t, 'a>(&mut self, file: &str, tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
        let head = tokens.iter().take(64).position(|token| matches!(token, Mark('{' | ';')))?;
        let colon = tokens[..head].iter().position(|token| *token == Mark(':'))?;
        let word = |token: &Token<'a>| match token {
            Word(word) if !["final", "public"].contains(word) => Some(*word),
            _ => None,
        };
        let (name, parent) = (tokens[..colon].iter().rev().find_map(word)?, tokens[colon..head].iter().find_map(word)?);
        let (body, after) = bracketed(&tokens[head..])?;
        let class = self.entry(name)?;
        (class.parent, class.header) = (parent.strip_prefix('U').map(String::from), Some(file.to_owned()));
        class.members(name, body);
        Some(after)
    }

    /// Notes the file that defines a class's methods, and reads the method if it is a constructor.
    fn method<'t, 'a>(
        &mut self,
        file: &str,
        class: &str,
        name: &str,
        rest: &'t [Token<'a>],
    ) -> Option<&'t [Token<'a>]> {
        let is_constructor = class == name;
        if !is_constructor && !name.ends_with("_Implementation") && !HOOKS.contains(&name) {
            return None;
        }
        let (_, after) = bracketed(rest)?;
        if matches!(after.first(), Some(Mark('{' | ':') | Word("const"))) {
            let class = self.entry(class)?;
            class.definition = Some(file.to_owned());
            return Some(if is_constructor { class.constructor(after) } else { after });
        }
        Some(after)
    }

    /// Takes the first string among a call's arguments as a tag. A string with spaces is the tag's comment.
    fn tag<'t, 'a>(&mut self, tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
        let (arguments, after) = bracketed(tokens)?;
        let first = arguments.iter().find_map(|token| if let Text(text) = token { Some(*text) } else { None });
        self.tags.extend(first.filter(|text| !text.is_empty() && !text.contains([' ', '%'])).map(String::from));
        Some(after)
    }
}

fn defines_tag(name: &str) -> bool {
    name == "AddNativeGameplayTag" || name.contains("DEFINE_GAMEPLAY_TAG")
}

impl NativeClass {
    fn members(&mut self, own_name: &str, mut body: &[Token]) {
        while let [first, after @ ..] = body {
            body = match (first, after) {
                (Word(kind), [Word(name), rest @ ..])
                    if kind.ends_with("AttributeData") && matches!(rest.first(), Some(Mark(';' | '=' | '{'))) =>
                {
                    self.attributes.push((*name).to_owned());
                    self.assign(name, rest)
                }
                (Word(name), [Mark('('), ..]) if *name == own_name => {
                    self.constructor(bracketed(after).map_or(after, |it| it.1))
                }
                (Word(name), _) if HOOKS.contains(name) => {
                    self.hooks.push((*name).to_owned());
                    after
                }
                _ => bracketed(body).map_or(after, |(_, after)| after),
            };
        }
    }

    /// Reads the initializers and the body that follow a constructor's parameters, and gives what follows them.
    fn constructor<'t, 'a>(&mut self, mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
        while let [Mark(':' | ','), Word(name), rest @ ..] = tokens {
            self.has_constructor |= *name != "Super";
            tokens = self.assign(name, rest);
        }
        let Some((mut body, after)) = bracketed(tokens) else { return tokens };
        self.has_constructor |= !body.is_empty();
        for statement in body.split(|token| matches!(token, Mark(';' | '{' | '}'))) {
            if let [Word(member), Mark('=' | '.'), ..] = statement {
                self.members_set.insert((*member).to_owned());
            }
        }
        while let [first, rest @ ..] = body {
            body = match (first, rest) {
                (Word(name), [Mark('.'), Word("SetBaseValue"), rest @ ..]) => self.assign(name, rest),
                (Word(name), [Mark('='), ..]) => self.assign(name, rest),
                (Word(call), [Mark('('), ..]) if call.starts_with("Init") => self.assign(&call["Init".len()..], rest),
                _ => rest,
            };
        }
        after
    }

    /// Reads `= value`, `(value)` or `{value}`, and gives what follows.
    fn assign<'t, 'a>(&mut self, name: &str, tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
        let (value, after) = match tokens {
            [Mark('='), rest @ ..] => rest.split_at(rest.iter().position(|it| *it == Mark(';')).unwrap_or(rest.len())),
            _ => bracketed(tokens).unwrap_or((&[], tokens)),
        };
        if !value.is_empty() {
            self.assignments.push(Assignment { name: name.to_owned(), literal: literal(value) });
        }
        after
    }
}
