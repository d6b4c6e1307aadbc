//! Random timelines that use every call.

use crate::dice::Dice;

/// A bank to play, and what a timeline may name in it.
pub struct Stage {
    /// Its file, then those that a timeline may load: changed editions of it, and banks of other names.
    pub files: Vec<String>,
    /// The C header that was built with it.
    pub header: String,
    /// How long a timeline on it lasts.
    pub seconds: i32,
}

impl Stage {
    /// A template for any name of one kind, or `None` if there is none.
    fn names(&self, kind: &str) -> Option<String> {
        let name = |line: &str| {
            let (constant, text) = line.strip_prefix("#define ")?.split_once(" \"")?;
            (constant.split('_').nth(1) == Some(kind)).then(|| format!("\"{text}"))
        };
        let names: Vec<_> = self.header.lines().filter_map(name).collect();
        (!names.is_empty()).then(|| format!("<{}>", names.join("|")))
    }

    fn rule(&self, name: &str, other: &str) -> String {
        match name {
            "file" => return format!("<{}|{other}|{other}>", self.files[0]),
            "first file" => &self.files[0],
            "handle" => "h<1~4>",
            "emitter" => "e<1~3>",
            "opened" => "<main|main|$PLAYER;|$PLAYER;|$SEQUENCE;>",
            "in" => "<||| in $opened;>",
            "subject" => "<$handle;|$handle;|$opened;|$opened;|$SEQUENCE;|$SOUND;|$emitter;|$BUS;>",
            "grid" => "<now|now|beat|beat|bar|2 beats|2 bars|marker|marker $MARKER;|end>",
            "time" => "<0|0.<1~9>|<1~400> ms|1/3 beat|<1~3> beats|1 bar>",
            "over" => "<| over $time;>",
            "place" => "<-12~12> <-2~2> <-12~12>.5",
            "value" => "<0|1|2|127|<0~12>|<0~127>|<0~127>>",
            "music" => {
                "<start $opened;<| on $grid;>|start $opened;|call $SEQUENCE;$in;|goto $MARKER;$in;|$switch;|$switch;|\
                 <silence|unsilence> $SEQUENCE; part <1|2>>"
            }
            "switch" => {
                "switch $SEQUENCE;<| on $grid;| on $grid;><||| via $SEQUENCE;><| fade $time;>\
                 <|||| at same| at beginning| at $MARKER;>$in;"
            }
            "sounds" => "play $SOUND;<| as $handle;><| on $emitter;>",
            "space" => {
                "<move $emitter; $place;<| velocity $place;>|move $emitter; $place;|remove $emitter;|\
                 listener $place;<| velocity $place;><| forward <1 0 0|0 0 1|1 1 -1><| up <0 1 0|0 -1 0|1 2 0>>>>"
            }
            "registers" => "<set $REGISTER; $value;|set $REGISTER; $value;|$local;>",
            "local" if self.header.contains("\"rpm\"") => "set <$handle;|$emitter;|main>.rpm $value;",
            "local" => "set $REGISTER; $value;",
            "life" => "<stop $subject;<| fade $time;>|pause $subject;|resume $subject;>",
            "mix" => {
                "<bus $BUS; <gain <-12~3>|lowpass <200~9000>|<reverb|chorus> 0.<0~9>>$over;|\
                 <snapshot|snapshot|release> $SNAPSHOT;$over;>"
            }
            "saves" => "<save s<1|2>|restore s<1|2>|save s1\n@ restore s1>",
            "banks" => "<load $file;|load $file;|load $file;|load $first file;|<load $file;|unload $BANK;\n@@ load $first file;>>",
            "pause" => "pause #\n@@ resume #",
            kind => return self.names(kind).unwrap_or_else(|| "missing".to_owned()),
        }
        .to_owned()
    }

    /// The timeline of a seed.
    pub fn timeline(&self, seed: u64) -> String {
        let dice = &mut Dice::new(("timeline", seed));
        let rate = *dice.pick(&[8000, 8000, 11_025, 16_000, 22_050, 44_100, 48_000]);
        let other = dice.pick(&self.files[1..]);
        let fill = |dice: &mut Dice, template: &str| dice.fill(template, &|name| self.rule(name, other));
        // As a recording, it may name what is not loaded.
        let mut text = format!("engine version 1\nengine rate {rate}\nengine seed {seed}\n");
        text += &fill(dice, "<|engine quality <sinc|cubic|linear|spu>\n><|engine effects off\n>");
        if dice.percent(50) {
            text += &fill(dice, "<|engine voices <2~12>\n><|engine sounds <2~10>\n><|engine players <1~4>\n>");
            text += &fill(dice, "<||engine emitters <1~2>\n><||engine banks 2\n>");
        }
        text += &fill(dice, "0f start <main|main|main|main|$opened;>\n0f save s1\n1f save s2\n");
        for handle in 1..=4 {
            text += &fill(dice, &format!("<0|0|1>f play $SOUND; as h{handle}<| on $emitter;>\n"));
        }
        // Each timeline dwells on some kinds of call, so that each kind is also met often and undisturbed.
        let mut kinds = vec!["music", "registers"];
        for kind in ["music", "registers", "sounds", "sounds", "space", "life", "pause", "mix", "saves", "banks"] {
            kinds.extend(std::iter::repeat_n(kind, *dice.pick(&[0, 1, 1, 3])));
        }
        let (mut frame, mut unloaded_until, end) = (2, 0, self.seconds * rate);
        let longest_gap = end / *dice.pick(&[4, 10, 25]);
        while frame < end {
            let kind = *dice.pick(&kinds);
            let call = fill(dice, &format!("${kind};")).replace('#', &fill(dice, "$subject;"));
            let later = frame + dice.between(0, rate / 2);
            if call.starts_with("unload") {
                // Unloading a bank that is not there would be refused.
                if frame <= unloaded_until {
                    continue;
                }
                unloaded_until = later;
            }
            text += &format!("@ {call}\n").replace("@@", &format!("{later}f")).replace('@', &format!("{frame}f"));
            frame = match dice.between(0, 5) {
                0 => frame,
                1 => frame + dice.between(1, 300),
                // Often a line of the music's grid.
                2 => (frame / (rate / 4) + 1) * (rate / 4),
                _ => frame + dice.between(1, longest_gap),
            };
        }
        text + &format!("{end}f end\n")
    }
}
