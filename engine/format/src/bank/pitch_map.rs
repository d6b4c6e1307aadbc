//! From a written key to the one that sounds.

use crate::name::Name;

/// Moves notes onto a scale.
#[derive(Clone, Debug, PartialEq)]
pub struct PitchMap {
    /// What scripts call it.
    pub name: Name,
    /// Its tones.
    pub tones: Tones,
    /// What happens to sounding notes when their pitch would change.
    pub held: Held,
}

/// The tones of a pitch map.
#[derive(Clone, Debug, PartialEq)]
pub enum Tones {
    /// The pitch classes in the scale, rising, with 0 for C.
    Scale(Vec<u8>),
    /// The key that each of the 128 keys becomes. A degree is one step among the keys that occur.
    Table(Vec<u8>),
}

/// What happens to a sounding note when its pitch would change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Held {
    /// Nothing.
    #[default]
    Keep,
    /// It is struck again at the new pitch, for the rest of its length.
    Restrike,
    /// It slides there in this many seconds.
    Glide(f32),
}

impl Tones {
    /// Snaps a key to the nearest tone, downwards on a tie, and moves it by degrees. It may leave the keyboard.
    pub fn map(&self, key: u8, degrees: i32) -> i32 {
        match self {
            Self::Scale(tones) => {
                let count = tones.len() as i32;
                let key_of =
                    |degree: i32| degree.div_euclid(count) * 12 + i32::from(tones[degree.rem_euclid(count) as usize]);
                let (key, octave) = (i32::from(key), i32::from(key / 12));
                let above = octave * count + tones.partition_point(|tone| i32::from(*tone) < key % 12) as i32;
                let nearest = if key - key_of(above - 1) <= key_of(above) - key { above - 1 } else { above };
                key_of(nearest + degrees)
            }
            Self::Table(keys) => {
                let (key, occurring) = (keys[usize::from(key)], keys.iter().fold(0_u128, |all, key| all | 1 << key));
                let degree = (occurring & ((1 << key) - 1)).count_ones() as i32 + degrees;
                let degree = degree.clamp(0, occurring.count_ones() as i32 - 1);
                (0..128).filter(|key| occurring >> key & 1 == 1).nth(degree as usize).unwrap_or(0)
            }
        }
    }
}

/// Brings a key back onto the keyboard by octaves.
pub fn fold_key(key: i32) -> u8 {
    match key {
        ..0 => key.rem_euclid(12) as u8,
        128.. => (116 + (key - 116) % 12) as u8,
        _ => key as u8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_snaps_down_on_a_tie_and_counts_across_octaves() {
        let major = Tones::Scale(vec![0, 2, 4, 5, 7, 9, 11]);
        assert_eq!([60, 61, 62, 66, 71].map(|key| major.map(key, 0)), [60, 60, 62, 65, 71]);
        assert_eq!([1, 7, -1, -8].map(|degrees| major.map(60, degrees)), [62, 72, 59, 47]);
        let sparse = Tones::Scale(vec![2, 7]);
        assert_eq!([60, 70, 71].map(|key| sparse.map(key, 0)), [62, 67, 74]);
    }

    #[test]
    fn a_table_steps_through_the_keys_that_occur() {
        let thirds = Tones::Table((0..128).map(|key| key / 4 * 4).collect());
        assert_eq!([0, 1, -2, 99].map(|degrees| thirds.map(62, degrees)), [60, 64, 52, 124]);
    }

    #[test]
    fn keys_past_the_keyboard_fold_by_octaves() {
        assert_eq!([-13, -1, 0, 127, 128, 139, 140].map(fold_key), [11, 11, 0, 127, 116, 127, 116]);
    }
}
