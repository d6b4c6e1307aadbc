use super::*;
use crate::conductor::testing::{RATE, Rig, contents};
use dalsegno_format::bank::{Kind, Limit, Scatter};

fn rig(change: impl FnOnce(&mut Sound)) -> (Rig, Sounds, Space) {
    let mut contents = contents();
    change(&mut contents.sounds[0]);
    let rig = Rig::new(contents);
    let sounds = Sounds::new(8, rig.sizes.sounds);
    (rig, sounds, Space::new(4))
}

/// Starts `shot`, and gives it with the first victim that its limits name.
fn play((rig, sounds, space): &mut (Rig, Sounds, Space), handle: u64) -> Result<(SoundId, Option<SoundId>), Reason> {
    let shot = rig.asset(Kind::Sound, "shot");
    let cx = &mut rig.cx();
    check_cooldown(cx, shot)?;
    sounds.admit(cx, None)?;
    let victim = Limits::new(cx.as_ref(), space, shot, None, None).next_victim(cx.as_ref(), sounds)?;
    let request = Request { handle: Some(Handle(handle)), ..Request::default() };
    let id = sounds.add(cx, shot, request, None, Cause::GAME).unwrap();
    sounds.start(cx, space, id, (0.0, 0), Cause::GAME).map(|()| (id, victim.map(|it| it.0)))
}

#[test]
fn past_its_polyphony_a_sound_steals_its_oldest_or_is_blocked() {
    let stealing = &mut rig(|sound| sound.polyphony = 2);
    let [first, second, third] = [1, 2, 3].map(|handle| play(stealing, handle).unwrap());
    assert_eq!([first.1, second.1, third.1], [None, None, Some(first.0)]);
    let blocking = &mut rig(|sound| (sound.polyphony, sound.limit) = (1, Limit::Block));
    assert_eq!([1, 2].map(|handle| play(blocking, handle).err()), [None, Some(Reason::Polyphony(1))]);
}

#[test]
fn a_cooldown_lasts_to_the_frame() {
    let rig = &mut rig(|sound| sound.cooldown = 0.5);
    let refusals = [0, 23_999, 24_000].map(|frame| {
        rig.0.clock.now = frame;
        play(rig, frame).err()
    });
    assert_eq!(refusals, [None, Some(Reason::Cooldown), None]);
}

#[test]
fn a_handle_finds_nothing_once_its_sound_has_gone() {
    let rig = &mut rig(|_| {});
    let (id, _) = play(rig, 7).unwrap();
    assert_eq!(rig.1.with_handle(Handle(7)), Some(id));
    let end = rig.1.remove(&mut rig.0.cx(), id);
    assert_eq!(rig.1.with_handle(Handle(7)), None);
    assert!(matches!(end.kind, EventKind::SoundEnd { handle: Some(Handle(7)), .. }));
}

#[test]
fn one_shots_are_scattered_at_their_density_and_distance() {
    let scatter = Scatter { sound: 1, density: 10.0, register: None, curve: None, distance: Some([3.0, 3.0]) };
    let all = &mut rig(|sound| sound.scatter = vec![scatter]);
    let ((id, _), mut scatterers, mut count) = (play(all, 1).unwrap(), Scatterers::new(4), 0);
    let (cx, sounds, space) = (&mut all.0.cx(), &all.1, &all.2);
    scatterers.begin(cx, sounds, id, false);
    scatterers.plan(cx.as_ref(), sounds, |_, _| 0.0);
    while cx.clock.now < 100 * u64::from(RATE) {
        let frames = scatterers.frames_to_next().unwrap();
        scatterers.elapse(frames);
        let [x, y, z] = scatterers.take_due(cx, sounds, space, 0).unwrap().2.offset.unwrap();
        assert!((x.hypot(z) - 3.0).abs() < 1e-5 && y == 0.0);
        (cx.clock.now, count) = (cx.clock.now + frames, count + 1);
    }
    assert!((900..1100).contains(&count), "{count}");
}
