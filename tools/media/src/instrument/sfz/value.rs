//! The values of opcodes.

use crate::text;

/// Why an opcode was not taken as it stands.
pub enum OpcodeError {
    Unknown,
    /// With what happens in its place.
    Unsupported(&'static str),
    /// With what is wrong with it.
    Value(&'static str),
    /// With why the whole file is refused.
    Refused(String),
}

/// What follows an opcode's `=`.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub written: &'a str,
    /// Added to every key.
    pub key_offset: i32,
}

impl Value<'_> {
    /// Its first word, tidied and in lower case.
    pub fn word(self) -> String {
        text::tidy(self.written).split_whitespace().next().unwrap_or_default().to_lowercase()
    }

    /// What follows its first word, unless that is nothing or a comment.
    pub fn surplus(self) -> Option<String> {
        let tidied = text::tidy(self.written);
        let (_, rest) = tidied.trim().split_once(char::is_whitespace)?;
        Some(rest.trim_start().to_owned()).filter(|rest| !rest.starts_with('/'))
    }

    fn exact(self) -> Result<f64, OpcodeError> {
        let word = self.word();
        match word.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number),
            _ if word.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite) => {
                Err(OpcodeError::Refused(format!("`{word}` has a decimal comma; write a point")))
            }
            _ if word.contains('$') => Err(OpcodeError::Refused(format!("no `#define` gives `{}`", self.written))),
            _ => Err(OpcodeError::Value("is not a number")),
        }
    }

    /// No opcode but a frame number has a use for more than a million.
    pub fn number(self) -> Result<f32, OpcodeError> {
        Ok(self.exact()?.clamp(-1e6, 1e6) as f32)
    }

    pub fn whole(self) -> Result<i64, OpcodeError> {
        Ok(self.exact()?.clamp(-f64::from(u32::MAX), f64::from(u32::MAX)) as i64)
    }

    pub fn frame(self) -> Result<u32, OpcodeError> {
        Ok(self.whole()?.max(0) as u32)
    }

    /// The frame after this one, since SFZ names the last frame of a stretch.
    pub fn frame_after(self) -> Result<u32, OpcodeError> {
        Ok((self.whole()? + 1).clamp(0, i64::from(u32::MAX)) as u32)
    }

    pub fn seven_bits(self) -> Result<u8, OpcodeError> {
        Ok(self.whole()?.clamp(0, 127) as u8)
    }

    /// A number, or a name such as `c#4`, where `c4` is 60. It may lie outside the keyboard.
    pub fn key(self) -> Result<i32, OpcodeError> {
        let word = self.word();
        let Some(natural) = word.chars().next().and_then(|letter| "c d ef g a b".find(letter)) else {
            let number = self.whole()?.clamp(-1, 1000) as i32;
            return Ok(if number < 0 { number } else { number + self.key_offset });
        };
        let rest = &word[1..];
        let sharp = rest.strip_prefix(['#', '♯']).map(|octave| (1, octave));
        let (accidental, octave) =
            sharp.or(rest.strip_prefix(['b', '♭']).map(|octave| (-1, octave))).unwrap_or((0, rest));
        let octave: i8 = octave.parse().map_err(|_| OpcodeError::Value("is not a key, such as `60` or `c#4`"))?;
        Ok(natural as i32 + accidental + 12 * (i32::from(octave) + 1) + self.key_offset)
    }

    /// A number, or the name of a key.
    pub fn hertz(self) -> Result<f32, OpcodeError> {
        match self.number() {
            Err(OpcodeError::Value(_)) => Ok(440.0 * libm::exp2f((self.key()?.min(140) - 69) as f32 / 12.0)),
            number => number,
        }
    }

    pub fn key_on_keyboard(self) -> Result<u8, OpcodeError> {
        Ok(self.key()?.clamp(0, 127) as u8)
    }
}
