//! Random scripts that use every statement, with the names of a [random project](crate::project).

use crate::dice::Dice;

/// Whose script it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Sequence,
    Player,
    Sound,
}

/// The templates that scripts and project files share.
pub fn rule(name: &str) -> String {
    match name {
        "register" => "<x|y|z|slow|place|rpm>",
        "written" => "<x|y|z|told|told|rpm|v|w>",
        "sequence" => "<a|b|c|stems|fill|sting>",
        "some sequence" => "<$sequence;|$sequence;|$sequence;|areas[$value;]|pick(areas)>",
        "player" => "<main|second|logic|fill|b|stems>",
        "shot" => "<hit|tick|line|shot>",
        "sound" => "<$shot;|$shot;|$shot;|hum|rain|bed|wood|cue>",
        "some sound" => "<$sound;|$sound;|$sound;|pick(shots)|shots[$value;]>",
        "subject" => "<$player;|$sequence;|$sound;|$sound;|<sfx|cave|ambience|music>>",
        "bus" => "<music|sfx|cave|ambience|voice|master>",
        "label" => "l<0~2>",
        "parts" => "<all|all|1|2|1..2|10|lead|1,pad>",
        "line" => "<beat|beat|bar|2 beats|3 beats|2 bars|marker|marker $label;|end>",
        "grid" => "<now|$line;|$line;>",
        "fixed time" => "<<1~3> beats|1/<2~4> beat|1 bar|<1~600> ms|0.<1~9> s>",
        "time" => "<$fixed time;|$fixed time;|$fixed time;|(1 + x % 3)/2 beats|random(0.05, 0.4) s>",
        "span" => "<$time;|$time;|$time;|0 ms>",
        "steady" => {
            "<$register;|$register;|$register;|v|w|<0~127>|beat|bar|told|tension($register;)|playing($player;)|\
             playing($sound;)|count(shots)|count(hit)|numbers[$register;]|($steady; <+|-|*|/|%> <1~9>)|\
             <min|max>($steady;, $steady;)|abs($steady; - 64)>"
        }
        "value" => "<$steady;|$steady;|$steady;|random(0, <1~127>)|pick(numbers)>",
        "condition" => {
            "<$register; <›|‹|›=|‹=> <1~100>|$register; % 2 == <0|1>|$steady; <›|!=|‹> $steady;|place == cave|\
             x › 40 <and|or> <not |>y › 40|beat == <1~3>|playing($sound;) › 0>"
        }
        "chance" => "<$condition;|$condition;|random(0, 2) == 0>",
        "switch" => "switch $some sequence;<| on $grid;| on $grid;><||| via <fill|sting>><|| fade $span;><||| at same| at $label;>",
        "steer" => {
            "<$switch;|$switch;|call <fill|sting|sting|$some sequence;>|goto <$label;|labels[$value;]>|\
             start $player;<| on $grid;>>"
        }
        "act" => {
            "<play $some sound;|play $some sound;|play $shot;|emit e<0~3>|set $written; $value;|set $written; = $value;|\
             <snapshot|release> <under|far><| over $span;>|<stop $subject;<| fade $span;>|pause $subject;|resume $subject;>|\
             $change;|$change;|$change;|$change;>"
        }
        _ => unreachable!("there is no template {name}"),
    }
    .to_owned()
}

/// Targets, each with a value in its range where `#` is any value.
fn targets(owner: Owner) -> Vec<(String, &'static str)> {
    let parts = if owner == Owner::Sound { "" } else { " $parts;" };
    let own = [
        ("volume", "127 - # % 90"),
        ("pan", "#"),
        ("pitch", "# * 7 - 300"),
        ("lowpass", "300 + # * 60"),
        ("transpose", "# % 13 - 6"),
        ("degrees", "# % 7 - 3"),
    ];
    let shared = [
        ("bus $bus;", "127 - # % 60"),
        ("bus $bus; lowpass", "500 + # * 90"),
        ("bus $bus; <reverb|chorus>", "#"),
        ("$written;", "#"),
    ];
    let own = own.map(|(name, value)| (format!("{name}{parts}"), value));
    let tempo = (owner != Owner::Sound).then_some(("tempo", "60 + # % 128"));
    own.into_iter().chain(shared.into_iter().chain(tempo).map(|(name, value)| (name.to_owned(), value))).collect()
}

/// A statement that sets, sweeps, binds or reads a target.
fn change(owner: Owner) -> String {
    let mut forms = Vec::new();
    for (target, value) in targets(owner) {
        let (any, steady) = (value.replace('#', "$value;"), value.replace('#', "$steady;"));
        let set = if target == "$written;" { "set " } else { "" };
        forms.push(format!(
            "<{set}{target} ({any})|sweep {target} to {any} over $span;|sweep {target} to {any} over $time;|\
             bind {target} to {steady}|<get <v|w> {target}|bind {target} to {steady}>>"
        ));
    }
    if owner != Owner::Sound {
        let map = "pitchmap $parts; <kept|struck|slid|table|off|maps[$value;]>";
        let others = [map, map, "<mute|unmute|unmute> $parts;", "bind mute $parts; to $condition;"];
        forms.extend(others.into_iter().chain(["program $parts; <0|1|2|off>"]).map(str::to_owned));
    }
    format!("<{}>", forms.join("|"))
}

/// A whole script. A sequence's has statements placed in its first `bars` bars.
pub fn script(dice: &mut Dice, owner: Owner, bars: i32) -> String {
    let own_rule = |name: &str| {
        match name {
        "change" => change(owner),
        "statement" if owner == Owner::Sound => "<$act;|$act;|$act;|$act;|$act;|<$act;|start $player;>>".to_owned(),
        "statement" => "<$act;|$act;|$act;|$act;|$steer;>".to_owned(),
        "instant" => "<$statement;|$statement;|$statement;|$statement;|if $chance; then $statement;<| else $statement;>|\
             <loop <2|3|x % 3>\n$act;\nloop end|if $chance; then\n$statement;\nelse if $chance; then\n$act;\nelse\n$act;\nendif>>\n"
            .to_owned(),
        "pause" => "<wait $time;|wait $time;|play $shot; and wait>\n".to_owned(),
        "body" => "$instant;<|$instant;|$pause;$instant;|$pause;$body;|loop <2~4>\n$instant;$pause;<|if $chance; then break\n>loop end\n>"
            .to_owned(),
        "handler" => "<when $condition;<|| on $line;> do\n$body;endwhen|when $condition; do\n$body;endwhen|\
             every $line; do\n$body;endevery|on stop do\n$body;endon>\n"
            .to_owned(),
        "fault" => "when z › 120 do\n<loop\nset v v + 1\nif z ‹ 100 then break\nloop end|end>\nendwhen\n".to_owned(),
        _ => rule(name),
    }
    };
    let mut template = "var v<| = <0~9>>\nvar w\n<|$change;\n><|$act;\n>".to_owned();
    template += &"$handler;".repeat(dice.between(0, if owner == Owner::Sound { 2 } else { 3 }) as usize);
    if dice.percent(8) {
        template += "$fault;";
    }
    template += &match owner {
        Owner::Sequence => placed(dice, bars),
        _ => "<|$body;|$body;$pause;<|end\n>|loop\n$body;wait $time;\nloop end\n|\
              label again\n$body;wait $time;\nif $chance; then goto again\n>"
            .to_owned(),
    };
    dice.fill(&template, &own_rule)
}

/// Statements on the first three beats of each bar, some inside a loop or an `if` that spans them.
fn placed(dice: &mut Dice, bars: i32) -> String {
    let (mut text, mut closer) = (String::new(), None);
    for (bar, beat) in (1..=bars).flat_map(|bar| (1..=3).map(move |beat| (bar, beat))) {
        text += &format!("at {bar}:{beat}<|||:<1~400>>\n<||$instant;>");
        match closer {
            Some(end) if dice.percent(45) => (text, closer) = (text + end, None),
            Some("loop end\n") => text += "<|if $chance; then break\n>",
            None if dice.percent(25) => {
                let blocks = [("loop <2|3|1 + y % 3|>\n", "loop end\n"), ("if $chance; then\n", "endif\n")];
                let (open, close) = *dice.pick(&blocks);
                (text, closer) = (text + open, Some(close));
            }
            _ => {}
        }
    }
    text + "at end\n" + closer.unwrap_or("") + "<|||$instant;|if $chance; then goto $label;\n>"
}
