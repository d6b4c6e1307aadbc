//! Glides, smoothed registers, controllers, procedures, and the lists of scripts.

use super::*;

/// A sound `a` with these commands, after more of the project.
fn scripted(more: &str, commands: &str) -> Project {
    sounds(&format!(
        "[registers]\nx = {{}}\ny = {{}}\n{more}\n[sounds.a]\nsamples = '400.wav'\nloop = true\ncommands = '''\n{commands}'''"
    ))
}

/// A voice's pitch trails what it is told by 10 ms.
fn cents_at(heard: &Rendering, at: f64) -> f64 {
    cents(pitch(heard.during(at..at + 0.02)), 400.0)
}

fn values(heard: &Rendering) -> Vec<i64> {
    heard.numbers("register", "value").into_iter().map(|(_, value)| value).collect()
}

#[test]
fn a_bind_glides_and_a_register_is_smoothed_through_a_restore() {
    assert_near(cents_at(&scripted("", "sweep pitch to 400 over 400 ms").render("0 play a", 0.3), 0.2), 200.0, 4.0);
    let bind = scripted("", "bind pitch to x * 10 over 400 ms");
    let smooth = scripted("s = { smooth = 0.4, default = 20 }", "bind pitch to s * 10");
    for (project, name) in [(bind, "x"), (smooth, "s")] {
        let timeline = format!(
            "0 set {name} 20\n0 play a\n0.2 set {name} 60\n0.3 set {name} 60\n0.7 set {name} 0\n0.9 set {name} 70\n"
        );
        let heard = project.render(&timeline, 1.4);
        for (at, expected) in [(0.02, 200.0), (0.4, 400.0), (0.65, 600.0), (0.8, 450.0), (1.1, 500.0), (1.35, 700.0)] {
            assert_near(cents_at(&heard, at), expected, 4.0);
        }
        assert_sounds_alike(
            &project.render(&(timeline + "1.0003 save a\n1.0003 restore a"), 1.4).left,
            &heard.left,
            name,
        );
    }
}

#[test]
fn a_glide_keeps_up_with_a_game_that_writes_on_every_quantum() {
    let writes: String = (1..400).map(|count| format!("{}f set s {}\n", 32 * count, 100 + count % 2)).collect();
    for project in
        [scripted("s = { smooth = 0.02 }", "bind pitch to s"), scripted("s = {}", "bind pitch to s over 20 ms")]
    {
        assert_near(cents_at(&project.render(&format!("0 play a\n{writes}"), 0.25), 0.2), 100.5, 1.0);
    }
}

#[test]
fn a_sound_starts_at_the_first_value_of_a_smoothed_local() {
    let project = scripted("s = { smooth = 0.4, local = true }", "bind pitch to s * 10");
    let heard = project.render("0 play a as g\n0.05 stop g\n0.1 play a as h\n0.1 set h.s 50\n0.2 set h.s 10", 0.5);
    assert_near(cents_at(&heard, 0.13), 500.0, 1.0);
    assert_near(cents_at(&heard, 0.4), 300.0, 4.0);
}

#[test]
fn a_register_follows_a_controller_on_a_track_with_no_notes_and_through_a_jump() {
    let toml =
        "[registers]\nwheel = { controller = 20 }\n[sequences.main]\nmidi = 'a.mid'\ncommands = 'at 1:4; goto back'";
    let midi = Midi::new().control(0.0, 20, 5).control(0.25, 20, 9).marker(1.0, "back").control(1.5, 20, 70).end(4.0);
    let heard = Project::new(toml).midi("a.mid", &midi).render("0 start main", 1.8);
    assert_eq!(heard.numbers("register", "value"), [(0, 5), (6000, 9), (36_000, 70), (72_000, 9), (84_000, 70)]);
}

#[test]
fn procedures_take_values_names_and_times_and_are_shared() {
    let shared = "define fire(shot, gap, n)\nloop n\nplay shot; wait gap\nloop end\nrun tell(n + 1)\nenddefine
        define tell(n)\nset y n * 2\nenddefine";
    let toml = "[registers]\ny = {}\n[sounds.tick]\nsamples = 'tick.wav'
        [sounds.rifle]\nscript = 'shared.dsg'\ncommands = 'run fire(tick, 1/10 s, 2)'
        [sounds.pistol]\ncommands = 'if y > 0 then run fire(tick, 10 ms, 1)'
        [sequences.main]\nmidi = 'a.mid'";
    let midi = Midi::new().marker(0.0, "#Run").marker(1.0, "#run tell(20)").end(4.0);
    let project = sounds(toml).file("shared.dsg", shared).midi("a.mid", &midi);
    let heard = project.render("0 start main\n0 play rifle\n0.3 play pistol", 0.6);
    assert_eq!(heard.numbers("register", "value"), [(9600, 6), (14_880, 4), (24_000, 40)]);
}

#[test]
fn a_script_writes_its_own_lists() {
    let commands = "var l = [3, 1 + 1, 7]; var m[2]\nset l[x] = 40; set m[0] l[x + 1]; set l[x + 9] 9
        set y l[0]; set y l[x]; set y m[x - 5]; set y l[2] + count(l)";
    assert_eq!(values(&scripted("", commands).render("0 set x 1\n0 play a", 0.01)), [1, 3, 40, 7, 12]);
}

#[test]
fn a_when_that_fires_again_runs_beside_its_last_run() {
    let project = scripted("", "when x == 1 do wait 100 ms; set y y + 1");
    let heard = project.render("0 play a\n0.01 set x 1\n0.02 set x 0\n0.03 set x 1", 0.2);
    assert_eq!(heard.numbers("register", "value")[3..], [(5280, 1), (6240, 2)]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (commands, expected) in [
        ("volume 1\nplay nothing", "dalsegno.toml:10"),
        ("run nothing()", "no procedure called `nothing`"),
        ("define p(a)\nrun p(a + a)\nenddefine\nrun p(1)", "cannot run itself"),
        ("define p(pitch)\nenddefine", "a word of the language"),
        ("define p(a)\nenddefine\nrun p()", "takes 1 argument, not 0"),
        ("define p()\nif x then\nenddefine\nrun p()\nendif", "never closed"),
        ("define p()\nvolume\nenddefine\nrun p()", "in `p` as dalsegno.toml:12 runs it"),
        ("define p()\nvolume 1", "no `enddefine`"),
        ("bind pitch to x over y s", "a plain length of time"),
        ("set l[0] 1", "no list of its own"),
        ("var l[2]; bind volume to l[random(0, 1)]", "cannot be random"),
        ("chord C", "a place in a sequence"),
    ] {
        let messages = scripted("", commands).messages();
        assert!(messages.contains(expected), "{commands}: {messages}");
    }
}

#[test]
fn a_mistake_in_place_shows_the_line_of_the_project_file() {
    let shown = sounds("sounds.a = { samples = '400.wav', commands = 'volume 90; play nothing' }").messages();
    assert!(
        shown.contains("dalsegno.toml:1:63") && shown.contains("commands = 'volume 90; play nothing' }"),
        "{shown}"
    );
    let shown = sounds(r#"players.a.commands = "play nothing; emit \"a b\"""#).messages();
    assert!(shown.contains("1 | players.a.commands"), "{shown}");
    let shown = sounds("[players.a]\ncommands = \"emit a\\nemit b\\nplay a.wav\"\n[buses.b]").messages();
    assert!(shown.contains("dalsegno.toml:2:") && shown.contains("no sound called `a.wav`"), "{shown}");
}

#[test]
fn a_bind_glides_to_its_first_value_once_its_sound_has_been_heard() {
    let heard = scripted("", "when x do bind pitch to 400 over 400 ms").render("0 play a\n0.1 set x 1", 0.4);
    assert_near(cents_at(&heard, 0.3), 200.0, 4.0);
}

#[test]
fn a_glide_waits_through_a_pause() {
    let timeline = "0 play a\n0.1 set x 40\n0.2 pause a\n0.7 resume a";
    let heard = scripted("", "bind pitch to x * 10 over 400 ms").render(timeline, 0.9);
    assert_near(cents_at(&heard, 0.8), 200.0, 4.0);
}

#[test]
fn a_procedure_has_its_own_variables_and_labels() {
    let commands = "define add(total, n)\nvar i = 0\nlabel again\nset total total + 1; set i i + 1
        if i < n then goto again\nenddefine\nvar i = 100; var sum\nrun add(sum, 2); run add(sum, x-1); set y i + sum";
    assert_eq!(values(&scripted("", commands).render("0 set x 4\n0 play a", 0.01)), [4, 105]);
}

#[test]
fn procedures_that_multiply_are_refused() {
    let define = |at: usize| format!("define p{at}()\n{}enddefine\n", format!("run p{}()\n", at + 1).repeat(8));
    let commands = (0..12).map(define).collect::<String>() + "define p12()\nenddefine\nrun p0()";
    assert!(scripted("", &commands).messages().contains("pass the limit"));
}

#[test]
fn a_random_index_is_drawn_once() {
    let commands = "var l = [1, 2, 4]\nloop 40\nset y l[random(0, 2)]\nloop end";
    let seen: std::collections::BTreeSet<_> =
        values(&scripted("", commands).render("0 play a", 0.01)).into_iter().collect();
    assert_eq!(Vec::from_iter(seen), [1, 2, 4]);
}
