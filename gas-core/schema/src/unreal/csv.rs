//! Reads CSV as Unreal and spreadsheets save it, and detects the delimiter and the header row.

use super::ImportKind;
use super::numbers::is_numeric;
use super::table::{DataTable, Layout, Row, is_heading};
use crate::file::File;
use crate::limits::MAX_CELLS;
use crate::suggest::shortened;
use crate::{Diagnostic, Name, Span};

/// First cells that mark a header row beyond doubt.
const HEADER_FIRST_CELLS: [&str; 13] =
    ["---", "", "Name", "RowName", "Row", "Level", "Levels", "Key", "Keys", "Time", "X", "Curve", "Attribute"];

/// A row that is neither blank nor a comment, without the empty cells at its end.
struct Line {
    cells: Vec<Name>,
    span: Span,
    /// Where a quote opens that is not closed as it should be.
    stray_quote: Option<Span>,
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.as_str().is_empty()).count()
    }

    fn has_corner(&self) -> bool {
        HEADER_FIRST_CELLS.iter().any(|corner| is_heading(&self.cells[0], corner))
    }

    fn has_numbers(&self) -> bool {
        self.cells[1..].iter().any(|cell| is_numeric(cell.as_str()))
    }

    /// The table's layout, if this line were its header.
    fn layout(&self) -> Option<Layout> {
        if self.has_numbers() { Some(Layout::Curves) } else { Layout::named_by(self.cells.iter()) }
    }
}

pub(super) fn table(
    file: &File,
    wanted: Option<ImportKind>,
    found: &mut Vec<Diagnostic>,
) -> Result<DataTable, Diagnostic> {
    if file.text.matches([',', ';', '\t', '|', '\n']).count() > MAX_CELLS {
        return Err(Diagnostic::error(
            Span::new(file.number, 0..0),
            format!("this table has more than {MAX_CELLS} cells"),
        ));
    }
    // The comma is tried last as a delimiter, because it is also a decimal mark.
    let fits = |lines: &[Line]| {
        let body = header(lines).map_or(&[][..], |(place, _)| &lines[place..]);
        body.first().is_some_and(|header| header.cells.len() > 1)
            && body.iter().filter(|line| line.cells.len() > 1).count() * 2 > body.len()
    };
    let others = [b'\t', b';', b'|'].into_iter().filter(|&delimiter| file.text.contains(char::from(delimiter)));
    let (delimiter, mut lines) = others
        .map(|delimiter| (delimiter, split(file, delimiter)))
        .find(|(_, lines)| fits(lines))
        .unwrap_or_else(|| (b',', split(file, b',')));
    if let Some(span) = lines.iter().find_map(|line| line.stray_quote) {
        return Err(Diagnostic::error(span, "this quote is not closed at the end of its cell"));
    }
    let Some((place, layout)) = header(&lines) else {
        let span = lines.first().map_or(Span::new(file.number, 0..0), |line| line.span);
        return Err(no_header(span, wanted.map(Layout::of)));
    };
    let lines = &mut lines[place..];
    let margin = lines.iter().map(|line| line.cells.iter().take_while(|cell| cell.as_str().is_empty()).count()).min();
    lines.iter_mut().for_each(|line| drop(line.cells.drain(..margin.unwrap_or(0))));
    let (header, body) = (&lines[0], &lines[1..]);
    if layout == Layout::Curves {
        check_keys(header, body, wanted, found)?;
    } else if let Some(twice) =
        ["Tag", "BaseValue"].iter().find_map(|it| header.cells.iter().filter(|cell| is_heading(cell, it)).nth(1))
    {
        return Err(Diagnostic::error(twice.span(), format!("there are two columns `{twice}`")));
    }
    let rows =
        body.iter().filter(|line| line.cells != header.cells).filter_map(|line| row(header, line, layout, found));
    Ok(DataTable { layout, rows: rows.collect(), delimiter })
}

fn split(file: &File, delimiter: u8) -> Vec<Line> {
    let mut options = csv::ReaderBuilder::new();
    let mut reader = options.delimiter(delimiter).has_headers(false).flexible(true).from_reader(file.text.as_bytes());
    let (mut record, mut lines, mut end) = (csv::StringRecord::new(), Vec::new(), 0);
    // Reading cannot fail: the text is UTF-8 in memory, and rows may be of any length.
    while reader.read_record(&mut record).unwrap_or(false) {
        let from = std::mem::replace(&mut end, reader.position().byte() as usize);
        let written = file.text.get(from..end).unwrap_or("").trim_start_matches('\n');
        let line = locate(&record, written.trim_end_matches('\n'), file.number, end - written.len());
        let first = line.cells.first().map(Name::as_str);
        let is_remark = |first: &str| {
            first.starts_with("//") || first.starts_with("sep=") || first.starts_with('#') && first != "#"
        };
        if first.is_some_and(|first| !is_remark(first)) || line.stray_quote.is_some() {
            lines.push(line);
        }
    }
    lines
}

/// Finds each cell of a record in the text that it was `written` as, at `start`.
fn locate(record: &csv::StringRecord, written: &str, file: u32, start: usize) -> Line {
    let mut line = Line { cells: Vec::new(), span: Span::new(file, start..start + written.len()), stray_quote: None };
    let mut at = 0;
    for cell in record {
        let rest = written.get(at..).unwrap_or("");
        let mut length = cell.len();
        if rest.starts_with('"') {
            let quoted = format!("\"{}\"", cell.trim_end().replace('"', "\"\""));
            length += 2 + cell.matches('"').count();
            let padded = || rest.starts_with(&format!("\"{}\"", cell.replace('"', "\"\"")));
            let runs_on = || cell.contains('\n') || rest.matches('"').count() == 1;
            if !rest.starts_with(&quoted) && !padded() && runs_on() {
                line.stray_quote.get_or_insert(Span::new(file, start + at..start + at + 1));
            }
        }
        let span = Span::new(file, start + at.min(written.len())..start + (at + length).min(written.len()));
        // The CSV reader keeps quotes that follow a space, so they are stripped here.
        let text = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        line.cells.push(Name::at(unquoted.map_or(text, str::trim), span));
        at += length + 1;
    }
    let filled = line.cells.iter().rposition(|cell| !cell.as_str().is_empty());
    line.cells.truncate(filled.map_or(usize::from(line.stray_quote.is_some()), |last| last + 1));
    line
}

/// Finds the index and layout of the header row, below any title rows.
fn header(lines: &[Line]) -> Option<(usize, Layout)> {
    let named = lines.iter().enumerate().find_map(|(place, line)| Some((place, line.layout()?)))?;
    let (place, Layout::Curves) = named else { return Some(named) };
    // A title with one number, such as a year, looks like a header, so a clearer header below it wins.
    let titles =
        lines[place..].iter().take_while(|line| line.filled() <= 2 && !(line.has_corner() && line.layout().is_some()));
    let below = place + titles.count();
    match lines.get(below).and_then(|line| Some((line, line.layout()?))) {
        Some((line, layout)) if below > place && (layout != Layout::Curves || line.cells[0].as_str() == "---") => {
            Some((below, layout))
        }
        // A row above that is at least as wide is the real header, with keys that are not numbers.
        _ if place > 0 && !lines[place].has_corner() && lines[place - 1].cells.len() >= lines[place].cells.len() => {
            Some((place - 1, Layout::Curves))
        }
        _ => Some(named),
    }
}

fn no_header(span: Span, wanted: Option<Layout>) -> Diagnostic {
    let all = [Layout::Curves, Layout::Tags, Layout::Metadata];
    let headers: Vec<&str> =
        all.into_iter().filter(|&it| wanted.is_none_or(|wanted| wanted == it)).map(Layout::header).collect();
    Diagnostic::error(span, "this table has no header row").with_help(headers.join("; "))
}

/// Checks a curve table's header. Its first cell can be any word, so only its content shows that it is a data row.
fn check_keys(
    header: &Line,
    body: &[Line],
    wanted: Option<ImportKind>,
    found: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let (corner, keys) = (header.cells[0].as_str(), &header.cells[1..]);
    let starts_low = keys.first().is_some_and(|key| matches!(key.as_str().replace(',', ".").parse(), Ok(0.0 | 1.0f32)));
    let is_dotted = corner.contains('.') && !corner.contains(' ');
    let is_other_kind = wanted.is_some_and(|kind| Layout::of(kind) != Layout::Curves);
    if !header.has_corner() && (is_dotted || is_other_kind || body.is_empty() || is_numeric(corner)) {
        return Err(no_header(
            header.span,
            wanted.map(Layout::of).or(Some(Layout::Curves).filter(|_| corner.matches('.').count() != 1)),
        ));
    }
    if let Some(key) = keys.iter().find(|key| !key.as_str().is_empty() && !is_numeric(key.as_str())) {
        let error = Diagnostic::error(key.span(), format!("the heading `{}` is not a number", shortened(key.as_str())));
        return Err(error.with_help(no_header(header.span, wanted.map(Layout::of)).help.unwrap_or_default()));
    }
    if body.is_empty() {
        return Err(Diagnostic::error(header.span, "this table has a header and no rows"));
    }
    if let Some(second) = body.iter().find(|line| line.cells[0].as_str() == "---" && line.cells != header.cells) {
        return Err(Diagnostic::error(second.span, "this is a second header row").with_help("give each table a file"));
    }
    if !header.has_corner() && !starts_low {
        let warning = Diagnostic::warning(header.span, "this row is read as the header, so its numbers are the keys");
        found.push(warning.with_help("if it is a curve, add a row of keys above it; if not, start it with `---`"));
    }
    Ok(())
}

fn row(header: &Line, line: &Line, layout: Layout, found: &mut Vec<Diagnostic>) -> Option<Row> {
    // A comment in the last column may hold delimiters, and nothing is read from it.
    let ends_in_comment = header.cells.last().is_some_and(|heading| is_heading(heading, "DevComment"));
    let has_no_heading = |&(place, cell): &(usize, &Name)| {
        let is_headed =
            header.cells.get(place).is_some_and(|heading| layout != Layout::Curves || !heading.as_str().is_empty());
        place > 0 && !is_headed && !cell.as_str().is_empty()
    };
    if let Some((_, extra)) = line.cells.iter().enumerate().find(has_no_heading).filter(|_| !ends_in_comment) {
        let error = Diagnostic::error(
            extra.span(),
            format!("the cell `{}` has no heading above it", shortened(extra.as_str())),
        );
        found.push(error.with_help("the header lacks a key, or a decimal comma has split a number"));
        return None;
    }
    let is_name = |heading: &Name| {
        layout != Layout::Curves && ["---", "Name", "RowName"].iter().any(|it| is_heading(heading, it))
    };
    let name = line
        .cells
        .get(header.cells.iter().position(is_name).unwrap_or(0))
        .cloned()
        .unwrap_or_else(|| Name::at("", line.span));
    let cells =
        header.cells.iter().cloned().zip(line.cells.iter().cloned()).skip(usize::from(layout == Layout::Curves));
    Some(Row { name, cells: cells.filter(|(heading, _)| !heading.as_str().is_empty()).collect(), span: line.span })
}
