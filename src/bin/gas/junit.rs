//! Writes JUnit reports.

use quick_xml::Writer;
use quick_xml::events::BytesText;
use std::io;

/// One test of a JUnit report. It passed if it has neither a failure nor an error.
pub struct JunitCase {
    pub name: String,
    pub failure: Option<String>,
    pub error: Option<String>,
}

/// JUnit's XML, with no times in it, so that the same run gives the same file.
pub fn junit(suite: &str, cases: &[JunitCase]) -> String {
    let count = |is: fn(&&JunitCase) -> bool| cases.iter().filter(is).count().to_string();
    let totals = [
        ("name", legal_xml(suite)),
        ("tests", cases.len().to_string()),
        ("failures", count(|case| case.failure.is_some())),
        ("errors", count(|case| case.error.is_some())),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    // Writing to memory cannot fail.
    let _ = xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
        let tests = xml.create_element("testsuite").with_attributes(totals());
        tests.write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, suite, case))).map(drop)
    });
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", String::from_utf8_lossy(&xml.into_inner()))
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &JunitCase) -> io::Result<()> {
    let (name, class) = (legal_xml(&case.name), legal_xml(suite));
    let test = xml.create_element("testcase").with_attributes([("name", &*name), ("classname", &*class)]);
    let (kind, text) = match (&case.error, &case.failure) {
        (Some(text), _) => ("error", legal_xml(text)),
        (None, Some(text)) => ("failure", legal_xml(text)),
        (None, None) => return test.write_empty().map(drop),
    };
    let message = ("message", text.lines().next().unwrap_or_default());
    test.write_inner_content(|xml| {
        xml.create_element(kind).with_attribute(message).write_text_content(BytesText::new(&text)).map(drop)
    })
    .map(drop)
}

/// Replaces the control characters that XML cannot hold, even escaped.
fn legal_xml(text: &str) -> String {
    text.replace(|it| matches!(it, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
