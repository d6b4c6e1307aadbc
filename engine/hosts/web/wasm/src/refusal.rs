//! Why a call was not carried out.

use dalsegno::ErrorKind;

/// An `ErrorKind` of `src/error.ts`, and a message. In a box it takes less code to hand on.
pub struct Refusal(pub Box<(&'static str, String)>);

pub type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub fn argument(message: String) -> Self {
        Self(Box::new(("argument", message)))
    }

    pub fn no_option(key: &str) -> Self {
        Self::argument(format!("there is no option `{key}`"))
    }
}

impl From<dalsegno::Error> for Refusal {
    #[inline(never)]
    fn from(error: dalsegno::Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::UnknownName => "unknownName",
            ErrorKind::Full => "full",
            ErrorKind::Io => "io",
            ErrorKind::Bank => "bank",
            ErrorKind::Save => "save",
            ErrorKind::Recording => "recording",
            _ => "argument",
        };
        Self(Box::new((kind, error.to_string())))
    }
}
