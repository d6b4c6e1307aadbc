//! Random projects that use every table of the project file.

use std::path::Path;

use dalsegno_tests::Midi;

use crate::Outcome;
use crate::dice::Dice;
use crate::script::{Owner, rule, script};

/// Each line is drawn by itself, so that an edition differs from the first in only some of them.
const TABLES: &str = r#"
bank.voices = <5|12|24|64|256>
bank.music_voices = <0|2|4>
bank.room = "<room|hall|cave>"
bank.profile = "<modern|modern|modern|modern|modern|modern|ps1>"
registers.x = { default = <0~127> }
registers.y = { hysteresis = <0|0|10> }
registers.z = {}
registers.slow = { hold = 0.<1~4>, hysteresis = <0|5> }
registers.place = { values = { field = 0, cave = 1 } }
registers.told = { out = true }
registers.rpm = { local = true, default = <0~127> }
curves.tension = [[0, <0~40>], [<10~60>, 90], [127, <0~127>]]
curves.fall = [[0, 127], [<5~60>, 0]]
lists = { areas = ["a", "b", "c", "stems"], shots = ["hit", "tick", "shot"], numbers = [3, 60, 9, 127], labels = ["l0", "l2"], maps = ["struck", "slid"] }
pitchmaps.kept = { scale = "<major|blues>", root = "<C|F#>" }
pitchmaps.struck = { scale = "<minor|whole tone>", held = "restrike" }
pitchmaps.slid = { steps = [0, <1~5>, 7], held = "glide", glide = 0.<0~4> }
pitchmaps.table = { table = [$keys;], held = "<keep|restrike|glide>" }
buses.cave = { parent = "sfx", lowpass = <900|20000>, reverb = 0.<0~5>, polyphony = <0|2|4>, limit = "<steal|block>" }
buses.music = { gain = -<0~9>, chorus = 0.<0|3><|, duck = [{ by = "voice", attack = 0.0<0~9> }, { by = "cave", gain = -4, release = 0.<0~4> }]> }
buses.ambience = { polyphony = <0|0|5><|, duck = { by = "<music|sfx>" }> }
snapshots.under = { fade = 0.<0~6>, sfx = { gain = -6, lowpass = 800 }, music = { reverb = 0.5 }<|, room = "plate"> }
snapshots.far = { music = { gain = -<1~9>, lowpass = 2000 }, cave = { chorus = 0.4 }<|, room = "cave"> }
samples."s1.wav" = { codec = "<pcm|adpcm>" }
samples."tone.wav" = { codec = "<pcm|adpcm>", loop = [280, 1400] }
samples."long.wav" = { codec = "$long codec;" }
instruments.lead = { program = 0, envelope = $envelope;, zones = [{ sample = "tone.wav", root = 60 }<|, { sample = "s0.wav", velocities = [80, 127] }>] }
instruments.pad = { program = 1, envelope = $envelope;<|, lowpass = 1500>, zones = [{ sample = "<tone|s*>.wav", pan = 0.4 }] }
instruments.keys = { program = 2, file = "keys.sfz" }
instruments.kit = { drums = true, zones = [{ keys = [0, 59], sample = "s*.wav", group = 1 }, { keys = [60, 127], sample = "s2.wav", group = <0|1> }] }
sounds.hit = { samples = "s*.wav", pick = "<random|norepeat|inorder>"<|, weights = [3, 1, 2]>$sound keys; }
sounds.tick = { samples = ["s0.wav", "s1.wav"]<|, bus = "cave">$sound keys; }
sounds.line = { samples = ["s2.wav", "long.wav"], bus = "voice"$sound keys; }
sounds.shot = { samples = "s1.wav", script = "shot.dsg"$sound keys; }
sounds.hum = { samples = "<tone|long>.wav", loop = true<|, script = "hum.dsg"><|, bus = "cave">$sound keys; }
sounds.rain = { samples = "s*.wav", chain = true<|, bus = "ambience">$sound keys; }
sounds.bed = { bus = "ambience", <blend = { register = "$register;", sounds = { hum = 0, rain = 127 } }|layers = [{ sound = "hum", register = "rpm" }, { sound = "<rain|hit>", register = "x", curve = "tension" }]>$sound keys; }
sounds.wood = { <|samples = "tone.wav", loop = true, >scatter = [{ sound = "$shot;", density = <1~12><|, distance = [2, 30]> }, { sound = "tick", density = 9, register = "$register;"<|, curve = "tension"> }]$sound keys; }
sounds.cue = { script = "cue.dsg"$sound keys; }
sequences.a = { midi = "a.mid", script = "a.dsg", loop = true$sequence keys; }
sequences.b = { midi = "b.mid", script = "b.dsg", loop = <true|true|false><|, stems = { wash = "long.wav" }>$sequence keys; }
sequences.c = { midi = "c.mid"<|, script = "c.dsg">, loop = <true|false>$sequence keys; }
sequences.stems = { midi = "stems.mid", script = "stems.dsg", loop = <true|true|false>, stems = { lead = "long.wav", pad = "s2.wav" }$sequence keys; }
sequences.fill = { midi = "fill.mid"<||, script = "fill.dsg"> }
sequences.sting = { midi = "sting.mid"<|, script = "sting.dsg"><|, bus = "voice"> }
players.main = { sequence = "<a|a|b|stems>"<|, script = "main.dsg"|, script = "main.dsg"> }
players.second = { sequence = "$sequence;", script = "second.dsg" }
players.logic = { script = "logic.dsg" }
transitions = [<|{ on = "<beat|now|2 beats>" }, >{ from = "a", to = "<b|*>"$transition keys; }, { from = "<b|c|stems>"$transition keys; }, { to = "c", into = "<b|stems>" }]
"#;

/// What only timelines name, so that an edition can do without it.
const SPARES: &str = r#"sounds.spare = { samples = "tone.wav", loop = true }
sequences.extra = { midi = "c.mid", loop = true }
buses.aside = { gain = -3 }
snapshots.aside = { master = { gain = -3 } }
"#;

const SFZ: &str = "<region> sample=tone.wav lorand=0 hirand=0.5 loop_mode=loop_sustain loop_start=280 loop_end=1399
ampeg_release=0.2 pitchlfo_freq=5 pitchlfo_depth=30
<region> sample=s0.wav lorand=0.5 hirand=1 cutoff=900 fil_type=lpf_2p fileg_depth=1200 fileg_decay=0.2 group=1 off_by=1
<region> sample=s1.wav trigger=release rt_decay=3
<region> sample=s2.wav seq_length=2 seq_position=2 delay=0.02";

const SEQUENCES: [(&str, i32); 6] = [("a", 3), ("b", 2), ("c", 2), ("stems", 2), ("fill", 1), ("sting", 1)];

/// Writes the project of a seed. Edition 0 is the first; each other is that with about a quarter rewritten.
/// Edition 1 is to replace it, and edition 2 to be loaded beside it.
pub fn write(folder: &Path, name: &str, seed: u64, edition: u64) -> Outcome<()> {
    std::fs::create_dir_all(folder)?;
    let dice = |piece: &str| {
        // Banks that are loaded together must agree on what they share.
        let is_shared = edition == 2 && ["registers.", "buses."].iter().any(|table| piece.starts_with(table));
        let rewritten =
            Dice::new((seed, edition, piece)).percent(25) && !is_shared && !piece.starts_with("bank.profile");
        Dice::new((seed, piece, if rewritten { edition } else { 0 }))
    };
    let tables: String = TABLES.lines().map(|line| dice(line).fill(line, &table_rule) + "\n").collect();
    let tables = if tables.contains("\"ps1\"") { within_ps1(&tables) } else { tables };
    let spares = if edition == 1 { "" } else { SPARES };
    std::fs::write(folder.join("dalsegno.toml"), format!("bank.name = \"{name}\"{tables}{spares}"))?;
    std::fs::write(folder.join("keys.sfz"), SFZ)?;
    for (name, frames) in [("s0", 700), ("s1", 2000), ("s2", 4500), ("tone", 1700), ("long", 20_000)] {
        write_wav(&folder.join(format!("{name}.wav")), &mut dice(name), frames)?;
    }
    let mut scripts = Vec::new();
    for (name, bars) in SEQUENCES {
        let file = format!("{name}.mid");
        std::fs::write(folder.join(&file), midi(&mut dice(&file), bars).bytes())?;
        scripts.push((name, Owner::Sequence, bars));
    }
    scripts.extend(["main", "second", "logic"].map(|name| (name, Owner::Player, 0)));
    scripts.extend(["shot", "hum", "cue"].map(|name| (name, Owner::Sound, 0)));
    for (name, owner, bars) in scripts {
        let file = format!("{name}.dsg");
        std::fs::write(folder.join(&file), script(&mut dice(&file), owner, bars))?;
    }
    Ok(())
}

fn within_ps1(tables: &str) -> String {
    let tables = tables.replace("voices = 256", "voices = 24").replace("voices = 64", "voices = 24");
    tables.replace("\"pcm\"", "\"adpcm\"")
}

fn table_rule(name: &str) -> String {
    match name {
        "keys" => "<40~80>, ".repeat(128),
        "long codec" => "<stream|stream|pcm|adpcm>".to_owned(),
        "envelope" => "{ attack = 0.0<0~5>, decay = 0.<0~3>, sustain = 0.<3~9>, release = 0.<0~5> }".to_owned(),
        "sound keys" => "<|, polyphony = <1~4><|, limit = \"block\">><|||, cooldown = 0.<1~3>><|, priority = <0~255>>\
             , gain = <-9|[-14, -6]><|, pitch = [-3, 3]><|, pan = [-1, 1]><||, doppler = <0|3>>\
             <|, distance = { <near = 2, far = 40|rolloff = \"linear\", far = 25|curve = \"fall\"> }>"
            .to_owned(),
        "sequence keys" => ", gain = -<3~12><|, priority = <0~255>><||||, bus = \"cave\"><|||, pickup = 1>".to_owned(),
        "transition keys" => {
            "<|, on = \"$grid;\"><||, via = \"fill\"><|, fade = \"$fixed time;\"><||, at = \"<same|$label;>\">"
                .to_owned()
        }
        _ => rule(name),
    }
}

/// A saw wave under some noise.
fn write_wav(path: &Path, dice: &mut Dice, frames: i32) -> Outcome<()> {
    let (channels, sample_rate) = (*dice.pick(&[1, 1, 2]), *dice.pick(&[8000, 11_025]));
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let (mut file, period) = (hound::WavWriter::create(path, spec)?, dice.between(20, 60));
    for at in 0..frames * i32::from(channels) {
        file.write_sample((at % period * 6000 / period - 3000 + dice.between(-500, 500)) as i16)?;
    }
    Ok(file.finalize()?)
}

/// Quick music, so that a few seconds cover some bars: overlapping notes under pedals and changing controllers.
fn midi(dice: &mut Dice, bars: i32) -> Midi {
    let beats = *dice.pick(&[4, 4, 3]);
    let quarters = bars * beats;
    let place = |dice: &mut Dice| f64::from(dice.between(0, quarters * 4 - 1)) / 4.0;
    let mut midi = Midi::new().meter(0.0, beats as u8, 4).end(quarters.into());
    midi = midi.tempo(0.0, *dice.pick(&[240.0, 300.0, 333.0, 480.0]));
    if dice.percent(40) {
        midi = midi.tempo(place(dice) + 0.125, dice.between(150, 500).into());
    }
    for label in 0..3 {
        midi = midi.marker((label * quarters / 3).into(), &format!("l{label}"));
    }
    if dice.percent(50) {
        midi = midi.marker(place(dice), "passing");
    }
    for (name, channel) in [("lead", 1), ("pad", 2), ("echo", 2), ("drums", 10)] {
        midi = midi.track(name, channel).program(0.0, if channel == 10 { 0 } else { dice.between(0, 2) as u8 });
        for _ in 0..dice.between(1, quarters) {
            let length = f64::from(dice.between(1, 12)) / 4.0;
            let start = place(dice);
            let length = length.min(f64::from(quarters) - start);
            midi = midi.velocity(dice.between(30, 127) as u8).note(start, length, dice.between(55, 66) as u8);
            midi = match dice.between(0, 5) {
                0 => midi.bend(place(dice), dice.between(-8000, 8000) as i16),
                1 | 2 => midi.control(place(dice), *dice.pick(&[64, 64, 66]), *dice.pick(&[0, 127])),
                3 => midi.control(place(dice), *dice.pick(&[1, 7, 10, 11, 91, 93]), dice.between(20, 127) as u8),
                _ => midi,
            };
        }
    }
    midi
}
