//! A name is the same whether its accents are part of their letters or follow them, as in a Mac's file names.

use dalsegno::{Grid, Id, Switch};

use super::*;

const WHOLE: &str = "forêt_が_한";
const APART: &str = "fore\u{302}t_か\u{3099}_\u{1112}\u{1161}\u{11ab}";

fn song() -> Midi {
    Midi::new().program(0.0, 12).notes(0.0, 1.0, 60..68)
}

fn game_of(project: &Project) -> Game {
    let game = Game::empty(|_| {});
    game.engine.load_bytes(project.build().bytes().to_vec()).unwrap();
    game
}

/// A bank that holds the name apart, as release 1 made them. Escapes keep it so.
fn kept_apart() -> Project {
    let escaped: String = APART.chars().map(|letter| format!("\\u{:04x}", u32::from(letter))).collect();
    let toml = format!("registers.\"{escaped}\" = {{}}\nsequences.\"{escaped}\".midi = 'a.mid'");
    let project = Project::new(&toml).midi("a.mid", &song());
    assert_eq!(project.build().bank.sequences[0].name.text(), APART);
    project
}

fn from_file(name: &str) -> Project {
    Project::new(&format!("registers.'{name}' = {{}}\n[sequences.'*.mid']")).midi(&format!("{name}.mid"), &song())
}

#[test]
fn a_project_may_mix_the_forms_in_its_files_keys_scripts_and_markers() {
    let forms = |file: &str, key: &str, script: &str| {
        let toml = format!(
            "lists.all = ['{}*']\n[sequences.'*.mid']\n[sequences.'{key}']\nloop = true\n[sequences.main]\nscript = 'a.dsg'\n\
             [[transitions]]\nto = '{key}'\non = 'beat'",
            key.split('_').next().unwrap()
        );
        let main = song().marker(4.0, &format!("#switch \"{script}\""));
        let project = Project::new(&toml).midi(&format!("{file}.mid"), &song()).midi("main.mid", &main);
        project.file("a.dsg", format!("at 1:2\nswitch \"{script}\"")).build().bytes().to_vec()
    };
    let usual = forms(WHOLE, WHOLE, WHOLE);
    for (file, key, script) in [(APART, WHOLE, WHOLE), (WHOLE, APART, WHOLE), (WHOLE, WHOLE, APART)] {
        assert!(forms(file, key, script) == usual);
    }
}

#[test]
fn a_game_may_call_by_either_form_or_its_hash_whichever_the_bank_holds() {
    // What `Id::of` gave in release 1.
    assert_eq!(Id::of("e\u{301}").to_bits(), 0xc0c9_d418_ee80_2e1f);
    for project in [from_file(APART), kept_apart()] {
        let heard = [WHOLE, APART].map(|name| {
            let mut game = game_of(&project);
            game.set(name, 9);
            game.start(Id::of(name)).unwrap();
            game.pull(4800);
            assert_eq!([game.get(WHOLE), game.get(APART)], [Some(9); 2]);
            game.switch(Switch::to(name).player(name).on(Grid::Now)).unwrap();
            game.pull(4800);
            game.pause(name).unwrap();
            assert_eq!([game.is_paused(WHOLE), game.is_paused(APART)], [true; 2]);
            game.resume(name).unwrap();
            game.stop(name);
            game.pull(48_000);
            assert_eq!(game.events(EventKind::Error), []);
            game.left()
        });
        assert!(heard[0] == heard[1] && peak(&heard[0][..9000]) > 0.01 && peak(&heard[0][50_000..]) < 1e-3);
    }
}

#[test]
fn a_save_made_under_one_form_is_restored_under_the_other() {
    let (apart, whole) = (kept_apart(), from_file(APART));
    for (before, after) in [(&apart, &whole), (&whole, &apart)] {
        let mut first = game_of(before);
        first.set(WHOLE, 9);
        first.start(WHOLE).unwrap();
        first.pull(30_000);
        let save = first.save().unwrap();
        first.pull(128);
        let [same, other] = [before, after].map(|project| {
            let mut game = game_of(project);
            game.restore(save.bytes().unwrap()).unwrap();
            game.pull(48_000);
            assert_eq!(game.get(WHOLE), Some(9));
            game.left()
        });
        assert!(same == other && peak(&other[24_000..]) > 0.01);
    }
}

#[test]
fn a_timeline_may_give_either_form_or_its_hash() {
    for project in [from_file(APART), kept_apart()] {
        for name in [WHOLE.to_owned(), format!("{:?}", Id::of(APART))] {
            assert!(peak(&project.render(&format!("0 start {name}"), 0.2).left) > 0.01, "{name}");
        }
    }
}
