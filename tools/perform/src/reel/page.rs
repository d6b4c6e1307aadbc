//! Writes the reel as one page of HTML, which needs no script and no server.

use std::fmt::Write;

use html_escape::encode_quoted_attribute as escape;

use super::{Clip, Reel};

/// The waveform's height, in its own units.
const HEIGHT: f32 = 60.0;

pub fn write(reel: &Reel, project: &str) -> String {
    let (project, style) = (escape(project), include_str!("page.css"));
    let (turns, noticed) = (reel.clips.len(), reel.clips.iter().filter(|clip| clip.flaws.is_noticed()).count());
    let doubt = if reel.is_complete { "" } else { " The score could not be explored in full, so there may be more." };
    let mut page = format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Reel of {project}</title>
<style>
{style}</style>
<h1>Reel of {project}</h1>
<p>Transitions, jumps and loop seams: {turns}, the worst first. Worth a close listen: {noticed}. The line marks the turn.{doubt}</p>
<ol>
"#
    );
    reel.clips.iter().enumerate().for_each(|(rank, clip)| write_clip(&mut page, rank, clip));
    page + "</ol>\n</html>\n"
}

fn write_clip(page: &mut String, rank: usize, clip: &Clip) {
    let (title, stem, passage) = (clip.title(), clip.file_stem(rank), &clip.passage);
    let measures = clip.flaws.each().map(|(name, figure, weight)| {
        format!("<span{}>{name} {figure}</span>", if weight >= 1.0 { r#" class="noticed""# } else { "" })
    });
    _ = write!(
        page,
        r#"<li>
<h2>{title} <small>{summary}</small></h2>
<p>{measures}</p>
{waveform}
<audio controls preload="none" src="{stem}.wav" aria-label="{title}"></audio>
<details><summary>{way}</summary>
<p>To get there, give <code>play</code> or <code>audition</code> the option <code>--timeline <a href="{stem}.timeline">{stem}.timeline</a></code></p>
<pre>{timeline}</pre></details>
</li>
"#,
        title = escape(&title),
        summary = clip.summary(),
        measures = measures.join(" "),
        waveform = waveform(clip),
        way = escape(&clip.way()),
        timeline = escape(&passage.timeline),
    );
}

fn waveform(clip: &Clip) -> String {
    let (columns, loudest) = (clip.waveform.len(), clip.waveform.iter().copied().fold(1e-3, f32::max));
    let column = |(x, peak): (usize, &f32)| {
        let height = (HEIGHT * peak / loudest).max(0.5);
        format!("M{x}.5 {:.1}v{height:.1}", (HEIGHT - height) / 2.0)
    };
    format!(
        r#"<svg viewBox="0 0 {columns} {HEIGHT}" preserveAspectRatio="none" aria-hidden="true"><path d="{}"/><path class="turn" d="M{:.1} 0V{HEIGHT}"/></svg>"#,
        clip.waveform.iter().enumerate().map(column).collect::<String>(),
        clip.turn() * columns as f32,
    )
}
