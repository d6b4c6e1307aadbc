//! The table of what the engine aims for, and how it stands.

#[derive(Default)]
pub struct Goals(Vec<Vec<String>>);

impl Goals {
    /// `measured` is `None` where a peer was missing.
    pub fn at_least(&mut self, what: &str, goal: f64, measured: Option<f64>) {
        self.add(what, format!("{goal} or more"), measured.map(|measured| (measured, measured >= goal)));
    }

    pub fn at_most(&mut self, what: &str, goal: f64, measured: f64) {
        self.add(what, format!("{goal} or less"), Some((measured, measured <= goal)));
    }

    fn add(&mut self, what: &str, goal: String, measured: Option<(f64, bool)>) {
        let measured = match measured {
            Some((figure, true)) => format!("{figure:.2}"),
            Some((figure, false)) => format!("{figure:.2} (short)"),
            None => "not measured".into(),
        };
        self.0.push(vec![what.into(), goal, measured]);
    }

    pub fn print(&self) {
        dalsegno_bench::print_table("Goals", &["Work", "Goal", "Measured"], &self.0);
    }
}
