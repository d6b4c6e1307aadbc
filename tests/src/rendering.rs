//! Rendered audio with its trace.

use std::ops::Range;

use dalsegno_author::build::Built;
use dalsegno_perform::{Input, Timeline};
use serde_json::Value;

use crate::{Options, or_fail};

/// What came out. Frame N here is frame N of the timeline and the trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Rendering {
    /// Frames a second.
    pub rate: u32,
    /// The left channel.
    pub left: Vec<f32>,
    /// The right channel.
    pub right: Vec<f32>,
    /// Each line of the trace.
    pub trace: Vec<Value>,
}

impl Rendering {
    /// Renders under the allocation guard, and checks that every sample is a number within full scale.
    #[track_caller]
    pub fn of(built: &Built, timeline: &str, options: Options) -> Self {
        let timeline = (!timeline.trim().is_empty()).then(|| or_fail(Timeline::parse("test.timeline", timeline)));
        let options = Options { timeline, guard: Some(|render| assert_no_alloc::assert_no_alloc(render)), ..options };
        let input = or_fail(Input::bytes("test.dsb", built.bytes().to_vec()).map_err(|message| vec![message]));
        let input = input.with_languages(&built.languages);
        let rendered = or_fail(dalsegno_perform::render(&input, &options));
        let wild = rendered.samples.iter().position(|sample| !(-1.0..=1.0).contains(sample));
        assert_eq!(wild, None, "a sample is past full scale, or not a number");
        let channel = |side| rendered.samples.iter().copied().skip(side).step_by(2).collect();
        let trace = rendered.trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Self { rate: rendered.rate, left: channel(0), right: channel(1), trace }
    }

    /// The left channel between two times in seconds.
    #[track_caller]
    pub fn during(&self, seconds: Range<f64>) -> &[f32] {
        &self.left[self.frame(seconds.start)..self.frame(seconds.end)]
    }

    /// The frame of a time in seconds.
    pub fn frame(&self, seconds: f64) -> usize {
        (seconds * f64::from(self.rate)).round() as usize
    }

    /// The trace's events of one kind.
    pub fn events(&self, kind: &str) -> Vec<&Value> {
        self.trace.iter().filter(|event| event["event"] == kind).collect()
    }

    /// The frames of the events of one kind.
    pub fn frames(&self, kind: &str) -> Vec<usize> {
        self.numbers(kind, "frame").into_iter().map(|(frame, _)| frame).collect()
    }

    /// The frame and a numeric field of each event of one kind, such as `numbers("note_on", "key")`.
    pub fn numbers(&self, kind: &str, field: &str) -> Vec<(usize, i64)> {
        self.events(kind).into_iter().map(|event| (frame_of(event), event[field].as_i64().unwrap())).collect()
    }

    /// The frame and a text field of each event of one kind, such as `texts("sequence_start", "name")`.
    pub fn texts(&self, kind: &str, field: &str) -> Vec<(usize, &str)> {
        self.events(kind).into_iter().map(|event| (frame_of(event), event[field].as_str().unwrap_or(""))).collect()
    }
}

fn frame_of(event: &Value) -> usize {
    event["frame"].as_u64().unwrap() as usize
}
