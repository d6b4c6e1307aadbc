//! Numbers on the command line, which in much of the world are typed with a decimal comma.

use clap::error::ErrorKind;

/// Reads the value of an option.
pub fn decimal(text: &str) -> Result<f64, String> {
    text.parse().map_err(|_| decimal_comma(text).unwrap_or("this is not a number".into()))
}

/// Names the cause where clap has taken a value such as `-18,5` for a run of short options.
pub fn explain(error: clap::Error) -> clap::Error {
    let mut negative = std::env::args_os().filter_map(|word| word.into_string().ok().filter(|it| it.starts_with('-')));
    match negative.find_map(|word| decimal_comma(&word)) {
        Some(cause) if error.kind() == ErrorKind::UnknownArgument => {
            clap::Error::raw(ErrorKind::ValueValidation, cause + "\n")
        }
        _ => error,
    }
}

fn decimal_comma(text: &str) -> Option<String> {
    let pointed = text.replace(',', ".");
    (pointed != text && pointed.parse::<f64>().is_ok())
        .then(|| format!("`{text}` has a decimal comma; write `{pointed}`"))
}
