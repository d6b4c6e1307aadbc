use super::*;
use crate::conductor::testing::{BEAT, RATE, Rig, contents};
use crate::conductor::tree::NewScope;
use crate::voice::Steering;
use dalsegno_format::bank::{About, Contents, Profile};

fn rig(voices: u32) -> Rig {
    Rig::new(Contents { about: About { voices, music_voices: 0, ..About::default() }, ..contents() })
}

fn add(rig: &mut Rig, priority: u8, persistent: bool) -> Result<(VoiceId, Robbed), Reason> {
    let (scope, serial) = (rig.tree.add_sound(NewScope::default()).unwrap().into(), rig.tree.next_serial());
    let setting = Setting { rate: RATE, profile: Profile::Modern, bank: 0, bus: 0, now: rig.clock.now };
    let voice = Voice::for_sample(setting, 0, &rig.banks.get(0).samples[0], persistent, 0, false, Steering::default());
    let claim = Claim { scope, role: Role::Sample, priority, persistent, paused: false };
    let mut cx = rig.cx();
    let (voices, mut sink) = cx.voices_and_sink();
    voices.add(&mut sink, voice, setting, claim, serial)
}

#[test]
fn the_oldest_of_the_weakest_is_robbed_and_a_weaker_voice_is_refused() {
    let rig = &mut rig(3);
    let [_, (weak, _), _] = [70, 60, 60].map(|priority| add(rig, priority, false).unwrap());
    assert_eq!(add(rig, 59, false), Err(Reason::Voices(3)));
    assert_eq!(add(rig, 60, false).unwrap().1, Some(rig.voices[weak].scope));
    assert_eq!((rig.voices[weak].status, rig.voices.audible().len()), (Status::Leaving, 3));
}

#[test]
fn a_loop_goes_virtual_and_comes_back_when_the_thief_ends_on_its_frame() {
    let rig = &mut rig(1);
    let (bed, _) = add(rig, 10, true).unwrap();
    let (shot, robbed) = add(rig, 20, false).unwrap();
    assert_eq!((robbed, rig.voices[bed].status, rig.voices.next_due()), (None, Status::Outranked, BEAT));
    rig.clock.now = BEAT;
    let mut cx = rig.cx();
    let (voices, mut sink) = cx.voices_and_sink();
    voices.find_ended(BEAT);
    assert_eq!(voices.take_ended(&mut sink).map(|it| it.scope), Some(voices[shot].scope));
    voices.mix(&mut sink);
    assert_eq!((voices[bed].status, voices.len()), (Status::Audible, 1));
}
