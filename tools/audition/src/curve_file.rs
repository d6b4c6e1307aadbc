//! Writes a curve's points back to the project file. Only the numbers that change are touched.

use std::path::Path;

use dalsegno_author::Message;
use dalsegno_format::name::NameId;
use dalsegno_media::output::write_atomically;
use toml::de::DeTable;

pub fn write(file: &Path, curve: NameId, points: &[[f32; 2]]) -> Result<(), Message> {
    let refuse = |text: &str| Message::error(file.display(), format!("the curve was not written: {text}"));
    let bytes = std::fs::read(file).map_err(|error| refuse(&error.to_string()))?;
    let text = String::from_utf8(bytes).map_err(|_| refuse("only a file in UTF-8 can be edited here"))?;
    let edited = edit(&text, curve, points).ok_or_else(|| refuse("the file no longer has it as it was built"))?;
    write_atomically(file, edited.as_bytes())
}

fn edit(text: &str, curve: NameId, points: &[[f32; 2]]) -> Option<String> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let document = DeTable::parse(body).ok()?;
    let (_, curves) = document.get_ref().iter().find(|(key, _)| key.get_ref() == "curves")?;
    let (_, written) = curves.get_ref().as_table()?.iter().find(|(key, _)| NameId::of(key.get_ref()) == curve)?;
    let written = written.get_ref().as_array().filter(|written| written.len() == points.len())?;
    let mut edited = body.to_owned();
    for (point, new) in written.iter().zip(points).rev() {
        for (number, new) in point.get_ref().as_array()?.iter().zip(new).rev() {
            if body[number.span()].parse() != Ok(*new) {
                edited.replace_range(number.span(), &new.to_string());
            }
        }
    }
    Some(text[..text.len() - body.len()].to_owned() + &edited)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_line_ends_and_untouched_numbers_stay_as_written() {
        let text = "\u{feff}[curves] # all\r\nRise = [\r\n  [0, 0.0], # calm\r\n  [4,  90],\r\n] # end\r\n";
        let edited = edit(text, NameId::of("rise"), &[[0.0, 0.0], [12.0, 7.5]]);
        assert_eq!(edited, Some(text.replace("[4,  90]", "[12,  7.5]")));
        assert_eq!(edit(text, NameId::of("rise"), &[[0.0, 0.0]]), None);
    }
}
