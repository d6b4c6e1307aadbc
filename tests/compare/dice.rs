//! Seeded choices, and templates that are filled with them.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A stream of random choices.
pub struct Dice(fastrand::Rng);

/// A 64-bit hash, for seeds and for telling files apart.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Dice {
    pub fn new(seed: impl Hash) -> Self {
        Self(fastrand::Rng::with_seed(hash(seed)))
    }

    /// From `low` to `high` inclusive.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        self.0.i32(low..=high)
    }

    pub fn percent(&mut self, chance: i32) -> bool {
        self.between(1, 100) <= chance
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.0.usize(..choices.len())]
    }

    /// Fills a template. `<a|b|c>` is one of its choices, which may nest or be empty; `<3~9>` is a whole number;
    /// and `$name;` is the template that `rule` gives for that name. `‹` and `›` stand for the plain signs.
    pub fn fill(&mut self, template: &str, rule: &dyn Fn(&str) -> String) -> String {
        let Some(at) = template.find(['<', '$']) else { return template.replace('‹', "<").replace('›', ">") };
        let (choice, rest) = match template[at..].strip_prefix('$').and_then(|rest| rest.split_once(';')) {
            Some((name, rest)) => (rule(name), rest),
            None => self.choose(&template[at + 1..]),
        };
        [&template[..at], &choice, rest].map(|piece| self.fill(piece, rule)).concat()
    }

    /// One of the choices before the closing `>`, and what follows that.
    fn choose<'a>(&mut self, text: &'a str) -> (String, &'a str) {
        let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, sign) in text.char_indices() {
            match sign {
                '<' => depth += 1,
                '>' if depth > 0 => depth -= 1,
                '|' | '>' if depth == 0 => {
                    choices.push(&text[start..at]);
                    start = at + 1;
                    if sign == '>' {
                        break;
                    }
                }
                _ => {}
            }
        }
        let choice = *self.pick(&choices);
        let range = choice.split_once('~').and_then(|(low, high)| Some((low.parse().ok()?, high.parse().ok()?)));
        (range.map_or_else(|| choice.to_owned(), |(low, high)| self.between(low, high).to_string()), &text[start..])
    }
}
