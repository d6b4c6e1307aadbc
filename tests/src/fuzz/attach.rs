//! What a tool says to a game, and what a game says to a tool.

use std::io::{self, Read, Write};

use dalsegno::inspect::Overrides;
use dalsegno::protocol::{self, Area, Form, Hello, Image, Limits, Patch, Piece, Reply, Request};
use dalsegno::tools::{self, Opened};
use dalsegno_format::bank::{Bank, Grid};
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_live::{Mirror, News};

use super::score::{self, BANK, Game};

const TOKEN: &str = "the token";

/// Says its bytes to a game, which renders a little after each reply.
struct Tool<'a> {
    says: &'a [u8],
    game: &'a mut Game,
    heard: Vec<u8>,
}

impl Read for Tool<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.says.read(buffer)
    }
}

impl Write for Tool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.heard.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.game.render(2);
        Ok(())
    }
}

/// The peak of what the game played, and its replies.
fn visit(says: &[u8]) -> (f32, Vec<u8>) {
    let mut game = Game::new(&BANK).unwrap();
    let engine = game.engine.clone();
    engine.start("main").unwrap();
    let mut tool = Tool { says, game: &mut game, heard: Vec::new() };
    tools::serve(&engine, TOKEN, &mut tool);
    let heard = tool.heard;
    (game.render(10), heard)
}

/// Reads replies as a tool does.
fn overhear(mut says: &[u8]) {
    let mut mirror = Mirror::default();
    _ = protocol::receive::<protocol::Answer>(&mut says, Limits::REQUEST);
    while let Ok((reply, payload)) = protocol::receive(&mut says, Limits::REPLY) {
        match reply {
            Reply::Report(report) => mirror.note(&News::Report(report, Vec::new())),
            Reply::Tables(extents) => {
                mirror.note(&News::Bank(BankSerial(0), Bank::from_tables(&payload, extents).ok().map(Into::into)));
            }
            _ => {}
        }
    }
}

/// Each end is given the bytes, though they can make sense to only one.
pub fn either_end(bytes: &[u8]) -> Option<f32> {
    overhear(bytes);
    let (peak, replies) = visit(bytes);
    overhear(&replies);
    Some(peak)
}

fn script(requests: Vec<(Request, Vec<u8>)>) -> Vec<u8> {
    let mut bytes = Vec::new();
    protocol::send(&mut bytes, Limits::HELLO, &Hello::new(TOKEN), &[]).unwrap();
    requests
        .iter()
        .for_each(|(request, payload)| protocol::send(&mut bytes, Limits::REQUEST, request, payload).unwrap());
    bytes
}

pub fn seeds() -> Vec<Vec<u8>> {
    let name = NameId::of;
    let plain = |requests: Vec<Request>| requests.into_iter().map(|request| (request, Vec::new())).collect();
    let look = Request::Look { focus: Some(name("engine")), wants_output: true };
    let play = |sound| Command::Play {
        sound: name(sound),
        handle: None,
        emitter: Some(name("car")),
        options: Default::default(),
    };
    let serial = tools::load(&dalsegno::Engine::new(&Default::default()).unwrap().0, &opened()).unwrap();
    let mut overrides = Overrides::default();
    overrides.hold(name("enemies"), Some(3.0));
    overrides.mute(name("cave"), true);
    overrides.solo(name("music"), true);
    let watching = script(plain(vec![
        Request::Mark,
        look.clone(),
        Request::Describe(serial),
        Request::Inventory(serial),
        Request::Send(vec![play("engine"), Command::Start { player: name("stems"), on: Grid::Now }]),
        Request::Cue(Cue { player: name("main"), beat: 1.0, command: play("hit") }),
        Request::Override(overrides),
        Request::Names(vec![name("car")]),
        Request::Save,
        Request::Speakers("mono".into()),
        Request::Save,
        look,
    ]));

    let opened = opened();
    let (image, extents) = (Image::of(opened.bank()), opened.bank().extents());
    let kept = |area| vec![Piece::Kept(0..image.bytes(area).len() as u64)];
    let [tables, decoded] = [Area::Tables, Area::Decoded].map(kept);
    let resident = vec![Piece::New(64), Piece::Kept(64..extents.resident)];
    let streamed = vec![Piece::Gap(2), Piece::New(16), Piece::Kept(18..extents.streamed)];
    let patch = Patch { base: Some(serial), extents, areas: [tables, resident, decoded, streamed] };
    let form = Form::Frames { rate: 8000.0, channels: 1, looped: Some(0..8), is_feed: false };
    let changing = script(vec![
        (Request::Bytes, vec![1; 80]),
        (Request::Load(Box::new(patch)), Vec::new()),
        (Request::Bytes, (0..32).collect()),
        (Request::Import { name: "beep".into(), form, bus: None, like: Some(name("hit")), looping: None }, Vec::new()),
        (Request::Send(vec![play("beep"), Command::Start { player: name("stems"), on: Grid::Now }]), Vec::new()),
        (Request::Unload(name("beep")), Vec::new()),
    ]);
    let restore = Request::Restore { everything: false, keep: vec![name("cave")] };
    let restoring = script(vec![(Request::Bytes, score::save_seeds().swap_remove(0)), (restore, Vec::new())]);

    for seed in [&watching, &changing, &restoring] {
        let replies = visit(seed).1;
        let mut replies = &replies[..];
        protocol::receive::<protocol::Answer>(&mut replies, Limits::REPLY).unwrap();
        while let Ok((reply, _)) = protocol::receive::<Reply>(&mut replies, Limits::REPLY) {
            assert!(!matches!(reply, Reply::Refused(_)), "{reply:?}");
        }
    }
    vec![visit(&watching).1, watching, changing, restoring]
}

fn opened() -> Opened {
    Opened::bytes(std::sync::Arc::new(BANK.clone())).unwrap()
}
