//! Names the formats that people bring and that we cannot decode.

/// The endings of their names. Those of films are left out.
pub const FOREIGN_EXTENSIONS: &[&str] = &[
    "8svx", "ac3", "amr", "ape", "au", "dff", "dsf", "gsm", "mka", "mp2", "mpc", "snd", "spx", "tta", "voc", "w64",
    "weba", "wma", "wv", "xwma",
];

/// Where each signature lies, and what it belongs to.
const SIGNATURES: &[(usize, &[u8], &str)] = &[
    (28, b"Speex   ", "Ogg Speex"),
    (0, b"#!AMR", "AMR speech"),
    (0, b"riff\x2e\x91", "a Wave64 file"),
    (0, b"\x30\x26\xb2\x75", "Windows Media Audio"),
    (0, b"\x1a\x45\xdf\xa3", "a Matroska or WebM file"),
    (0, b"wvpk", "WavPack"),
    (0, b"MAC ", "Monkey's Audio"),
    (0, b".snd", "a Sun AU file"),
    (0, b"DSD ", "DSD audio"),
    (0, b"FSB5", "an FMOD sound bank"),
    (0, b"MThd", "a MIDI file rather than audio"),
    (0, b"PK\x03\x04", "a ZIP archive"),
    (0, b"\0\x05\x16\x07", "the `._` companion that macOS keeps beside a file"),
    (8, b"sfbk", "a SoundFont rather than audio"),
    (8, b"8SVX", "Amiga 8SVX audio"),
    (8, b"XWMA", "xWMA audio"),
    (8, b"AVI ", "an AVI film"),
];

pub fn identify(bytes: &[u8]) -> Option<&'static str> {
    let matches = |at: usize, signature| bytes.get(at..).is_some_and(|rest| rest.starts_with(signature));
    SIGNATURES.iter().find(|(at, signature, _)| matches(*at, signature)).map(|(_, _, name)| *name)
}
