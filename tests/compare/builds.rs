//! Runs one call with both builds, and tells where their results part.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Outcome;
use crate::dice::hash;

/// What a call printed, and its exit status, beside the files that it wrote.
const PRINTED: &str = "printed.txt";
/// Further runs of the other build before a difference counts. Release 1 has a race when it reloads a stream.
const REPEATS: usize = 8;

/// The two commands.
pub struct Builds {
    ours: PathBuf,
    other: PathBuf,
    /// Hashes of the other build's results, each in a file named by the hash of its inputs.
    cache: PathBuf,
}

/// One run of the command.
pub struct Call<'a> {
    /// Where it runs: each build has a folder of its own in this one.
    pub folder: &'a Path,
    pub arguments: &'a [&'a str],
    /// The hash of all that it reads.
    pub inputs: u64,
}

impl Builds {
    pub fn new(ours: &Path, other: &Path, cache: &Path) -> Outcome<Self> {
        let found = |path: &Path| path.canonicalize().map_err(|error| format!("{}: {error}", path.display()));
        let (ours, other) = (found(ours)?, found(other)?);
        let cache = cache.join(format!("{:016x}", hash(std::fs::read(&other)?)));
        std::fs::create_dir_all(&cache)?;
        Ok(Self { ours, other, cache })
    }

    /// Whether our build accepted the call, or else how the results differ. Ours stay in the folder `ours`.
    /// It gives `None` if the other build does not agree with itself.
    pub fn compare(&self, call: &Call) -> Outcome<Option<bool>> {
        let (ours, other) = (call.folder.join("ours"), call.folder.join("other"));
        let accepted = run(&self.ours, call, &ours)?;
        let result = hash_folder(&ours)?.to_string();
        let cached = self.cache.join(format!("{:016x}", hash((call.arguments, call.inputs))));
        if std::fs::read_to_string(&cached).is_ok_and(|known| known == result) {
            return Ok(Some(accepted));
        }
        run(&self.other, call, &other)?;
        let expected = hash_folder(&other)?.to_string();
        std::fs::write(cached, &expected)?;
        if expected == result {
            return Ok(Some(accepted));
        }
        for _ in 0..REPEATS {
            run(&self.other, call, &other)?;
            if hash_folder(&other)?.to_string() != expected {
                println!("{}: not compared, as the other build differs from run to run\n", call.folder.display());
                return Ok(None);
            }
        }
        let mut report = format!("`dalsegno {}` differs in {}", call.arguments.join(" "), ours.display());
        for name in files(&other)? {
            let read = |folder: &Path| std::fs::read(folder.join(&name)).unwrap_or_default();
            if let Some(place) = first_difference(&name, &read(&ours), &read(&other)) {
                report += &format!("\n  {}: {place}", name.display());
            }
        }
        Err(report.into())
    }
}

fn run(command: &Path, call: &Call, folder: &Path) -> Outcome<bool> {
    std::fs::create_dir_all(folder)?;
    let output = Command::new(command).args(call.arguments).current_dir(folder).output()?;
    let status = format!("{}\n", output.status).into_bytes();
    std::fs::write(folder.join(PRINTED), [status, output.stdout, output.stderr].concat())?;
    Ok(output.status.success())
}

/// The files anywhere under a folder, relative to it and in order.
pub fn files(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            found.extend(files(&entry.path())?.iter().map(|inner| name.join(inner)));
        } else {
            found.push(name);
        }
    }
    found.sort();
    Ok(found)
}

pub fn hash_folder(folder: &Path) -> Outcome<u64> {
    files(folder)?.iter().try_fold(0, |sum, name| Ok(hash((sum, name, std::fs::read(folder.join(name))?))))
}

fn first_difference(name: &Path, ours: &[u8], other: &[u8]) -> Option<String> {
    if ours == other {
        return None;
    }
    let byte = ours.iter().zip(other).take_while(|(a, b)| a == b).count();
    Some(match name.extension().and_then(|ending| ending.to_str()) {
        Some("dsb") => format!("from byte {byte}"),
        Some("wav") => {
            let samples = |file| -> Vec<f32> {
                hound::WavReader::new(file).map(|wav| wav.into_samples().flatten().collect()).unwrap_or_default()
            };
            let (ours, other) = (samples(ours), samples(other));
            let at = ours.iter().zip(&other).take_while(|(a, b)| a.to_bits() == b.to_bits()).count();
            format!("from frame {}: ours {:?}, other {:?}", at / 2, ours.get(at), other.get(at))
        }
        _ => {
            let number = ours[..byte].iter().filter(|byte| **byte == b'\n').count();
            let line = |file| String::from_utf8_lossy(file).lines().nth(number).unwrap_or("(the end)").to_owned();
            format!("from line {}\n    ours:  {}\n    other: {}", number + 1, line(ours), line(other))
        }
    })
}
