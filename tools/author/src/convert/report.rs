//! What became of each file.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The outcome of a job. It prints as a table.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// Inputs that could not be tried come first, then the rest in order.
    pub files: Vec<Row>,
}

/// The outcome for one input.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// Its path.
    pub input: String,
    /// The file written, unless it failed.
    pub output: Option<String>,
    /// What became of it.
    pub status: Status,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Measures of the output.
    #[serde(flatten)]
    pub figures: Option<Figures>,
}

/// What became of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Its output was written.
    Converted,
    /// Its output was up to date.
    Skipped,
    /// Nothing was written.
    Failed,
}

/// Measures of one output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// The file's size.
    pub bytes: u64,
    /// The rate in its header.
    pub rate: u32,
    /// Its channels.
    pub channels: usize,
    /// Its length.
    pub frames: usize,
    /// Frames of silence put before the audio.
    pub lead_in: usize,
    /// The loop's first frame and the frame after its last.
    #[serde(rename = "loop")]
    pub looped: Option<[usize; 2]>,
    /// The root key, which a VAG file cannot hold itself.
    pub root: Option<f64>,
    /// The signal-to-noise ratio of the encoding in dB; none if nothing was lost.
    pub snr: Option<f64>,
    /// See [`dalsegno_media::looper::seam`].
    pub seam: Option<f64>,
    /// How far the conversion moved the loop's pitch.
    pub cents: Option<f64>,
    /// See [`dalsegno_media::looper::tuning`]: how far the loop's points had already moved it.
    pub loop_cents: Option<f64>,
}

impl Report {
    /// How many inputs came to this.
    pub fn count(&self, status: Status) -> usize {
        self.files.iter().filter(|row| row.status == status).count()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |row: &Row| row.output.as_ref().unwrap_or(&row.input).replace(char::is_control, " ");
        let width = self.files.iter().map(|row| name(row).chars().count()).fold(4, usize::max).min(80);
        let mut line = |name: &str, [bytes, rate, snr, looped, seam, cents, own]: [&str; 7], note: &str| {
            let cells = format!("{bytes:>9} {rate:>6} {snr:>7} {looped:>15} {seam:>8} {cents:>6} {own:>10}");
            writeln!(f, "{}", format!("{name:width$} {cells}  {note}").trim_end())
        };
        line("file", ["bytes", "Hz", "SNR dB", "loop", "seam dB", "cents", "loop cents"], "")?;
        for row in &self.files {
            let Some(figures) = &row.figures else {
                line(&name(row), ["-"; 7], "failed")?;
                continue;
            };
            let cents = |cents: Option<f64>| cents.map_or("-".into(), |cents| format!("{cents:+.2}"));
            let cells = [
                figures.bytes.to_string(),
                figures.rate.to_string(),
                figures.snr.map_or("exact".into(), |snr| format!("{snr:.1}")),
                figures.looped.map_or("-".into(), |[start, end]| format!("{start}:{end}")),
                figures.seam.map_or("-".into(), |seam| format!("{seam:.1}")),
                cents(figures.cents),
                cents(figures.loop_cents),
            ];
            let note = if row.status == Status::Skipped { "up to date" } else { "" };
            line(&name(row), cells.each_ref().map(String::as_str), note)?;
        }
        let bytes: u64 = self.files.iter().flat_map(|row| &row.figures).map(|figures| figures.bytes).sum();
        let [converted, skipped, failed] = [Status::Converted, Status::Skipped, Status::Failed].map(|s| self.count(s));
        write!(f, "{converted} converted, {skipped} up to date, {failed} failed; {bytes} bytes in all")
    }
}
