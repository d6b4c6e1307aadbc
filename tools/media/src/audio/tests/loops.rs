//! Loops in tags and cue points.

use std::ops::Range;

use super::*;

#[track_caller]
fn check(found: (Audio, Vec<String>), looped: Option<Range<usize>>, warning: &str, case: impl std::fmt::Debug) {
    let (audio, warnings) = found;
    assert_eq!(audio.looped, looped, "{case:?}");
    assert!(warnings.concat().contains(warning) && warnings.is_empty() == warning.is_empty(), "{case:?}: {warnings:?}");
}

/// 50,000 frames at 22,050 Hz, with tags that `|` divides.
fn tagged(tags: &str) -> (Audio, Vec<String>) {
    let tags = tags.split('|').filter_map(|tag| tag.split_once('=')).map(|(key, value)| (key.into(), value.into()));
    let (mut audio, mut warnings) = (ramp(1, 50_000), Vec::new());
    let mut report = Report { name: "a.ogg", warnings: &mut warnings, heeds_cues: true };
    loop_tags::read(&tags.collect::<Vec<_>>(), &mut audio, &mut report);
    playing::check_loop(&mut audio, &mut report);
    (audio, warnings.iter().map(|warning| warning.text.clone()).collect())
}

#[test]
fn loop_tags_are_read_in_every_spelling() {
    let both_ends = [
        "LOOPSTART=441|LOOPLENGTH=21609",
        "LOOPSTART=441|LOOPLENGTH=21609|LOOPEND=22049|LOOPCOUNT=0",
        "Loop_Start= 441\r\n|loop-end=22050",
        "LOOP_START=0:00.02|LOOP_END=00:00:01",
        "LoopStart=0.02|LoopEnd=1.0",
        "LOOPSTART=441.0|LOOPEND=22050.000",
        "LOOP_BEGIN=441|LOOP_END=22050",
        "XIPH_CUE_LOOPSTART=441|XIPH_CUE_LOOPEND=22050",
        "LOOPS=441|LOOPE=22050",
        "loops=441-22050",
        "lp=441,22050",
        "LOOPDEFS=441, 22050",
        "title=-lps441|album=-lpe22050",
        "COMMENT=loop(441,22050)",
        "comment=LOOPSTART=441,LOOPEND=22050",
        "©cmt=LOOPSTART=441\nLOOPLENGTH=21609",
        "COMMENT=*loopsample,0,441,22050,-1",
        "COMMENT=SetSample 0,441,22050",
        "LoopStart=-1|LoopEnd=-1|MarkerNum=0002|M=7F000001B9|M=7F00005622",
        "LOOP=1|LOOPSTART=441|LOOPEND=22050",
    ];
    both_ends.into_iter().for_each(|tags| check(tagged(tags), Some(441..22_050), "", tags));
    let points = [
        "LOOPPOINT=441",
        "COMMENT=LOOPPOINT=441",
        "um3.stream.looppoint.start=441",
        "LOOP=441",
        "L=441",
        "LOOPMS=20",
        "COMMENT=- loopTime 20",
        "COMMENT=-loopTime 20",
    ];
    points.into_iter().for_each(|tags| check(tagged(tags), Some(441..50_000), "", tags));
    check(tagged("TITLE=loop|LP=Blue|L=en|COMMENT=a loop, made in 1999|ALBUM=20"), None, "", "other tags");
}

#[test]
fn half_a_loop_or_a_bad_one_is_warned_of() {
    let cases = [
        ("LOOPSTART=10", Some(10..50_000), "no end"),
        ("LOOPSTART=10|LOOPLENGTH=0", Some(10..50_000), "no end"),
        ("LOOPEND=20", Some(0..20), "no start"),
        ("LOOPLENGTH=20", Some(0..20), "no start"),
        ("LOOPSTART=10|LOOPLENGTH=20|LOOPEND=90", Some(10..30), "by its length"),
        ("LOOPSTART=10|LOOPEND=20|LOOPCOUNT=3", Some(10..20), "play count of 3"),
        ("LOOPSTART=1,000", None, "ignored"),
        ("LOOPSTART=-1", None, "ignored"),
        ("LOOPDEFS=soon", None, "ignored"),
        ("LOOPSTART=20|LOOPEND=10", None, "ignored"),
        ("LOOPSTART=60000|LOOPLENGTH=10", None, "ignored"),
    ];
    cases.into_iter().for_each(|(tags, looped, warning)| check(tagged(tags), looped, warning, tags));
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// 100 frames with cue points: each one's frame, length and label.
fn cued(audio: &Audio, cues: &[(u32, u32, &str)]) -> Vec<u8> {
    let (mut points, mut notes) = (words(&[cues.len() as u32]), b"adtl".to_vec());
    for (&(frame, length, label), id) in cues.iter().zip(1..) {
        points.extend(words(&[id, 0, u32::from_le_bytes(*b"data"), 0, 0, frame]));
        notes.extend(chunk(b"labl", &[&words(&[id]), label.as_bytes(), b"\0"].concat()));
        notes.extend(chunk(b"ltxt", &words(&[id, length, u32::from_le_bytes(*b"rgn "), 0, 0])));
    }
    [wav(audio, Depth::Int16), chunk(b"LIST", b"INFO"), chunk(b"LIST", &notes), chunk(b"cue ", &points)].concat()
}

#[test]
fn cue_points_make_a_loop_unless_they_are_bookmarks() {
    let cases: [(&[_], _, _); 10] = [
        (&[(10, 30, "Region 1")], Some(10..40), ""),
        (&[(40, 0, ""), (10, 0, "")], Some(10..40), ""),
        (&[(10, 0, "Marker 00:00:00.01"), (40, 0, "Marker 00:00:00.02")], Some(10..40), ""),
        (&[(5, 0, "hit"), (10, 0, "Loop Start"), (40, 0, "loop_end")], Some(10..40), ""),
        (&[(0, 10, "intro"), (10, 30, "loop"), (40, 60, "tail")], Some(10..40), ""),
        (&[(10, 0, "")], Some(10..100), "ends with the audio"),
        (&[(40, 0, "LoopEnd")], Some(0..40), "starts with the audio"),
        (&[(10, 0, "Verse")], None, "not taken for a loop"),
        (&[(200, 30, "")], None, "ignored"),
        (&[(0, 0, ""), (25, 0, ""), (50, 0, ""), (75, 0, "")], None, ""),
    ];
    for (cues, looped, warning) in cases {
        let file = cued(&ramp(1, 100), cues);
        check(decoded(&file), looped, warning, cues);
        let mut warnings = Vec::new();
        assert_eq!((decode_sample("a.wav", &file, &mut warnings).unwrap().looped, warnings), (None, vec![]));
        check(decoded(&cued(&Audio { looped: Some(1..9), ..ramp(1, 100) }, cues)), Some(1..9), "", cues);
    }
}

#[test]
fn a_wave_sample_chunk_gives_a_loop() {
    let file = [wav(&ramp(1, 100), Depth::Int16), chunk(b"wsmp", &words(&[20, 60, 0, 0, 1, 16, 0, 10, 30]))].concat();
    check(decoded(&file), Some(10..40), "", "wsmp");
}
