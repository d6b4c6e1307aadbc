use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use assert_no_alloc::assert_no_alloc;
use dalsegno_format::bank::{Bank, Bus, Codec, Contents, Sample, Stream, StreamHead, StreamPage};
use dalsegno_format::run::{FRAME, Run, Unrolling};
use dalsegno_mixer::Source;
use proptest::prelude::*;

use super::page::PAGE;
use super::*;
use crate::Config;

const FRAMES: u32 = 100_000;
const HEAD: u32 = 4000;
const LOOP: Range<u32> = 20_000..70_000;
const WINDOW: usize = 160;

/// Never near zero, so that a fade shows.
fn value(frame: u32) -> i16 {
    20_000 + (frame % 9973) as i16
}

fn pcm(frames: Range<u32>) -> Vec<u8> {
    frames.flat_map(|frame| value(frame).to_le_bytes()).collect()
}

/// A bank of one mono stream, with heads at its start and at both ends of [`LOOP`].
fn bank_file() -> Vec<u8> {
    let (streamed, mut resident) = (pcm(0..FRAMES), Vec::new());
    let page = |(index, bytes): (usize, &[u8])| {
        let start = index as u32 * 2 * Stream::PAGE;
        StreamPage { bytes: start..start + bytes.len() as u32, skip: 0, checksum: crc32fast::hash(bytes) }
    };
    let heads = [0, LOOP.start - 256, LOOP.end - 256].map(|start| {
        let place = resident.len() as u64;
        resident.extend(pcm(start..start + HEAD));
        StreamHead { frames: start..start + HEAD, bytes: place..resident.len() as u64 }
    });
    let pages = streamed.chunks(2 * PAGE).enumerate().map(page).collect();
    let codec = Codec::Stream(Stream { heads: heads.into(), pages, ..Stream::default() });
    let bytes = 0..streamed.len() as u64;
    let sample = Sample { name: "s".into(), rate: 48e3, channels: 1, frames: FRAMES, looped: None, codec, bytes };
    Contents { samples: vec![sample], buses: Bus::standard(), ..Contents::default() }.to_file(&resident, &streamed)
}

/// A reader that blocks while the test holds its lock.
struct Disk(Cursor<Vec<u8>>, Arc<Mutex<()>>);

impl Read for Disk {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        drop(self.1.lock());
        self.0.read(bytes)
    }
}

impl Seek for Disk {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

struct Rig {
    bank: Arc<Bank>,
    streams: Streams,
    disk: Arc<Mutex<()>>,
    run: Run,
    reports: usize,
}

impl Rig {
    fn new(offline: bool, streams: u32, damage: impl FnOnce(&mut [u8])) -> Self {
        let mut file = bank_file();
        let bank = Arc::new(Bank::read(Cursor::new(&file)).unwrap());
        damage(&mut file[bank.streamed().start as usize..]);
        let (streams, worker) = Streams::new(&Config { offline, streams, ..Config::default() });
        let disk = Arc::default();
        let reader = BankReader::new(bank.clone(), Box::new(Disk(Cursor::new(file), Arc::clone(&disk))));
        worker.send(Message::Add(3, Box::new(reader)));
        let run = Run {
            voice: 0,
            fresh: true,
            is_edge: false,
            is_stretched: false,
            bank: 3,
            sample: 0,
            unrolling: Unrolling { start: 0, end: FRAMES, loop_start: 0, loop_end: FRAMES, repeats: 0 },
            position: 0,
            step: FRAME,
            offset: 0,
            frames: 128,
            gain: Default::default(),
            gain_after: Default::default(),
            placed: false,
            lowpass: None,
            bus: 0,
            reverb: 0.0,
            chorus: 0.0,
            sends: Default::default(),
            bearing: [0.0; 3],
        };
        Self { bank, streams, disk, run, reports: 0 }
    }

    fn live() -> Self {
        Self::new(false, 2, |_| {})
    }

    fn window(&mut self, first: i64, length: usize) -> Vec<i16> {
        let mut window = vec![-1; length];
        assert_no_alloc(|| self.streams.fill(&self.run, &self.bank, first, &mut window, &mut []));
        self.run.fresh = false;
        window
    }

    fn end_quantum(&mut self) {
        self.streams.end_quantum(|slot, sample| self.reports += usize::from((slot, sample) == (3, 0)));
    }

    /// Reads a quantum at a time through windows that overlap, and checks that they agree where they do.
    fn play(&mut self, frames: Range<i64>, is_paced: bool) -> Vec<i16> {
        let mut played = Vec::new();
        for first in frames.step_by(128) {
            let window = self.window(first, WINDOW);
            let overlap = played.len().min(WINDOW - 128);
            assert_eq!(played[played.len() - overlap..], window[..overlap], "at {first}");
            played.extend(&window[overlap..]);
            self.end_quantum();
            if is_paced {
                self.settle();
            }
        }
        played
    }

    /// Gives the thread all the time that it wants, as real time would.
    fn settle(&mut self) {
        while self.streams.lanes.iter_mut().any(|lane| lane.is_filling(FRAMES.div_ceil(Stream::PAGE))) {
            self.streams.supplier.as_ref().unwrap().worker.wait();
        }
    }

    fn expected(&self, frames: Range<i64>) -> Vec<i16> {
        let Unrolling { loop_start, loop_end, repeats, .. } = self.run.unrolling;
        let again = (0..repeats).flat_map(|_| loop_start..loop_end);
        let signal = (0..loop_end).chain(again).chain(loop_end..FRAMES).map(value).chain(std::iter::repeat(0));
        let before = std::iter::repeat_n(0, (-frames.start).max(0) as usize);
        before.chain(signal.skip(frames.start.max(0) as usize)).take(frames.count()).collect()
    }

    fn assert_plays(&mut self, frames: Range<i64>) {
        let played = self.play(frames.clone(), true);
        assert!(played == self.expected(frames.start..frames.start + played.len() as i64), "in {frames:?}");
    }
}

fn steepest_step(samples: &[i16], start: u32) -> f32 {
    let gains: Vec<_> =
        samples.iter().zip(start..).map(|(&got, frame)| f32::from(got) / f32::from(value(frame))).collect();
    gains.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
}

#[test]
fn live_a_voice_loops_is_moved_back_and_leaves_its_loop_without_a_gap() {
    let mut rig = Rig::live();
    rig.run.unrolling =
        Unrolling { loop_start: LOOP.start, loop_end: LOOP.end, repeats: u32::MAX, ..rig.run.unrolling };
    rig.assert_plays(-16..127_984);
    rig.assert_plays(77_984..110_624);
    rig.run.unrolling.repeats = 1;
    rig.assert_plays(110_624..160_000);
    assert_eq!(rig.reports, 0);
}

#[test]
fn live_the_edges_of_a_join_come_from_the_ending_voices_lane_and_from_a_head() {
    let (mut rig, end) = (Rig::live(), i64::from(FRAMES));
    rig.assert_plays(-16..end - 64);
    let voice = rig.run;
    for first in [end - 100, -100] {
        rig.run = Run { voice: 1, fresh: true, is_edge: true, ..voice };
        assert_eq!(rig.window(first, 150), rig.expected(first..first + 150));
    }
    assert_eq!(rig.streams.lanes.iter().map(|lane| lane.voice).collect::<Vec<_>>(), [Some(0), None]);
}

#[test]
fn a_blocked_reader_fades_out_is_reported_once_and_rejoins_in_time() {
    let mut rig = Rig::live();
    let disk = rig.disk.clone();
    let blocked = disk.lock();
    let mut played = rig.play(0..12_800, false);
    assert_eq!(rig.reports, 1);
    assert_eq!(played[..3700], rig.expected(0..3700));
    assert!(played[HEAD as usize..].iter().all(|&sample| sample == 0));

    drop(blocked);
    played.truncate(12_800);
    played.extend(rig.play(12_800..25_600, true));
    assert_eq!(played[13_500..25_600], rig.expected(13_500..25_600));
    assert!(steepest_step(&played, 0) < 0.005);
    assert_eq!(rig.reports, 1);
}

#[test]
fn a_start_far_from_any_head_fades_in_unless_it_was_expected() {
    let mut rig = Rig::live();
    let disk = rig.disk.clone();
    let blocked = disk.lock();
    assert_eq!(rig.window(50_000, WINDOW), [0; WINDOW]);
    drop(blocked);
    let played = rig.play(50_128..52_000, true);
    assert!(played[0] == 0 && played[800..1800] == rig.expected(50_928..51_928));
    assert!(steepest_step(&played, 50_128) < 0.005);

    rig.streams.expect(3, &rig.bank, 0, 90_000);
    rig.settle();
    (rig.run.voice, rig.run.fresh) = (7, true);
    rig.assert_plays(89_984..101_000);
    assert_eq!(rig.reports, 0);
}

#[test]
fn a_paused_voice_finds_its_ring_again() {
    let mut rig = Rig::live();
    rig.assert_plays(0..12_800);
    (0..1000).for_each(|_| rig.end_quantum());
    let disk = rig.disk.clone();
    let _blocked = disk.lock();
    (rig.run.voice, rig.run.fresh) = (5, true);
    assert_eq!(rig.play(12_800..25_600, false)[..12_800], rig.expected(12_800..25_600));
}

#[test]
fn one_voice_too_many_is_reported_live_and_served_offline() {
    for offline in [false, true] {
        let mut rig = Rig::new(offline, 2, |_| {});
        for first in [0, 128] {
            for voice in 0..3 {
                (rig.run.voice, rig.run.fresh) = (voice, first == 0);
                let first = first + if offline { 30_000 * i64::from(voice) } else { 0 };
                assert_eq!(rig.window(first, WINDOW) == rig.expected(first..first + 160), offline || voice < 2);
            }
            rig.end_quantum();
        }
        assert_eq!(rig.reports, usize::from(!offline));
    }
}

#[test]
fn a_damaged_page_is_left_out_and_reported() {
    let mut rig = Rig::new(true, 1, |streamed| streamed[2 * 35_000] ^= 1);
    let played = rig.play(0..51_200, false);
    assert!(played[4 * PAGE..5 * PAGE].iter().all(|&sample| sample == 0));
    assert!(played[..32_000] == rig.expected(0..32_000) && played[42_000..51_200] == rig.expected(42_000..51_200));
    assert!(steepest_step(&played, 0) < 0.005);
    assert_eq!(rig.reports, 1);
}

#[test]
fn the_thread_ends_with_the_engine() {
    let mut rig = Rig::live();
    rig.assert_plays(0..1280);
    let bank = rig.bank.clone();
    drop(rig);
    assert_eq!(Arc::strong_count(&bank), 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn offline_every_window_is_exact(
        loop_start in 0..FRAMES,
        pass in prop_oneof![1..300_u32, 1..FRAMES],
        repeats in prop_oneof![0..4_u32, Just(Unrolling::FOREVER)],
        before_seam in 0..30_000_i64,
        lengths in prop::collection::vec(prop_oneof![1..300_usize, 1..8700_usize], 1..12),
    ) {
        let mut rig = Rig::new(true, 1, |_| {});
        let loop_end = FRAMES.min(loop_start + pass);
        rig.run.unrolling = Unrolling { loop_start, loop_end, repeats, ..rig.run.unrolling };
        let mut first = (i64::from(loop_end) - before_seam).max(-100);
        for length in lengths {
            prop_assert!(rig.window(first, length + 32) == rig.expected(first..first + length as i64 + 32), "at {}", first);
            first += length as i64;
        }
    }
}
