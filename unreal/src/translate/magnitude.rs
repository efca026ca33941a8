//! Translates scalable floats, magnitudes and modifiers.

use super::formulas::{binary, product, sum};
use super::{Translator, names};
use crate::package::Value;
use gas_schema::{Formula, Given, Modifier, Operation, Operator, Read, Side, Term, Who};

const OPERATIONS: [(&str, Operation); 9] = [
    ("Additive", Operation::Add),
    ("AddBase", Operation::Add),
    ("Multiplicitive", Operation::Multiply),
    ("MultiplyAdditive", Operation::Multiply),
    ("Division", Operation::Divide),
    ("DivideAdditive", Operation::Divide),
    ("MultiplyCompound", Operation::Compound),
    ("AddFinal", Operation::AddFinal),
    ("Override", Operation::Override),
];

#[derive(Clone, Copy)]
enum Calculation {
    Scalable,
    Attribute,
    Class,
    Caller,
}

const CALCULATIONS: [(&str, Calculation); 4] = [
    ("ScalableFloat", Calculation::Scalable),
    ("AttributeBased", Calculation::Attribute),
    ("CustomCalculationClass", Calculation::Class),
    ("SetByCaller", Calculation::Caller),
];

/// Which of an attribute's values a magnitude reads.
#[derive(Clone, Copy)]
enum Reading {
    Current,
    Base,
    Bonus,
}

const READINGS: [(&str, Reading); 3] = [
    ("AttributeMagnitude", Reading::Current),
    ("AttributeBaseValue", Reading::Base),
    ("AttributeBonusMagnitude", Reading::Bonus),
];

impl Translator<'_> {
    /// A value, times a curve at the level if it has one. `default` is the value where none is stored.
    pub(super) fn scalable(&mut self, float: &Value, default: f32) -> Formula {
        let value = Formula::from(float.get("Value").number().unwrap_or(default) + 0.0);
        match self.curve(float.get("Curve")) {
            Some(curve) => product(value, Term::Curve(curve, Formula::from(Term::Given(Given::Level)).into()).into()),
            None => value,
        }
    }

    /// A magnitude stores all four kinds of calculation, and only the chosen one counts.
    pub(super) fn magnitude(&mut self, magnitude: &Value) -> Option<Formula> {
        const FIELDS: [&str; 4] =
            ["ScalableFloatMagnitude", "AttributeBasedMagnitude", "CustomMagnitude", "SetByCallerMagnitude"];
        let calculation = magnitude.variant("MagnitudeCalculationType", &CALCULATIONS).unwrap_or(Calculation::Scalable);
        let field = FIELDS[calculation as usize];
        FIELDS.into_iter().filter(|other| *other != field).for_each(|other| magnitude.ignore(&[other]));
        let own = magnitude.get(field);
        match calculation {
            Calculation::Scalable => Some(self.scalable(own, 0.0)),
            Calculation::Attribute => {
                let read = self.attribute_based(own)?;
                let input = self.through_curve(own.get("AttributeCurve"), read);
                Some(self.scaled(own, input))
            }
            Calculation::Class => {
                let class = self.calculation(own.get("CalculationClassMagnitude"))?;
                let scaled = self.scaled(own, class);
                Some(self.through_curve(own.get("FinalLookupCurve"), scaled))
            }
            // Unreal reads an absent caller value as 0, where the rules would refuse the application.
            Calculation::Caller => {
                let (tag, name) = (self.tag(own.get("DataTag")), own.get("DataName").text());
                let name = names::dotted(tag.as_ref().map(|tag| tag.as_str()).or(name).unwrap_or("None"));
                Some(Term::Caller(name, Some(Formula::from(0.0).into())).into())
            }
        }
    }

    fn scaled(&mut self, magnitude: &Value, input: Formula) -> Formula {
        let coefficient = self.scalable(magnitude.get("Coefficient"), 1.0);
        let before = self.scalable(magnitude.get("PreMultiplyAdditiveValue"), 0.0);
        sum(product(coefficient, sum(input, before)), self.scalable(magnitude.get("PostMultiplyAdditiveValue"), 0.0))
    }

    fn through_curve(&mut self, row: &Value, input: Formula) -> Formula {
        match self.curve(row) {
            Some(curve) => Term::Curve(curve, input.into()).into(),
            None => input,
        }
    }

    fn attribute_based(&mut self, magnitude: &Value) -> Option<Formula> {
        magnitude.ignore(&["FinalChannel"]);
        let capture = magnitude.get("BackingAttribute");
        let who = Some(if side(capture) == Side::Source { Who::Source } else { Who::Target });
        let snapshot = capture.get("bSnapshot").boolean().unwrap_or(false);
        let reading = magnitude.variant("AttributeCalculationType", &READINGS).unwrap_or(Reading::Current);
        let attribute = self.attribute(capture.get("AttributeToCapture"))?;
        let read =
            |base| Formula::from(Term::Read(Read { who: who.clone(), attribute: attribute.clone(), base, snapshot }));
        Some(match reading {
            Reading::Current => read(false),
            Reading::Base => read(true),
            Reading::Bonus => binary(Operator::Subtract, read(false), read(true)),
        })
    }

    /// A modifier of `attribute`. One that names no attribute is noted and left out.
    pub(super) fn modifier(&mut self, modifier: &Value, attribute: &Value) -> Option<Modifier> {
        // The field `Magnitude` is left over from an old version of the engine.
        modifier.ignore(&["Magnitude"]);
        let operation = modifier.variant("ModifierOp", &OPERATIONS).unwrap_or(Operation::Add);
        let channel = modifier.get("EvaluationChannelSettings").get("Channel").text();
        let channel = channel.and_then(|name| name.chars().last()?.to_digit(10)).unwrap_or(0) as u8;
        let (source_tags, target_tags) =
            (self.requirements(modifier.get("SourceTags")), self.requirements(modifier.get("TargetTags")));
        let Some(attribute) = self.attribute(attribute) else {
            modifier.ignore(&["ModifierMagnitude"]);
            self.flaw("a modifier names no attribute, so it can never act");
            return None;
        };
        let magnitude = self.magnitude(modifier.get("ModifierMagnitude")).unwrap_or_else(|| {
            modifier.ignore(&["ModifierMagnitude"]);
            self.flaw(format!(
                "the magnitude for {} has no attribute or class to compute it from, and is read as 0",
                attribute.name
            ));
            Formula::from(0.0)
        });
        Some(Modifier { attribute, operation, magnitude, channel, source_tags, target_tags })
    }
}

/// Whose attribute a capture reads.
pub(super) fn side(capture: &Value) -> Side {
    capture.variant("AttributeSource", &[("Source", Side::Source), ("Target", Side::Target)]).unwrap_or(Side::Source)
}
