use super::*;
use crate::conductor::testing::{Rig, captured, contents, id};
use crate::conductor::tree::NewScope;
use dalsegno_format::bank::{Contents, Register};

const X: Cell = Cell::Global(0);

fn with(register: Register) -> (Rig, Registers) {
    let rig =
        Rig::new(Contents { registers: vec![Register { name: "x".into(), default: 50, ..register }], ..contents() });
    let mut registers = Registers::new(4, &rig.sizes);
    registers.adopt(&rig.banks);
    (rig, registers)
}

#[test]
fn hysteresis_hides_small_changes_but_never_the_ends() {
    let (rig, mut registers) = with(Register { hysteresis: 60, ..Register::default() });
    assert_eq!(
        [110.0, 111.2, 0.0].map(|value| registers.admit(0, value, 50.0, &rig.clock)),
        [Some(50.0), Some(111.0), Some(0.0)]
    );
}

#[test]
fn a_held_write_keeps_its_time_while_it_climbs_and_through_a_save() {
    let (mut rig, mut registers) = with(Register { hold: 1.0, ..Register::default() });
    assert_eq!(registers.admit(0, 60.0, 50.0, &rig.clock), None);
    rig.clock.now = 1000;
    assert_eq!(registers.admit(0, 70.0, 50.0, &rig.clock), None);
    let records = captured(|save| registers.capture(save, &rig.clock));
    assert_eq!([47_999, 48_000].map(|now| registers.take_due(now)), [None, Some((X, 70))]);
    rig.clock.now = 5000;
    records.into_iter().for_each(|record| registers.restore(record, &rig.restoring()));
    assert_eq!(registers.next_due(), Some(52_000));
}

#[test]
fn the_next_sound_in_a_slot_does_not_inherit_its_locals() {
    let (mut rig, mut registers) = with(Register { local: true, ..Register::default() });
    let cell = |scope| Cell::Local(Home::Root(scope), 0);
    let first = rig.tree.add_sound(NewScope::default()).unwrap().into();
    assert!(registers.write(cell(first), 9.0) && !registers.write(cell(first), 9.0));
    rig.tree.remove(first);
    let second = rig.tree.add_sound(NewScope::default()).unwrap().into();
    assert_eq!((registers.read(cell(second)), registers.name(cell(second))), (50, id("x")));
}
