//! Who is let in, and what becomes of a tool that misbehaves.

use std::io::{Read, Write};
use std::net::TcpStream;

use dalsegno::ErrorKind;
use dalsegno::protocol::{self, Answer, Hello, Limits, Notice, Patch, Piece, Reply, Request};
use dalsegno_format::command::Command;

use super::*;

fn notice(project: &Project) -> Notice {
    Notice::all_in(&project.path("games")).swap_remove(0)
}

fn call(game: &Game, hello: &Hello) -> (TcpStream, Answer) {
    let mut stream = TcpStream::connect(game.address).unwrap();
    protocol::send(&mut stream, Limits::HELLO, hello, &[]).unwrap();
    let (answer, _) = protocol::receive(&mut stream, Limits::REPLY).unwrap();
    (stream, answer)
}

fn enter(game: &Game, project: &Project) -> TcpStream {
    let (stream, answer) = call(game, &Hello::new(&notice(project).token));
    assert!(matches!(answer, Answer::Welcome { .. }), "{answer:?}");
    stream
}

fn ask(stream: &mut TcpStream, request: &Request) -> Reply {
    protocol::send(stream, Limits::REQUEST, request, &[]).unwrap();
    protocol::receive(stream, Limits::REPLY).unwrap().0
}

fn is_hung_up(mut stream: TcpStream) -> bool {
    !matches!(stream.read(&mut [0]), Ok(1))
}

#[test]
fn only_one_tool_with_the_token_and_the_version_is_let_in() {
    let project = project();
    let game = Game::start(&project);
    let Notice { token, address, .. } = notice(&project);
    assert!(address == game.address && address.ip().is_loopback() && token.len() == 32);
    #[cfg(unix)]
    for path in files_in(&project.path("games"), &[]).into_iter().chain([project.path("games")]) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o77, 0, "{path:?}");
    }
    // One that says nothing keeps nobody out.
    let _mute = TcpStream::connect(address).unwrap();
    for wrong in ["", &token[..31], &(token.clone() + "0")] {
        assert_eq!(call(&game, &Hello::new(wrong)).1, Answer::WrongToken);
    }
    let old = Hello { version: "0.0.1".into(), ..Hello::new(&token) };
    assert_eq!(call(&game, &old).1, Answer::OtherVersion(protocol::VERSION.into()));
    let first = enter(&game, &project);
    assert_eq!(call(&game, &Hello::new(&token)).1, Answer::Busy);

    game.stop_listening();
    assert!(is_hung_up(first) && files_in(&project.path("games"), &[]).is_empty());
    let mut options = ListenOptions::default();
    (options.folder, options.token) = (Some(project.path("games")), Some("short".into()));
    assert_eq!(game.listen(&options).unwrap_err().kind(), ErrorKind::Argument);
    options.token = None;
    game.listen(&options).unwrap();
    assert_ne!(notice(&project).token, token);
}

#[test]
fn a_tool_chooses_among_games_and_passes_over_one_that_has_died() {
    let project = project();
    let first = Game::start(&project);
    let left = files_in(&project.path("games"), &[]).swap_remove(0);
    std::fs::copy(&left, project.path("games/dead.game")).unwrap();
    assert!(Tool::attach(&project).is_attached() && !project.path("games/dead.game").exists());

    let second = Game::start(&project);
    let why = Tool::new(&project, Target::default()).poll().mirror.waiting.take().unwrap();
    assert!([first.address, second.address].iter().all(|it| why.contains(&it.to_string())), "{why}");
    let target = Target { game: Some(second.address.to_string()), ..Target::default() };
    let mut stranger = Tool::new(&project, Target { token: Some("a wrong token".into()), ..target.clone() });
    assert!(stranger.poll().mirror.waiting.take().unwrap().contains("another token"));
    assert_eq!(Tool::new(&project, target).poll().mirror.game.take().unwrap().address, second.address);
}

#[test]
fn nonsense_is_refused_or_ends_the_visit_and_the_game_plays_on() {
    let project = project();
    let mut game = Game::start(&project);
    game.play("hum").unwrap();
    let huge = [u32::MAX, 0].map(u32::to_le_bytes).concat();
    for (is_in, bytes) in
        [(false, &b"GET / HTTP/1.1\r\n\r\n"[..]), (true, &huge), (true, &[1, 0, 0, 0, 0, 0, 0, 0, 99])]
    {
        let mut stream = if is_in { enter(&game, &project) } else { TcpStream::connect(game.address).unwrap() };
        stream.write_all(bytes).unwrap();
        assert!(is_hung_up(stream));
    }
    let mut stream = enter(&game, &project);
    let Reply::Report(report) = ask(&mut stream, &Request::Look { focus: None, wants_output: false }) else { panic!() };
    let (base, extents) = (Some(report.banks[0].serial), project.build().bank.extents());
    let patch = |piece| Request::Load(Box::new(Patch { base, extents, areas: [vec![piece], vec![], vec![], vec![]] }));
    let set = |value| Command::Set { register: NameId::of("x"), value };
    for request in [
        Request::Send(vec![set(f32::NAN)]),
        Request::Send(vec![set(1.0); protocol::MAX_ITEMS + 1]),
        patch(Piece::Kept(0..1 << 20)),
        patch(Piece::New(u64::MAX)),
        patch(Piece::Kept(0..100)),
        Request::Restore { everything: true, keep: Vec::new() },
    ] {
        assert!(matches!(ask(&mut stream, &request), Reply::Refused(_)), "{request:?}");
    }
    assert_near(pitch(&game.pull(4096)[1024..]), 200.0, 0.5);
    assert_eq!(game.get("x"), Some(0));
}

#[test]
fn a_tool_that_floods_or_stops_reading_leaves_the_game_its_room() {
    let project = project();
    let mut game = Game::start(&project);
    let mut stream = enter(&game, &project);
    let pauses = Request::Send(vec![Command::Pause(dalsegno_format::command::Subject::Name(NameId::of("voice"))); 256]);
    for request in [Request::Mark, pauses] {
        assert!((0..20).any(|_| matches!(ask(&mut stream, &request), Reply::Later)));
        assert!(game.save().is_ok() && (0..500).all(|_| game.play("shot").is_ok()));
        game.stop("shot");
        game.pull(128);
    }
    // It goes on asking, and reads no reply.
    let look = Request::Look { focus: Some(NameId::NONE), wants_output: true };
    game.play("hum").unwrap();
    for _ in 0..20 {
        protocol::send(&mut stream, Limits::REQUEST, &look, &[]).unwrap();
        (0..1000).for_each(|n| game.move_emitter(&format!("bat{}", n % 100), [1.0, 0.0, n as f32]).unwrap());
        assert!(peak(&game.pull(1024)) > 0.01);
    }
    drop(game);
    assert!(files_in(&project.path("games"), &[]).is_empty());
}
