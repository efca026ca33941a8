//! The `parse` target: any bytes are refused with a diagnostic that renders, or load, print, load again and play.

use super::failure::Failure;
use crate::explore::generate;
use crate::explore::shrink::{Reach, shrink_while};
use crate::flaws::Fault;
use crate::laws::{Law, check_text_law};
use crate::panics::guarded;
use crate::run;
use crate::wording::comment;
use gas_schema::{Loader, Scenario};
use std::path::Path;

const ROOT: &str = "input.gas";

/// The bytes are the scenario, and then, after a zero, what any file that it names holds.
pub(super) fn try_input(bytes: &[u8]) -> Result<(), Failure> {
    let loaded = guarded(|| load(bytes)).map_err(|panic| {
        let (place, bytes) = (panic.place.clone(), bytes.to_vec());
        Failure::new("panic", &place, move || {
            let panics = |bytes: &[u8]| guarded(|| load(bytes)).is_err_and(|other| other.place == panic.place);
            let heading = comment(format!("panic ({}): {}", panic.place, panic.message));
            format!("{heading}{}", String::from_utf8_lossy(&shorten(bytes.clone(), panics)))
        })
    })?;
    let Some(mut scenario) = loaded else { return Ok(()) };
    if check_text_law(&scenario).is_err() {
        let Fault { kind, rule, .. } = Law::Text.broken(String::new());
        return Err(Failure::new(&kind.to_string(), &rule, move || {
            let breaks = |case: &Scenario| check_text_law(case).err().map(|_| case.lines.len());
            let shrunk = shrink_while(&scenario, Reach::StepsAndRules, breaks);
            format!("{}{shrunk}", comment(check_text_law(&shrunk).err().unwrap_or_default()))
        }));
    }
    // The limits are lowered, because a runaway under the usual ones takes the oracle seconds.
    let settings = &mut scenario.rules.settings;
    (settings.budget, settings.max_effects) = (settings.budget.min(32), settings.max_effects.min(16));
    let findings = crate::run::findings(&run::play(&scenario, &generate::options())).to_vec();
    findings.first().map_or(Ok(()), |finding| Err(Failure::of_finding(&scenario, finding)))
}

fn load(bytes: &[u8]) -> Option<Scenario> {
    let mut files = bytes.splitn(2, |&byte| byte == 0);
    let (root, other) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    let loader = Loader::new(|path: &Path| Ok(if path == Path::new(ROOT) { root } else { other }.to_vec()));
    match loader.scenario(Path::new(ROOT)) {
        Ok(loaded) => {
            std::hint::black_box(loaded.sources.render(&loaded.warnings));
            Some(loaded.value)
        }
        Err(error) => {
            assert!(!error.to_string().is_empty(), "a file is refused with no message");
            None
        }
    }
}

/// Drops ever shorter runs of bytes while `fails` holds.
fn shorten(mut bytes: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut size = bytes.len() / 2;
    while size > 0 {
        for start in (0..bytes.len()).step_by(size).rev() {
            let shorter = [&bytes[..start], &bytes[bytes.len().min(start + size)..]].concat();
            if fails(&shorter) {
                bytes = shorter;
            }
        }
        size /= 2;
    }
    bytes
}
