//! Draws a run as one self-contained HTML page.

mod html;
mod recorder;
mod timeline;
mod tracks;

use crate::run::{LoadError, Loaded, Options, PlayError, Playthrough, PreparedRules};
use gas_schema::Scenario;
use recorder::Recorder;
use std::sync::{Arc, Mutex, PoisonError};
use timeline::{Line, Problem, Timeline};

/// A run, and its page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The page. It loads nothing, and the same run gives the same text.
    pub html: String,
    pub playthrough: Playthrough,
    /// The number in the file of the line at which the drawing stops, if the run is too long to draw whole.
    pub cut_at_line: Option<usize>,
}

/// Plays a scenario and draws it. One that fails is drawn too, with its failures.
pub fn draw(scenario: &Loaded<Scenario>, options: &Options) -> Result<Report, LoadError> {
    let (mut timeline, playthrough) = match record(scenario, options) {
        Ok(recorded) => recorded,
        // The engines disagree about the rules, which is a failure of theirs and not of the input.
        Err(PlayError::Disputed(finding)) => {
            (Timeline::default(), Playthrough { findings: vec![*finding], ..Playthrough::default() })
        }
        Err(error) => return Err(scenario.error(&error)),
    };
    // The title is only the file name, since a shared page should not reveal its author's folders.
    let file = scenario.files().first().and_then(|path| path.file_name());
    timeline.title = file.unwrap_or_default().to_string_lossy().into();
    timeline.problems = problems(scenario, &playthrough, &timeline);
    Ok(Report { html: html::page(&timeline), cut_at_line: timeline.cut_at_line, playthrough })
}

fn record(scenario: &Loaded<Scenario>, options: &Options) -> Result<(Timeline, Playthrough), PlayError> {
    let Scenario { rules, seed, lines, .. } = &scenario.value;
    let options = Options { trace: true, ..options.clone() };
    let mut player = PreparedRules::new(rules, &scenario.value.vocabulary(), &options)?.player(*seed);
    let shared = Arc::new(Mutex::new(Recorder::default()));
    let recorder = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    player.set_observer(shared.clone());
    for (place, line) in lines.iter().enumerate() {
        if player.is_over() {
            break;
        }
        recorder().begin_line(&line.step, || Line::new(scenario, place));
        player.judge_suspects(*seed, &lines[..place], &line.step);
        let record = player.step(&line.step).clone();
        recorder().end_line(&record, &player);
    }
    let timeline = std::mem::take(&mut *recorder()).finish(&player);
    Ok((timeline, player.finish()?))
}

/// Lists the findings and unmet expectations by line, with those that fail the run first.
fn problems(scenario: &Loaded<Scenario>, played: &Playthrough, timeline: &Timeline) -> Vec<Problem> {
    let findings = played.findings.iter().enumerate().map(|(place, finding)| Problem {
        line: Line::new(scenario, finding.line),
        step: timeline.finding_steps.get(place).copied(),
        text: finding.to_string(),
        fails: finding.fails_run(),
    });
    let unmet = played.unmet.iter().map(|unmet| Problem {
        line: Line::new(scenario, unmet.line),
        step: timeline.last_step_of(unmet.line),
        text: unmet.actual.join("\n"),
        fails: true,
    });
    let mut problems: Vec<_> = findings.chain(unmet).collect();
    problems.sort_by_key(|problem| (!problem.fails, problem.line.number));
    problems
}
