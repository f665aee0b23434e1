//! Loads one model and answers requests until the parent goes away.

use std::collections::VecDeque;
use std::time::Instant;

use anyhow::Result;
use medladder_engine_api::{Answer, Command, Event, Load, Ready, Request, Stats};

use crate::allocator::keep_freed_memory;
use crate::encoder::Encoder;
use crate::load::{Loaded, language_model, torch_device};
use crate::pipes::Pipes;
use crate::probe::describe;

pub fn serve() -> Result<()> {
    let (load, pipes) = Pipes::open()?;
    // As a member of the pool, this thread takes part in the CPU kernels without a hand-over.
    rayon::scope(move |_| {
        if let Err(error) = run(&load, &pipes) {
            pipes.send(Event::Loaded(Err(format!("{error:#}"))));
            // The writer ends the process once that is out.
            pipes.commands.iter().for_each(drop);
        }
    });
    Ok(())
}

/// Fails only while loading.
fn run(load: &Load, pipes: &Pipes) -> Result<()> {
    match load {
        Load::Language(load) => serve_language_model(language_model(load)?, pipes),
        Load::Encoder { folder, device } => {
            describe(*device)?;
            // Batches run side by side on the pool instead.
            tch::set_num_threads(1);
            serve_encoder(&Encoder::load(folder, torch_device(*device))?, pipes);
        }
    }
    Ok(())
}

fn serve_language_model(loaded: Loaded, pipes: &Pipes) {
    keep_freed_memory();
    let Loaded {
        mut model,
        mut scheduler,
        ready,
    } = loaded;
    pipes.send(Event::Loaded(Ok(ready)));
    loop {
        for command in next_commands(pipes, scheduler.is_idle()) {
            let (id, request) = match command {
                Command::Start { id, request } => (id, request),
                Command::Cancel { id } => {
                    scheduler.cancel(id);
                    continue;
                }
            };
            let immediate = match request {
                Request::Generate(request) => scheduler.generate(id, request).err().map(Err),
                Request::Score(request) => scheduler.score(id, request).err().map(Err),
                Request::Embed(_) => Some(Err("a language model does not embed".into())),
                Request::Stats => Some(Ok(Answer::Stats(scheduler.stats))),
            };
            if let Some(answer) = immediate {
                pipes.send(Event::Finished { id, answer });
            }
        }
        if scheduler.is_idle() {
            continue;
        }
        let mut seconds = 0.0;
        let finished = scheduler.advance(|step| timed(&mut seconds, || model.forward(step)));
        scheduler.stats.busy_seconds += seconds;
        for (id, answer) in finished {
            pipes.send(Event::Finished { id, answer });
        }
    }
}

fn serve_encoder(encoder: &Encoder, pipes: &Pipes) {
    keep_freed_memory();
    let ready = Ready {
        context_length: encoder.config.context_length,
        cache_tokens: 0,
        kernels: "BERT".into(),
    };
    pipes.send(Event::Loaded(Ok(ready)));
    let mut stats = Stats::default();
    let mut queue = VecDeque::new();
    loop {
        for command in next_commands(pipes, queue.is_empty()) {
            match command {
                Command::Start { id, request } => queue.push_back((id, request)),
                Command::Cancel { id } => queue.retain(|(queued, _)| *queued != id),
            }
        }
        let Some((id, request)) = queue.pop_front() else {
            continue;
        };
        let answer = match request {
            Request::Embed(request) => {
                stats.steps += 1;
                stats.computed_tokens += request.inputs.iter().map(Vec::len).sum::<usize>() as u64;
                timed(&mut stats.busy_seconds, || encoder.embed(&request)).map(Answer::Vectors)
            }
            Request::Stats => Ok(Answer::Stats(stats)),
            Request::Generate(_) | Request::Score(_) => Err("an encoder only embeds".into()),
        };
        pipes.send(Event::Finished { id, answer });
    }
}

/// All that have arrived. With `wait`, at least one.
fn next_commands(pipes: &Pipes, wait: bool) -> impl Iterator<Item = Command> {
    let first = wait.then(|| pipes.commands.recv().ok()).flatten();
    first.into_iter().chain(pipes.commands.try_iter())
}

fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *seconds += start.elapsed().as_secs_f64();
    result
}
