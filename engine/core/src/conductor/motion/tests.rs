use super::*;
use dalsegno_format::bank::BusParam;

/// The frame and value of each write of one sweep.
fn writes(address: Address, span: [f64; 2], frames: u64) -> Vec<(u64, f64)> {
    let (mut motions, mut now, mut writes) = (Motions::new(1), 0, Vec::new());
    assert!(motions.start(address, Drive::Sweep(Sweep::new(span, 0, frames, None)), now));
    while motions.take_arrived().is_none() {
        let wait = motions.frames_to_next(0, false, |_| false).unwrap();
        now += wait;
        motions.elapse(wait, |_| false);
        writes.push((now, motions.next_write(&mut 0, now).unwrap().1));
    }
    writes
}

#[test]
fn a_register_moves_in_whole_steps_each_on_its_frame() {
    assert_eq!(writes(Address::Register(Cell::Global(0)), [5.0, 2.0], 900), [(300, 4.0), (600, 3.0), (900, 2.0)]);
}

#[test]
fn a_steep_sweep_skips_steps() {
    assert_eq!(writes(Address::Register(Cell::Global(0)), [0.0, 100.0], 64), [(32, 50.0), (64, 100.0)]);
}

#[test]
fn a_cutoff_moves_in_octaves_once_a_quantum() {
    assert_eq!(writes(Address::GameBus(0, BusParam::Lowpass), [100.0, 400.0], 256), [(128, 200.0), (256, 400.0)]);
}
