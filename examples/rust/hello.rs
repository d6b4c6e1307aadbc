//! Plays the jungle demo, and tells it about each number of enemies that you type.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = dalsegno::Engine::open(&dalsegno::Config::default())?;
    engine.load(std::env::args().nth(1).unwrap_or("jungle.dsb".into()))?;
    engine.start("main")?;
    println!("Type a number of enemies, and Enter.");
    for line in std::io::stdin().lines() {
        engine.set("numberofenemies", line?.trim().parse()?);
    }
    Ok(())
}
