//! Loops that are written in a file's tags, in the many ways that games have written them.

use super::tags::Tag;
use super::{Audio, Report, playing};

/// What a value gives.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Start,
    /// A start, in a convention that has no end.
    Point,
    /// The same in milliseconds.
    PointInTime,
    Length,
    End,
    Count,
}

/// Names without their separators. Of two that give the same, the earlier here wins.
const NAMES: &[(&str, Field)] = &[
    ("loopstart", Field::Start),
    ("loopbegin", Field::Start),
    ("xiphcueloopstart", Field::Start),
    ("loops", Field::Start),
    ("looppoint", Field::Point),
    ("um3.stream.looppoint.start", Field::Point),
    ("loop", Field::Point),
    ("loopms", Field::PointInTime),
    ("looplength", Field::Length),
    ("loopend", Field::End),
    ("xiphcueloopend", Field::End),
    ("loope", Field::End),
    ("loopcount", Field::Count),
];

/// One value: the name that it counts under, and how the file wrote it.
struct Entry<'a> {
    name: String,
    value: String,
    tag: &'a Tag,
}

pub fn read(tags: &[Tag], audio: &mut Audio, report: &mut Report) {
    let mut entries: Vec<_> = marker_entries(tags).collect();
    let spelt = |tag| spelt_out(tag).into_iter().map(move |(name, value)| Entry { name, value, tag });
    entries.extend(tags.iter().flat_map(spelt));
    let mut number = |field: Field| {
        let mut names = NAMES.iter().filter(|(_, gives)| *gives == field);
        let entry = names.find_map(|(name, _)| entries.iter().find(|entry| entry.name == *name))?;
        let number = match field {
            // SDL_mixer takes a count below 1 as for ever.
            Field::Count => entry.value.parse::<isize>().ok().map(|count| count.max(0) as usize),
            Field::PointInTime => {
                entry.value.parse::<f64>().ok().filter(|ms| *ms >= 0.0).map(|ms| (ms * audio.rate / 1000.0) as usize)
            }
            _ => frames(&entry.value, audio),
        };
        if number.is_none() {
            let (key, value) = entry.tag;
            report.warn(format!("the tag {key}={value:?} is neither a count of frames nor a time, and is ignored"));
        }
        number
    };
    let start = number(Field::Start);
    let point = if start.is_some() { None } else { number(Field::Point).or_else(|| number(Field::PointInTime)) };
    let [length, end, count] =
        [Field::Length, Field::End, Field::Count].map(|field| number(field).filter(|&number| number > 0));
    let start = start.or(point);
    if start.or(length).or(end).is_none() {
        return;
    }
    let by_length = length.map(|length| start.unwrap_or(0).saturating_add(length));
    // An end may also name the loop's last frame.
    if let Some((by_length, end)) = by_length.zip(end).filter(|(by_length, end)| by_length.abs_diff(*end) > 1) {
        report
            .warn(format!("the loop ends at frame {by_length} by its length, which is used, but at {end} by its end"));
    }
    let end = by_length.or(end).or(point.map(|_| audio.frames()));
    audio.looped = Some(playing::completed(start, end, audio.frames(), report));
    playing::warn_of_count(count.unwrap_or(0) as u64, report);
}

fn plain(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

/// The names and values that a tag stands for. A tag that has other uses counts only if it has the exact form.
fn spelt_out((key, value): &Tag) -> Vec<(String, String)> {
    let (name, value) = (plain(key), value.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0'));
    let numbered = |names: &[&str], numbers: &str, separator: char| {
        let numbers: Vec<_> = numbers.split(separator).map(str::trim).collect();
        let fits = numbers.len() == names.len() && numbers.iter().all(|number| number.parse::<i64>().is_ok());
        fits.then(|| names.iter().zip(numbers).map(|(name, number)| (name.to_string(), number.into())).collect())
    };
    let after = |prefix, names: &[&str]| numbered(names, value.strip_prefix(prefix)?.trim_end_matches(')'), ',');
    let pair = &["loopstart", "loopend"];
    let special = match name.as_str() {
        "lp" | "loopdefs" => {
            numbered(pair, value, ',').or_else(|| (name != "lp").then(|| vec![(pair[0].into(), value.into())]))
        }
        "loops" => numbered(pair, value, '-'),
        "l" => after("", &["looppoint"]),
        "title" => after("-lps", &pair[..1]),
        "album" => after("-lpe", &pair[1..]),
        "comment" | "omment" | "description" | "comm" | "com" | "©cmt" => after("loop(", pair)
            .or_else(|| after("- loopTime", &["loopms"]))
            .or_else(|| after("-loopTime", &["loopms"]))
            .or_else(|| after("*loopsample,", &["", pair[0], pair[1], ""]))
            .or_else(|| after("SetSample", &["", pair[0], pair[1]]))
            .or_else(|| {
                let words = value.split(|letter: char| letter.is_whitespace() || matches!(letter, ',' | ';' | '\0'));
                let settings = words.filter_map(|word| word.split_once('='));
                Some(settings.map(|(name, value)| (plain(name), value.into())).collect())
            }),
        _ => None,
    };
    special.unwrap_or_else(|| vec![(name, value.into())])
}

/// Capcom's two markers, `M=7F` and a frame in hexadecimal, which come with a `LoopStart` of -1.
fn marker_entries(tags: &[Tag]) -> impl Iterator<Item = Entry<'_>> {
    let has_two = tags.iter().any(|(key, value)| key == "MarkerNum" && value == "0002");
    let markers = tags.iter().filter(move |(key, _)| has_two && key == "M");
    let frames = markers.filter_map(|tag| Some((tag, u32::from_str_radix(tag.1.strip_prefix("7F")?, 16).ok()?)));
    frames.zip(["loopstart", "loopend"]).map(|((tag, frame), name)| Entry {
        name: name.into(),
        value: frame.to_string(),
        tag,
    })
}

/// A count of frames, or a time such as `1:02.5`.
fn frames(value: &str, audio: &Audio) -> Option<usize> {
    if !value.contains([':', '.']) {
        return value.parse().ok();
    }
    let add = |seconds: f64, field: &str| Some(seconds * 60.0 + field.parse::<f64>().ok().filter(|n| *n >= 0.0)?);
    let seconds = value.split(':').try_fold(0.0, add)?;
    // `44100.0` is a count that a script printed as a fraction.
    let is_count =
        !value.contains(':') && seconds.fract() == 0.0 && seconds > 2.0 * audio.frames() as f64 / audio.rate + 60.0;
    Some(if is_count { seconds } else { (seconds * audio.rate).round() } as usize)
}
