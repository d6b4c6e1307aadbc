use super::*;
use crate::conductor::testing::{RATE, Rig, contents, id};
use dalsegno_format::bank::{Bus, Contents, Snapshot};

const MUSIC: u16 = Bus::MUSIC as u16;

fn with(contents: Contents) -> (Rig, Desk) {
    let (rig, mut desk) = (Rig::new(contents), Desk::new(8));
    desk.adopt(&rig.banks);
    (rig, desk)
}

/// The music's gain in tenths of a dB, after that many quanta.
fn music_after(quanta: usize, rig: &Rig, desk: &mut Desk, sounding: &[u16]) -> i32 {
    (0..quanta).for_each(|_| desk.update(&rig.banks, RATE, sounding.iter().copied()));
    (200.0 * desk.mix().buses[usize::from(MUSIC)].gain.log10()).round() as i32
}

#[test]
fn the_game_and_scripts_act_on_top_of_the_snapshots() {
    let snapshot = |name: &str, gain| Snapshot {
        name: name.into(),
        settings: vec![(Bus::MUSIC, BusParam::Gain, gain)],
        ..Snapshot::default()
    };
    let (rig, mut desk) =
        with(Contents { snapshots: vec![snapshot("low", -20.0), snapshot("high", -10.0)], ..contents() });
    for (name, weight) in [("low", 1.0), ("high", 0.5)] {
        desk.snapshots_mut().put(id(name), true);
        desk.snapshots_mut().set_weight(id(name), weight);
    }
    assert_eq!(music_after(1, &rig, &mut desk, &[]), -150);
    desk.set_by_game(MUSIC, BusParam::Gain, -3.0);
    desk.set_by_script(MUSIC, BusParam::Gain, 63.5);
    assert_eq!(music_after(1, &rig, &mut desk, &[]), -300);
    desk.reset(true);
    assert_eq!(music_after(1, &rig, &mut desk, &[]), -30);
}

#[test]
fn a_duck_follows_its_attack_and_release() {
    let mut contents = contents();
    contents.buses[usize::from(MUSIC)].ducks = vec![Duck { by: Bus::VOICE, gain: -12.0, attack: 0.08, release: 0.8 }];
    let (rig, mut desk) = with(contents);
    let (voice, sfx) = ([Bus::VOICE as u16], [Bus::SFX as u16]);
    let gains = [(15, voice), (100, voice), (150, sfx)].map(|(quanta, bus)| music_after(quanta, &rig, &mut desk, &bus));
    assert_eq!(gains, [-60, -120, -60]);
}
