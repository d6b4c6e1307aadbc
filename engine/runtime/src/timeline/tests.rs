use std::collections::HashSet;

use dalsegno_format::bank::{BusParam, Duration, Entry, Grid, Register, TimeUnit};
use dalsegno_format::command::{Command, Cue, Handle, Placement, PlayOptions, SoundParam, Subject, Switch};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;
use proptest::option::of as maybe;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;

use super::*;
use crate::arguments::exact_duration;
use crate::words::{Kind, Words};
use crate::{Config, Quality};

/// Names that could be taken for something else.
const NAMES: [&str; 22] = [
    "hit",
    "Forêt",
    "on",
    "IN",
    "same",
    "beginning",
    "part",
    "bytes",
    "loop",
    "beat",
    "2",
    "@7",
    "a.b",
    "two words",
    "#0123456789abcdef",
    "a\"b",
    "\\u{22}",
    "a//b",
    "x=1",
    "ｆｕｌｌ",
    "tab\t,",
    "",
];

/// Takes every name as it comes.
struct Unchecked;

impl Names for Unchecked {
    fn name(&mut self, _: Kind, word: &Word) -> NameId {
        word.id()
    }

    fn subject(&mut self, word: &Word) -> Subject {
        Subject::Name(word.id())
    }

    fn new_handle(&mut self, word: &Word) -> Handle {
        panic!("`{}` should be a number", word.text)
    }

    fn register(&self, _: NameId) -> Option<&Register> {
        None
    }
}

fn words() -> Words {
    let mut words = Words::default();
    NAMES.iter().for_each(|name| words.remember(NameId::of(name), name));
    words
}

fn parse(text: &str) -> Call<'_> {
    let mut line = Line::split(text, 0..text.len()).unwrap();
    let call = Call::parse(&mut line, &mut Unchecked).unwrap_or_else(|problem| panic!("{text}: {problem:?}"));
    assert!(line.is_empty(), "{text}");
    call
}

fn name() -> impl Strategy<Value = NameId> {
    prop_oneof![4 => select(&NAMES[..]).prop_map(NameId::of), 1 => any::<u64>().prop_map(NameId)]
}

fn subject() -> impl Strategy<Value = Subject> {
    prop_oneof![name().prop_map(Subject::Name), any::<u64>().prop_map(|number| Subject::Handle(Handle(number)))]
}

fn length() -> impl Strategy<Value = Option<Duration>> {
    let units = [TimeUnit::Seconds, TimeUnit::Musical(Unit::Beat), TimeUnit::Musical(Unit::Bar)];
    let terms = (0..i32::MAX as u64, prop_oneof![1..1000_u64, Just(1_000_000), Just(221_760)], select(units.to_vec()));
    maybe(terms.prop_map(|(numerator, denominator, unit)| exact_duration(numerator, denominator, unit).unwrap()))
}

fn grid() -> impl Strategy<Value = Grid> {
    let count = prop_oneof![Just(1), 1..=u16::MAX];
    let every = (count, select(vec![Unit::Beat, Unit::Bar])).prop_map(|(count, unit)| Grid::Every(count, unit));
    prop_oneof![Just(Grid::Now), Just(Grid::End), maybe(name()).prop_map(Grid::Marker), every]
}

fn placement() -> impl Strategy<Value = Placement> {
    let vector = || prop::array::uniform3(prop_oneof![-1e12..1e12_f32, -1.0..1.0_f32, Just(1e-40)]);
    (vector(), maybe(vector())).prop_map(|(position, velocity)| Placement { position, velocity })
}

fn play_options() -> impl Strategy<Value = PlayOptions> {
    let settings = [-1000.0..48.0_f32, -96.0..96.0, -1.0..1.0, 1.0..1e6];
    let some = (settings, length(), length(), maybe(any::<bool>()), maybe(grid()));
    let some =
        some.prop_map(|(settings, from, fade, looping, next)| PlayOptions { settings, from, fade, looping, next });
    maybe(some).prop_map(Option::unwrap_or_default)
}

fn command() -> impl Strategy<Value = Command> {
    let entry = prop_oneof![Just(Entry::Start), Just(Entry::Same), Just(Entry::Last), name().prop_map(Entry::Label)];
    let switch = (name(), maybe(grid()), maybe(name()), length(), [length(), length()], maybe(entry));
    let switch = switch.prop_map(|(to, on, via, fade, fades, at)| Switch { to, on, via, fade, fades, at });
    let setting = prop_oneof![
        (Just(BusParam::Gain), -1000.0..48.0_f32),
        (Just(BusParam::Lowpass), 1.0..1e6_f32),
        (select(vec![BusParam::Reverb, BusParam::Chorus]), 0.0..1.0_f32),
    ];
    let handle = maybe(any::<u64>().prop_map(Handle));
    prop_oneof![
        (name(), 0.0..127.0_f32).prop_map(|(register, value)| Command::Set { register, value }),
        (subject(), name(), 0.0..127.0_f32).prop_map(|(of, register, value)| Command::SetLocal { of, register, value }),
        (name(), grid()).prop_map(|(player, on)| Command::Start { player, on }),
        (maybe(name()), switch).prop_map(|(player, switch)| Command::Switch { player, switch }),
        (maybe(name()), name()).prop_map(|(player, sequence)| Command::Call { player, sequence }),
        (maybe(name()), name()).prop_map(|(player, label)| Command::Goto { player, label }),
        (name(), length(), maybe(0..1000), 1..1000_u64, 1..12_u64).prop_map(|(player, after, bar, over, under)| {
            let beats = exact_duration(over, under, TimeUnit::Musical(Unit::Beat)).unwrap();
            Command::Locate { player, bar, after: after.filter(|_| bar.is_none()).unwrap_or(beats) }
        }),
        (name(), any::<(u8, bool)>()).prop_map(|(sequence, (part, silent))| Command::Silence {
            sequence,
            part,
            silent
        }),
        (name(), handle, maybe(name()), play_options()).prop_map(|(sound, handle, emitter, options)| Command::Play {
            sound,
            handle,
            emitter,
            options
        }),
        (subject(), select(&SoundParam::ALL[..]), length()).prop_map(|(subject, param, over)| Command::SetSound {
            subject,
            param,
            value: 1.0,
            over
        }),
        (any::<u64>(), length().prop_filter_map("a time", |to| to))
            .prop_map(|(number, to)| Command::SeekSound { handle: Handle(number), to }),
        (subject(), length()).prop_map(|(subject, fade)| Command::Stop { subject, fade }),
        (name(), 0..128_u8, 0..128_u8, length()).prop_map(|(instrument, key, velocity, length)| Command::Note {
            instrument,
            key,
            velocity,
            length
        }),
        (name(), name()).prop_map(|(voice, text)| Command::Language { voice, text }),
        subject().prop_map(Command::Pause),
        subject().prop_map(Command::Resume),
        (name(), placement(), proptest::option::of(Just([0.5, -1.0, 0.0])))
            .prop_map(|(emitter, to, forward)| Command::Move { emitter, to, forward }),
        name().prop_map(|emitter| Command::Aim { emitter, forward: [1e-30, 0.0, -2.0] }),
        (name(), 0.0..1.0_f32).prop_map(|(emitter, amount)| Command::Occlude { emitter, amount }),
        (name(), name(), -1000.0..24.0_f32).prop_map(|(emitter, bus, level)| Command::Send { emitter, bus, level }),
        (1..4_u8).prop_map(Command::RemoveListener),
        name().prop_map(|emitter| Command::Remove { emitter }),
        (0..4_u8, placement(), any::<[bool; 3]>()).prop_map(|(number, at, has)| {
            let [forward, up, from] =
                [0, 1, 2].map(|which| has[which].then_some([[0.1, 0.0, -0.7], [-0.0, 3.0, 0.2], [4.0; 3]][which]));
            Command::Listener { number, place: dalsegno_format::command::ListenerPlace { at, forward, up, from } }
        }),
        (name(), setting, length()).prop_map(|(bus, (param, value), over)| Command::SetBus { bus, param, value, over }),
        (name(), name(), -1000.0..20_000.0_f32, length()).prop_map(|(bus, knob, value, over)| Command::SetKnob {
            bus,
            knob,
            value,
            over
        }),
        (name(), length()).prop_map(|(name, over)| Command::Snapshot { name, over }),
        (name(), length()).prop_map(|(name, over)| Command::Release { name, over }),
    ]
}

#[test]
fn every_command_reads_back_as_itself() {
    let (mut runner, commands, words) = (proptest::test_runner::TestRunner::deterministic(), command(), words());
    let mut verbs = HashSet::new();
    for _ in 0..20_000 {
        let command = commands.new_tree(&mut runner).unwrap().current();
        let text = Call::Command(command).print(&words);
        assert!(matches!(parse(&text), Call::Command(read) if read == command), "{text}: {:?}", parse(&text));
        verbs.extend(text.split(' ').next().map(str::to_owned));
    }
    assert!(commands::VERBS.iter().all(|verb| verbs.contains(*verb)), "a verb is missing from `command`");
}

#[test]
fn every_other_call_reads_back_as_itself() {
    let words = words();
    for name in NAMES {
        let word = || Word::from(name);
        let calls = [
            Call::Silence { sequence: NameId::of(name), parts: word(), silent: name.len() % 2 == 0 },
            Call::Ask(Question::Song(NameId::of(name))),
            Call::Ask(Question::Forecast(2.5)),
            Call::Ask(Question::Latency(0.04)),
            Call::Cue(Cue {
                player: NameId::of(name),
                beat: -1.0 / 3.0,
                command: Command::Remove { emitter: NameId(1) },
            }),
            Call::Save(word()),
            Call::Restore(word(), Vec::new()),
            Call::Restore(word(), vec![NameId::of(name), NameId(7)]),
            Call::RestoreBytes {
                save: [&[0, 255], name.as_bytes()].concat().into(),
                everything: name.len() % 2 == 0,
                keep: Vec::new(),
            },
            Call::Load(word()),
            Call::LoadRecorded { path: word(), name: word(), checksum: 0xabc, digits: 0..0 },
            Call::Unload(word()),
            Call::Data([&[0, 255], name.as_bytes()].concat().into()),
            Call::Import(ImportLine {
                kind: ImportKind::Sequence,
                name: word(),
                supply: Supply::File(word()),
                options: Default::default(),
            }),
            Call::Import(ImportLine {
                kind: ImportKind::Sound,
                name: word(),
                supply: Supply::Pcm { rate: 22_254.5, channels: 2, looped: Some(1..9) },
                options: crate::import::Options {
                    bus: Some(NameId::of(name)),
                    like: Some(NameId::of(name)),
                    looping: Some(true),
                },
            }),
            Call::End,
        ];
        for call in calls {
            let text = call.print(&words);
            assert_eq!(std::mem::discriminant(&parse(&text)), std::mem::discriminant(&call), "{text}");
            assert_eq!(parse(&text).print(&words), text);
        }
    }
}

#[test]
fn settings_read_back_as_the_same_config() {
    let mut config = Config { seed: u64::MAX, quality: Some(Quality::Spu), dry: true, ..Config::default() };
    config.counts().into_iter().for_each(|(_, value, limits)| *value = *limits.end());
    let mut read = Config::default();
    for setting in Setting::all_of(&config).into_iter().chain([Setting::Version, Setting::Preload(false)]) {
        let text = setting.to_string();
        let mut line = Line::split(&text, 0..text.len()).unwrap();
        assert!(line.take("engine"));
        assert_eq!(Setting::parse(&mut line).unwrap(), setting);
        setting.apply(&mut read);
    }
    assert_eq!(read, config);
}
