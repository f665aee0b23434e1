//! The engine's process. `medladder` starts it; see `medladder-engine-api` for what they exchange.

use anyhow::{Result, bail};
use medladder_engine::{allocator, ceilings, pipes, probe, serve};

fn main() -> Result<()> {
    // libtorch's messages end in a long C++ backtrace, which would push the cause out of the tail
    // of stderr that the parent keeps.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!(
            "{}",
            panic.to_string().chars().take(1500).collect::<String>()
        );
        pipes::exit_now(101);
    }));
    allocator::use_one_arena();
    match std::env::args().nth(1).as_deref() {
        Some("serve") => serve::serve()?,
        Some("probe") => println!("{}", serde_json::to_string(&probe::machine())?),
        Some("ceilings") => {
            let load = serde_json::from_reader(std::io::stdin())?;
            println!("{}", serde_json::to_string(&ceilings::ceilings(&load)?)?);
        }
        _ => bail!("usage: medladder-engine probe|serve|ceilings (medladder starts it by itself)"),
    }
    Ok(())
}
