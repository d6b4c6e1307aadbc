//! Random scores that use every statement.

use fastrand::Rng;

const TABLES: &str = "
registers = { x = {}, y = { default = 1 }, z = { values = { a = 0, b = 1, c = 2 } }, w = { local = true }, o = { out = true } }
lists = { levels = [0, 1, 3], areas = ['main', 'other'], hits = ['blip', 'brain'], spots = ['one', 'three'] }
curves.rise = [[0, 0], [4, 2]]
pitchmaps.triad = { root = 'C', steps = [0, 4, 7] }
buses.radio = { parent = 'sfx', effects = [{ type = 'lowpass', hz = 100 }] }
snapshots.wet = { music = { reverb = 0.5 } }
sounds.blip = { samples = 'blip.wav' }
sounds.wind = { samples = 'tone.wav', loop = true }
sounds.gun = { samples = 'tone.wav', loop = true, polyphony = 2, tail = 'blip' }
sounds.brain = { script = 'brain.dsg' }
sequences.fill = { midi = 'chord.mid', script = 'fill.dsg' }
";

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// With the markers `one` to `four`.
    Long,
    Short,
    Player,
    Sound,
}

/// What the project says that its game does, and what it expects.
#[derive(Default)]
pub struct Stated {
    pub calls: bool,
    pub expects: bool,
}

struct Writer {
    random: Rng,
    owner: Owner,
    labels: u32,
}

/// The text that `score` takes.
pub fn random_score(seed: u64) -> (String, Stated) {
    let mut writer = Writer { random: Rng::with_seed(seed), owner: Owner::Long, labels: 0 };
    let stated = Stated { calls: writer.one_in(8), expects: writer.one_in(4) };
    let mut toml = TABLES.to_owned();
    if writer.one_in(3) {
        let how = ["on = 'beat'", "via = 'fill'", "fade = '2 beats'", "on = 'end'", "at = 'same'", "on = '2 bars'"];
        toml += &format!("transitions = [{{ to = 'other', {} }}]\n", writer.pick(&how));
    }
    toml += if stated.calls {
        "check.switch = ['main', 'other']\ncheck.call = 'fill'\ncheck.goto = 'two'\ncheck.pause = 'main'\n"
    } else {
        ""
    };
    if stated.expects {
        toml += "check.expect = [{ name = 'late', when = 'x == 1', playing = 'other', within = 4.5 }, ";
        toml += "{ name = 'both', never = 'playing(other) and playing(layer) or o == 2' }]\n";
    }
    let mut scripts = String::new();
    if writer.one_in(2) {
        toml += "players.main = { sequence = 'main', script = 'logic.dsg' }\n";
        scripts += &writer.script("logic", Owner::Player, 3);
    }
    let other = if writer.one_in(5) { "other" } else { "loop other" };
    let layer = if writer.one_in(2) { "layer" } else { "loop layer" };
    let parts = [("loop main", Owner::Long, 3), (other, Owner::Long, 2), (layer, Owner::Long, 1)];
    for (heading, owner, most) in parts.into_iter().chain([("fill", Owner::Short, 1), ("brain", Owner::Sound, 2)]) {
        scripts += &writer.script(heading, owner, most);
    }
    (toml + &scripts + "define bump(by)\nset o by\nenddefine\n", stated)
}

impl Writer {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<'w>(&mut self, words: &[&'w str]) -> &'w str {
        words[self.random.usize(..words.len())]
    }

    fn script(&mut self, heading: &str, owner: Owner, most: u32) -> String {
        (self.owner, self.labels) = (owner, 0);
        let (mut text, mut bar) = (format!("--- {heading}\nvar v\nvar n\nvar cells[3]\n"), 1);
        for _ in 0..self.random.u32(0..=most) {
            text += &match (self.random.u32(..10), owner) {
                (0..6, _) => self.handler(),
                (6, Owner::Long) if bar < 3 => {
                    let (start, passes) = (std::mem::replace(&mut bar, 4), self.pick(&["", "2", "x % 3"]));
                    format!(
                        "at {start}:1\nloop {passes}\nat 3:1\nif {} then break\nat 4:1\nloop end\n",
                        self.condition()
                    )
                }
                (6..9, Owner::Long) => {
                    bar = self.random.u32(bar..=4);
                    format!(
                        "at {bar}:{}\n{}",
                        self.pick(&["1", "1", "3", "4:240", "2\nchord Am"]),
                        self.statement(false)
                    )
                }
                (6 | 7, Owner::Player | Owner::Sound) => {
                    format!("loop\n{}wait {}\nloop end\n", self.statement(true), self.time())
                }
                _ => self.statement(matches!(owner, Owner::Player | Owner::Sound)),
            };
        }
        text
    }

    fn handler(&mut self) -> String {
        let grid = self.pick(&["beat", "bar", "bar", "2 bars", "3 beats", "marker", "marker three", "end"]);
        let (heading, end) = match self.random.u32(..12) {
            0..5 => (format!("when {}", self.condition()), "endwhen"),
            5..8 => (format!("when {} on {grid}", self.condition()), "endwhen"),
            8..11 => (format!("every {grid}"), "endevery"),
            _ => ("on stop".into(), "endon"),
        };
        let body: String = (0..self.random.u32(1..=2)).map(|_| self.statement(true)).collect();
        format!("{heading} do\n{body}{end}\n")
    }

    /// `is_free` where a thread can wait, and a label is only a place in the code.
    fn statement(&mut self, is_free: bool) -> String {
        match self.random.u32(..40) {
            0..8 => format!("if {} then {}\n", self.condition(), self.action(is_free)),
            8 | 9 => {
                let [first, second] = [(); 2].map(|()| self.condition());
                let [a, b, c] = [(); 3].map(|()| self.action(is_free));
                format!("if {first} then\n{a}\nelse if {second} then\n{b}\nelse\n{c}\nendif\n")
            }
            10 => format!("loop {}\n{}\nloop end\n", self.pick(&["2", "z", "3"]), self.action(is_free)),
            11 | 12 if is_free => {
                self.labels += 1;
                let (label, wait) =
                    (self.labels, if self.one_in(2) { format!("wait {}\n", self.time()) } else { String::new() });
                format!("label l{label}\n{wait}if {} and {} then goto l{label}\n", self.condition(), self.condition())
            }
            _ => self.action(is_free) + "\n",
        }
    }

    fn action(&mut self, may_wait: bool) -> String {
        let (is_sound, value, time) = (self.owner == Owner::Sound, self.value(), self.time());
        let (parts, to) = (
            if is_sound { "" } else { self.pick(&["1", "all"]) },
            self.pick(&["main", "other", "other", "areas[x % 2]"]),
        );
        let target =
            match self.pick(&["v", "v", "o", "y", "bus music", "bus radio lowpass.hz", "volume", "transpose", "tempo"])
            {
                param @ ("volume" | "transpose") => format!("{param} {parts}"),
                "tempo" if is_sound => "pitch".into(),
                target => target.into(),
            };
        let scaled = if target == "tempo" { format!("100 + 50 * ({value} > 0)") } else { value.clone() };
        match self.random.u32(..44) {
            0..3 => format!("set v {value}"),
            3..6 => self.pick(&["set n n + 1", "set n (n + 1) % 3", "set n 0", "set v 1 - v", "set n n - 1"]).into(),
            6 => format!("set {} {value}", self.pick(&["o", "o", "x", "w"])),
            7 => format!("get v {}", if ["v", "o", "y"].contains(&&*target) { "bus music reverb" } else { &target }),
            8 => format!("bind {target} to {scaled} {}", self.pick(&["", "", "over 1 beat"])),
            9 => format!("sweep {target} to {scaled} over {time}"),
            10 => {
                format!("{} {parts} {value}", self.pick(&["volume", "pan", "pitch", "lowpass", "transpose", "degrees"]))
            }
            11 if !is_sound => {
                self.pick(&["mute 1", "unmute 1", "program 1 0", "pitchmap 1 triad", "tempo 150"]).into()
            }
            11 => "move 1 0 2 over 1 s".into(),
            12 => format!("bus {} {value}", self.pick(&["music", "music reverb", "radio lowpass.hz"])),
            13 => self.pick(&["snapshot wet", "release wet", "snapshot wet over 1 beat"]).into(),
            14..20 if !is_sound || self.one_in(4) => {
                let how = [
                    "",
                    "",
                    "",
                    "on now",
                    "on beat",
                    "on end",
                    "via fill",
                    "fade 1 beat",
                    "at three",
                    "at same",
                    "at last",
                    "on marker",
                    "fade out 1 s fade in 0 s",
                ];
                format!("switch {to} {}", self.pick(&how))
            }
            20 | 21 if !is_sound => format!("call {}", self.pick(&["fill", "fill", "fill", "other"])),
            22 | 23 => format!("start layer {}", self.pick(&["", "on bar", "on beat"])),
            24 | 25 => format!(
                "stop {} {}",
                self.pick(&["layer", "layer", "wind", "brain", "sfx", "main"]),
                self.pick(&["", "fade 1 s"])
            ),
            26 => format!("{} {}", self.pick(&["pause", "resume"]), self.pick(&["layer", "main", "music"])),
            27..30 if matches!(self.owner, Owner::Long | Owner::Player) => {
                format!("goto {}", self.pick(&["one", "two", "four", "spots[z % 2]"]))
            }
            30 | 31 => format!(
                "play {}",
                self.pick(if is_sound { &["blip", "wind"] } else { &["blip", "wind", "brain", "pick(hits)"] })
            ),
            32 if may_wait => {
                format!("play {} and wait", self.pick(if is_sound { &["blip"] } else { &["blip", "brain"] }))
            }
            33..37 if may_wait => format!("wait {time}"),
            37 => "end".into(),
            38 => self
                .pick(&["play blip on beat", "play gun", "stop gun", "run bump(1)", "run bump(z)", "set cells[z] 1"])
                .into(),
            _ => format!("emit e{}", self.random.u32(..4)),
        }
    }

    fn time(&mut self) -> String {
        self.pick(&[
            "1 beat",
            "1 beat",
            "1/2 beat",
            "1 bar",
            "2 bars",
            "300 ms",
            "1.3 s",
            "random(1, 2) beats",
            "z beats",
        ])
        .into()
    }

    fn value(&mut self) -> String {
        let values = [
            "0",
            "1",
            "2",
            "x > 1",
            "min(x, 3)",
            "y % 3",
            "z",
            "n",
            "v",
            "beat",
            "levels[z]",
            "levels[n]",
            "rise(x)",
            "random(0, 2)",
            "pick(levels)",
            "x",
        ];
        format!("({})", self.pick(&values))
    }

    fn condition(&mut self) -> String {
        let simple = [
            "x",
            "x == 1",
            "x > 1",
            "not x",
            "x != 1",
            "y == 0",
            "y > 2",
            "z == b",
            "w",
            "x + y == 3",
            "v",
            "v == 2",
            "v < 1",
            "n == 3",
            "n % 2 == 1",
            "n > 1",
            "o",
            "o == 2",
            "beat == 1",
            "bar > 2",
            "playing(layer)",
            "not playing(other)",
            "playing(blip)",
            "random(0, 1)",
            "abs(v - x) > 1",
            "v == 64",
            "cells[1]",
            "count(levels) == max(n, 1)",
        ];
        let first = self.pick(&simple);
        match self.random.u32(..8) {
            0 | 1 => format!("({first} and {})", self.pick(&simple)),
            2 => format!("({first} or {})", self.pick(&simple)),
            _ => format!("({first})"),
        }
    }
}
